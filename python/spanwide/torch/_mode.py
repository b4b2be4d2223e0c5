"""Putting our kernels behind PyTorch's operators, and taking them away again."""

from __future__ import annotations

import atexit
import contextlib
import threading
import warnings
from collections.abc import Iterator
from typing import Any

import torch

from . import _compiler, _report, _tensors
from ._coalescing import COO_KERNELS
from ._functions import nanmean_kernel, vecdot_kernel
from ._gathers import GATHERS
from ._kernels import KERNELS, AlreadyExact, Kernel, operator_called, raise_late_fault
from ._sparse import SPARSE_KERNELS
from ._tensors import Refused

# ROCm's GPUs have CUDA's key too.
TAKEN = ("CPU", "CUDA") if torch.backends.cuda.is_built() else ("CPU",)
SPARSE_TAKEN = [f"{layout}{key}" for layout in ("Sparse", "SparseCsr") for key in TAKEN]
# Calls with these keys are only counted. PyTorch's own names serve as the reason.
OTHERS = [
    key
    for key in torch.DispatchKey.__members__
    if key in ("MPS", "XPU", "HPU", "MTIA", "XLA", "PrivateUse1", "MkldnnCPU")
    or (key.startswith(("Sparse", "Nested", "Quantized")) and key.endswith(("CPU", "CUDA")))
]
# These add up sparse tensors' elements too, and are only counted.
SPARSE_ONLY = """bmm bmm.out hspmm hspmm.out sspaddmm.out _sparse_sparse_matmul
    _sparse_csr_sum.dim_dtype""".split()
COMPOSITES: dict[str, Kernel] = {"nanmean": nanmean_kernel, "linalg_vecdot": vecdot_kernel}


class NotExact(RuntimeError):
    """In strict mode, a call would have gone to PyTorch's own kernel."""


_lock = threading.RLock()
_undo: contextlib.ExitStack | None = None
_is_strict = False
_blocks = 0  # So many of exact() keep the mode on. Those of several threads may end in any order.


def _dispatched(name: str, kernel: Kernel, original: Any) -> Kernel:
    replaced, late_faults = _report.replaced, _tensors.late_faults
    autocasts = torch._C._is_any_autocast_enabled

    def dispatch(keys: torch.DispatchKeySet, /, *arguments: Any, **options: Any) -> Any:
        if late_faults:
            raise_late_fault()
        try:
            if autocasts():  # It has had its turn, and must leave a kernel's own steps alone.
                with torch._C._DisableAutocast():
                    result = kernel(*arguments, **options)
            else:
                result = kernel(*arguments, **options)
        except AlreadyExact as verdict:
            reason = None
            options.update(*verdict.args)
        except Refused as refusal:
            reason = str(refusal)
        else:
            replaced[name] += 1
            return result
        if reason and _is_strict:
            raise NotExact(f"spanwide cannot take this call of {name}: {reason}")
        result = original.call_boxed(keys, *arguments, **options)
        if reason:
            _report.count_passed_on(name, reason)
        else:
            _report.already_exact[name] += 1
        return result

    _compiler.hide(dispatch)
    return dispatch


def _refusing(key: str) -> Kernel:
    def refuse(*arguments: Any, **options: Any) -> None:
        raise Refused(f"{key} tensors")

    return refuse


def _registrations() -> Iterator[tuple[str, str, Kernel]]:
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    for name, kernel in KERNELS.items():
        yield from ((name, key, kernel) for key in TAKEN)
        others = (key for key in OTHERS if name not in GATHERS and has_kernel(f"aten::{name}", key))
        taken = SPARSE_TAKEN if name in SPARSE_KERNELS else []
        yield from ((name, key, _refusing(key)) for key in others if key not in taken)
    for name, kernel in SPARSE_KERNELS.items():
        yield from ((name, key, kernel) for key in SPARSE_TAKEN)
    for name, kernel in COO_KERNELS.items():
        yield from ((name, f"Sparse{key}", kernel) for key in TAKEN)
    for name in SPARSE_ONLY:
        others = (key for key in SPARSE_TAKEN if has_kernel(f"aten::{name}", key))
        yield from ((name, key, _refusing(key)) for key in others)
    # PyTorch makes these of other operators, ahead of autograd, and so rounds them twice.
    for base, kernel in COMPOSITES.items():
        for name in (base, f"{base}.out"):
            for key in TAKEN:
                yield from ((name, each, kernel) for each in (key, f"Autograd{key}"))


def _register(undo: contextlib.ExitStack) -> None:
    library = torch.library.Library("aten", "IMPL")
    undo.callback(library._destroy)
    # A kernel for a device changes what its autograd key leads to, so the originals come first.
    found = [
        (name, key, kernel, torch.library.get_kernel(operator_called(name), key))
        for name, key, kernel in _registrations()
        if torch._C._dispatch_has_computed_kernel_for_dispatch_key(f"aten::{name}", key)
    ]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Overriding a previously registered kernel")
        for name, key, kernel, original in found:
            dispatch = _dispatched(name, kernel, original)
            library.impl(name, dispatch, key, with_keyset=True, allow_override=True)


def enable(*, strict: bool = False) -> None:
    """Makes PyTorch's scatters and reductions exact, on every thread, until disable().

    With `strict`, a call that would go to PyTorch's own kernel raises NotExact instead.
    """
    global _undo, _is_strict
    with _lock:
        if _undo is None:
            with contextlib.ExitStack() as undo:
                _register(undo)
                _compiler.keep_from_lowering(undo)
                _undo = undo.pop_all()
        _is_strict = strict


def disable() -> None:
    """Gives the operators back to PyTorch, and then does check()."""
    global _undo
    with _lock:
        if _undo is not None:
            _undo.close()
        _undo = None
    check()


def is_enabled() -> bool:
    return _undo is not None


def check() -> None:
    """Waits for the GPUs that have had indices, and raises IndexError if one was bad.

    It does not wait while the current stream is captured, as a wait would break the capture.
    """
    if torch.cuda.is_initialized() and not torch.cuda.is_current_stream_capturing():
        _tensors.find_late_faults()
    raise_late_fault()


@contextlib.contextmanager
def exact(*, strict: bool | None = None) -> Iterator[None]:
    """Turns the mode on within a block or a decorated function, and then puts back what was.

    Without `strict`, a mode that is already on stays as strict as it is.
    """
    global _blocks
    with _lock:
        was_strict = is_enabled() and _is_strict
        # No block turns off a mode that enable() turned on.
        owns = _blocks > 0 or not is_enabled()
        enable(strict=was_strict if strict is None else strict)
        _blocks += owns
    try:
        yield
    finally:
        with _lock:
            _blocks -= owns
            if owns and _blocks == 0:
                disable()
            elif is_enabled():
                enable(strict=was_strict)


atexit.register(disable)
