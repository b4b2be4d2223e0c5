"""What PyTorch, CuPy and JAX know about their arrays, and DLPack does not carry.

None of them is imported here. A library that has made an array is loaded already.
"""

import contextlib
import functools
import sys
from typing import Any

_IMMUTABLE = {"jax": "JAX", "tensorflow": "TensorFlow"}
_LIBRARIES = {
    **{name: name for name in ("torch", "cupy", "pandas", "pyarrow", *_IMMUTABLE)},
    "jaxlib": "jax",
}


def library_of_module(name: str) -> str | None:
    return _LIBRARIES.get(name.partition(".")[0])


@functools.lru_cache
def _library_of_type(kind: type) -> str | None:
    return next(filter(None, (library_of_module(base.__module__) for base in kind.__mro__)), None)


def library_of(given: object) -> str | None:
    """The package that defines the object's class or one of its bases, if it needs special care."""
    kind: type = type(given)
    return _library_of_type(kind)


def is_immutable(given: object) -> bool:
    return library_of(given) in _IMMUTABLE


def has_lazy_sign(given: Any) -> bool:
    """Whether the memory holds the elements negated or conjugated, and a flag says so."""
    return library_of(given) == "torch" and (given.is_neg() or given.is_conj())


def check_writable(name: str, given: object) -> None:
    if library := _IMMUTABLE.get(library_of(given) or ""):
        raise ValueError(
            f"{name} is written, and {library}'s arrays are immutable: "
            "write to spanwide.asarray(a, copy=True)"
        )
    if has_lazy_sign(given):
        raise ValueError(
            f"{name} is written, and is a lazily negated or conjugated view: "
            "write to its resolve_neg() or resolve_conj(), which is a copy"
        )


def pytorchs_note_of_writes() -> Any:
    """After this function, autograd refuses a backward pass that needs a tensor's old elements."""
    return sys.modules["torch"].autograd.graph.increment_version


def note_write(given: object) -> None:
    if library_of(given) == "torch":
        pytorchs_note_of_writes()(given)


def refuse_gradients() -> None:
    """This is for a tensor that needs them."""
    if sys.modules["torch"].is_grad_enabled():
        raise BufferError(
            "the tensor needs gradients, and spanwide records none: "
            "call it under torch.no_grad(), or pass the tensor's detach()"
        )


def exportable(given: Any) -> Any:
    """An array with the same elements, which DLPack can describe in full."""
    if library_of(given) != "torch":
        return given
    if given.requires_grad:
        refuse_gradients()
        given = given.detach()
    return given.resolve_conj().resolve_neg() if has_lazy_sign(given) else given


def its_gpu_current(given: Any) -> contextlib.AbstractContextManager[Any]:
    """PyTorch and CuPy order an export after the current stream of their current GPU."""
    library = library_of(given)
    scope: contextlib.AbstractContextManager[Any] = contextlib.nullcontext()
    if library == "torch" and given.is_cuda:
        scope = sys.modules["torch"].cuda.device(given.device)
    elif library == "cupy":
        scope = sys.modules["cupy"].cuda.Device(given.device.id)
    return scope


def _is_capturing() -> bool:
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and torch.cuda.is_initialized() and torch.cuda.is_current_stream_capturing():
        return True
    if not cupy or cupy.cuda.runtime.is_hip:  # CuPy cannot capture on HIP.
        return False
    stream = cupy.cuda.get_current_stream()
    # The legacy stream, which is 0 or 1, is never captured, and asking about it can fail.
    return bool(stream.ptr > 1 and stream.is_capturing())


def refuse_capture() -> None:
    """This must come before `__dlpack__`, which would draw our stream into the capture."""
    if _is_capturing():
        raise RuntimeError(
            "a GPU graph is being captured, and cannot hold a call of spanwide, which waits for "
            "its result: make the call before or after the capture"
        )


def refuse_capture_on(ordinal: int) -> None:
    """The same for PyTorch's stream on a GPU that need not be its current one."""
    with sys.modules["torch"].cuda.device(ordinal):
        refuse_capture()


def wait_for_current_streams(ordinal: int, pytorchs_too: bool = True) -> None:
    """Memory that a framework shares needs this where no `__dlpack__` call orders the work."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if pytorchs_too and torch and torch.cuda.is_initialized():
        with torch.cuda.device(ordinal):
            refuse_capture()
            torch.cuda.current_stream().synchronize()
    if cupy:
        with cupy.cuda.Device(ordinal):
            refuse_capture()
            cupy.cuda.get_current_stream().synchronize()
