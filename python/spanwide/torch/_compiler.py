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
from torch._decomp.decompositions import upsample_compute_output_size
from torch.fx.experimental.proxy_tensor import ProxyTorchDispatchMode
from torch.fx.traceback import get_current_meta
from torch.utils._pytree import tree_map_only

from ._gathers import GATHERS
from ._index_put import MASK_TYPES
from ._kernels import KERNELS, operator_called

# PyTorch's kernels for these call an operator that we replace, but a compiler's would not.
PUTS = ["index_put", "_unsafe_index_put", "put"]
INDIRECT = ["sum", "mean", "norm.Scalar", "norm.ScalarOpt_dtype", *PUTS]
# So do its kernels for these, which stay the compiler's but for their last step.
LOSSES = """mse_loss smooth_l1_loss huber_loss soft_margin_loss binary_cross_entropy
    binary_cross_entropy_with_logits dist""".split()
# No compiler lowers an operator whose shape follows from its data, and these others add nothing up.
WITHOUT_TWINS = ["bincount", "_segment_reduce_backward", *GATHERS]
INTERPOLATIONS = ["upsample_linear1d", "upsample_bilinear2d", "upsample_trilinear3d"]

_library = torch.library.Library("spanwide_eager", "DEF")
_graphs_with_twins = (
    0  # Dynamo had made so many when the mode last ended. Later ones have no twins.
)


def hide(function: Callable[..., Any]) -> None:
    """Keeps Dynamo from compiling a kernel that runs between two of a model's graphs."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))


def _call_twinned(name: str, is_fake: bool, *arguments: Any, **options: Any) -> Any:
    """A twin's strides must be the same in a trace as in a run, on any device."""
    if is_fake and name.removesuffix("_backward") in INTERPOLATIONS:
        return arguments[0].new_empty(arguments[2])  # PyTorch's fake takes no symbolic sizes.
    result = operator_called(name)(*arguments, **options)
    return result if name in PUTS else tree_map_only(torch.Tensor, torch.Tensor.contiguous, result)


@functools.cache
def _twins() -> dict[Any, Any]:
    twins = {}
    for name in [*KERNELS, *INDIRECT]:
        operator, twin = operator_called(name), name.replace(".", "_")
        if operator._schema.is_mutable or name in WITHOUT_TWINS:
            continue
        real, fake = (functools.partial(_call_twinned, name, each) for each in (False, True))
        _library.define(twin + "(" + str(operator._schema).partition("(")[2])
        _library.impl(twin, real, "CompositeExplicitAutograd")
        torch.library.register_fake(f"spanwide_eager::{twin}", fake, lib=_library)
        twins[operator] = getattr(torch.ops.spanwide_eager, twin).default
    return twins


def _stays_the_compilers(operator: Any, mode: Any, arguments: Any, options: Any) -> bool:
    name = operator.overloadpacket.__name__
    # The sums within softmax and its like are not ours in eager mode either.
    if mode.decomp_layers > 0:
        outermost = get_current_meta().get("original_aten")
        return outermost is None or outermost.__name__.partition(".")[0] not in LOSSES
    if name in ("sum", "cumsum"):
        dtype = options.get("dtype") or arguments[0].dtype
        return not dtype.is_floating_point and not dtype.is_complex
    # The compiler calls the operator itself for a mask, and must see that it cannot capture that.
    is_put = name.endswith("index_put")
    return is_put and any(each is not None and each.dtype in MASK_TYPES for each in arguments[1])


def _trace(operator: Any, mode: Any, *arguments: Any, **options: Any) -> Any:
    stays = torch.compiler.is_exporting() or _stays_the_compilers(
        operator, mode, arguments, options
    )
    return mode.__torch_dispatch__(
        operator if stays else _twins()[operator], (), arguments, options
    )


def _interpolate_whole(name: str, input: Any, size: Any, aligns: bool, scales: Any) -> Any:
    """Tracing would take it apart ahead of autograd, and its gradient would then not be ours."""
    size = upsample_compute_output_size(input.size(), size, scales)
    return operator_called(name)(input, size, aligns, *(scales or ()))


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
    for name in INTERPOLATIONS:
        whole, by_scales = operator_called(name), operator_called(f"{name}.vec")
        for operator in (whole, by_scales):
            undo.callback(operator._dispatch_cache.clear)
            undo.callback(operator.py_kernels.update, dict(operator.py_kernels))
            operator._dispatch_cache.clear()
        whole.py_kernels.pop(torch.DispatchKey.Autograd, None)
        for key in (torch.DispatchKey.Autograd, torch.DispatchKey.CompositeImplicitAutograd):
            by_scales.py_kernels[key] = functools.partial(_interpolate_whole, name)
