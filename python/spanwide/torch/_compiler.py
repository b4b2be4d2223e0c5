"""Keeping torch.compile from putting its own code in place of the operators that we replace.

When a model is traced, each such call becomes one of a twin operator that the compiler does not
know. The twin calls the real operator, so compiled code follows the mode, as eager code does.
"""

from __future__ import annotations

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any

import torch
from torch._C._dynamo import eval_frame
from torch.fx.experimental.proxy_tensor import ProxyTorchDispatchMode

from ._gathers import GATHERS
from ._kernels import KERNELS, operator_called

# PyTorch's kernels for these call an operator that we replace, but a compiler's would not.
INDIRECT = [
    "sum",
    "mean",
    "index_put",
    "_unsafe_index_put",
    "put",
    "norm.Scalar",
    "norm.ScalarOpt_dtype",
]
# Tracing would take these apart before autograd, and their gradients would not be ours.
KEPT_WHOLE = [
    "upsample_linear1d.vec",
    "upsample_bilinear2d.vec",
    "upsample_bilinear2d",
    "upsample_trilinear3d.vec",
]

_library = torch.library.Library("spanwide_eager", "DEF")
_graphs_with_twins = 0


def hide(function: Callable[..., Any]) -> None:
    """Keeps Dynamo from compiling a kernel that runs between two of a model's graphs."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))


@functools.cache
def _twins() -> dict[Any, Any]:
    twins = {}
    for name in [*KERNELS, *INDIRECT]:
        operator, twin = operator_called(name), name.replace(".", "_")
        # No compiler lowers an operator whose shape follows from its data, and gathers fuse well.
        if operator._schema.is_mutable or name in ("bincount", *GATHERS):
            continue
        _library.define(twin + "(" + str(operator._schema).partition("(")[2])
        _library.impl(twin, operator.__call__, "CompositeExplicitAutograd")
        torch.library.register_fake(f"spanwide_eager::{twin}", operator.__call__, lib=_library)
        twins[operator] = getattr(torch.ops.spanwide_eager, twin).default
    return twins


def _trace(operator: Any, mode: Any, *arguments: Any, **options: Any) -> Any:
    """The sums within softmax and its like stay the compiler's, as eager mode's stay PyTorch's."""
    is_count = operator.overloadpacket is torch.ops.aten.sum and not (
        (dtype := options.get("dtype") or arguments[0].dtype).is_floating_point or dtype.is_complex
    )
    stays = is_count or mode.decomp_layers > 0 or torch.compiler.is_exporting()
    return mode.__torch_dispatch__(
        operator if stays else _twins()[operator], (), arguments, options
    )


def _graphs_so_far() -> int:
    utils = sys.modules.get("torch._dynamo.utils")
    return int(utils.counters["stats"]["unique_graphs"]) if utils else 0


def _note_graphs() -> None:
    global _graphs_with_twins
    _graphs_with_twins = _graphs_so_far()


def keep_from_lowering(undo: contextlib.ExitStack) -> None:
    # Code that was compiled without the twins must be compiled again, and not found in a cache.
    if _graphs_so_far() != _graphs_with_twins:
        torch.compiler.reset()
    undo.callback(_note_graphs)
    config = torch.compiler.config
    undo.callback(setattr, config, "cache_key_tag", config.cache_key_tag)
    config.cache_key_tag += "+spanwide"

    for operator in _twins():
        operator.py_impl(ProxyTorchDispatchMode)(functools.partial(_trace, operator))
        undo.callback(operator._dispatch_cache.clear)
        undo.callback(operator.python_key_table.pop, ProxyTorchDispatchMode)
    for operator in map(operator_called, KEPT_WHOLE):
        undo.callback(operator._dispatch_cache.clear)
        undo.callback(operator.py_kernels.update, dict(operator.py_kernels))
        for key in (torch.DispatchKey.Autograd, torch.DispatchKey.CompositeImplicitAutograd):
            operator.py_kernels.pop(key, None)
        operator._dispatch_cache.clear()
