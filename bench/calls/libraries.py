"""Calls spanwide and its peers on PyTorch tensors and PyTorch's current stream."""

import ctypes
from functools import cached_property
from pathlib import Path
from typing import Any, Union

import torch
from torch import Tensor

from calls.binding import TYPES, Backend, Work

Argument = Union[None, int, float, tuple[int, ...], Tensor, torch.dtype]


def to_c(argument: Argument) -> Any:
    if argument is None:
        return None
    if isinstance(argument, tuple):
        return (ctypes.c_int64 * len(argument))(*argument)
    if isinstance(argument, Tensor):
        return ctypes.c_void_p(argument.data_ptr())
    if isinstance(argument, torch.dtype):
        return ctypes.c_int(TYPES[str(argument).removeprefix("torch.")])
    if isinstance(argument, float):
        return ctypes.c_float(argument)
    return ctypes.c_int64(argument)


def current_stream() -> ctypes.c_void_p:
    return ctypes.c_void_p(torch.cuda.current_stream().cuda_stream)


class Ours(Backend):
    """`ours(name, ...)` calls `ours_NAME` in ours.c."""

    def __init__(self, build: Path, choice: str) -> None:
        stream = None if choice in ("cpu", "cpu_ref") else current_stream()
        library = "libbench_cpu.so" if choice == "cpu" else "libbench_ours.so"
        super().__init__(build / "bench" / library, choice, stream)

    def __call__(self, name: str, *arguments: Argument) -> None:
        self.call(name, *map(to_c, arguments))


class Peers:
    """Prepares calls of CUB, cuSPARSE and cuRAND, through `peer_NAME` in peers.cu."""

    def __init__(self, build: Path) -> None:
        self._build = build

    @cached_property
    def _library(self) -> ctypes.CDLL:
        """It is loaded on first use, because a build without CUDA lacks it."""
        return ctypes.CDLL(str(self._build / "bench/libbench_peers.so"))

    @cached_property
    def reference(self) -> Ours:
        return Ours(self._build, "cpu_ref")

    @property
    def cub_version(self) -> str:
        number = self._library.peer_cub_version()
        return f"{number // 100_000}.{number // 100 % 1000}.{number % 100}"

    @property
    def has_reproducible_sum(self) -> bool:
        return hasattr(self._library, "peer_reproducible_sum")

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
