"""spanwide and its peers, called on PyTorch tensors and PyTorch's current stream."""

import ctypes
from pathlib import Path
from typing import Any, Callable, Union

import torch
from torch import Tensor

Work = Callable[[], object]
Argument = Union[int, float, Tensor, torch.dtype]

# The values of sw_type, sw_reduce_op, sw_combine, sw_locality and sw_distribution.
TYPES = {
    torch.int32: 3,
    torch.int64: 4,
    torch.uint8: 5,
    torch.uint64: 8,
    torch.float16: 9,
    torch.bfloat16: 10,
    torch.float32: 11,
    torch.float64: 12,
}
OPS = {"sum": 1, "min": 2, "max": 3, "argmin": 4, "argmax": 5, "mean": 7, "sumsq": 8, "norm2": 9}
COMBINES = {"replace": 0, "add": 1, "min": 2, "max": 3}
LOCALITIES = {"auto": 0, "local": 1, "random": 2}
DISTRIBUTIONS = {"uniform": 2, "normal": 3, "integers": 4}


def to_c(argument: Argument) -> Any:
    if isinstance(argument, Tensor):
        return ctypes.c_void_p(argument.data_ptr())
    if isinstance(argument, torch.dtype):
        return ctypes.c_int(TYPES[argument])
    if isinstance(argument, float):
        return ctypes.c_float(argument)
    return ctypes.c_int64(argument)


def current_stream() -> ctypes.c_void_p:
    return ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)


class Ours:
    """One spanwide backend. `ours(name, ...)` calls `ours_NAME` in ours.c."""

    def __init__(self, build: Path, choice: str) -> None:
        self.name = choice
        self._library = ctypes.CDLL(str(build / "bench/libbench_ours.so"))
        self._library.sw_last_error.restype = ctypes.c_char_p
        self._target = (ctypes.c_void_p * 2)()
        stream = None if choice == "cpu_ref" else current_stream()
        self._check(self._library.ours_open(self._target, choice.encode(), stream))

    def __call__(self, name: str, *arguments: Argument) -> None:
        self._check(self._library["ours_" + name](self._target, *map(to_c, arguments)))

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self._library.sw_last_error().decode(errors="replace"))


class Peers:
    """CUB, cuSPARSE and cuRAND. Both methods prepare a call of `peer_NAME` in peers.cu."""

    def __init__(self, build: Path) -> None:
        self._library = ctypes.CDLL(str(build / "bench/libbench_peers.so"))
        number = self._library.peer_cub_version()
        self.cub_version = f"{number // 100_000}.{number // 100 % 1000}.{number % 100}"
        self.has_reproducible_sum = hasattr(self._library, "peer_reproducible_sum")
        self.reference = Ours(build, "cpu_ref")

    def plain(self, name: str, *arguments: Argument) -> Work:
        return lambda: self._call(name, current_stream(), *map(to_c, arguments))

    def cub(self, name: str, *arguments: Argument) -> Work:
        """Allocates CUB's scratch here, outside the time that is measured."""
        size = ctypes.c_size_t()

        def call(scratch: Any) -> None:
            self._call(name, scratch, ctypes.byref(size), current_stream(), *map(to_c, arguments))

        call(None)
        scratch = torch.empty(max(size.value, 1), dtype=torch.uint8)
        return lambda: call(to_c(scratch))

    def _call(self, name: str, *arguments: Any) -> None:
        error = self._library["peer_" + name](*arguments)
        if error != 0:
            raise RuntimeError(f"the peer's {name} failed with error {error}")
