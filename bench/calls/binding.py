"""Calls ours.c, for both the GPU and the CPU benchmarks."""

import ctypes
from pathlib import Path
from typing import Any, Callable, Optional

Work = Callable[[], object]

# These are the values of sw_type, sw_reduce_op, sw_combine, sw_locality and sw_distribution.
TYPES = {
    "int32": 3,
    "int64": 4,
    "uint8": 5,
    "uint64": 8,
    "float16": 9,
    "bfloat16": 10,
    "float32": 11,
    "float64": 12,
    "bool": 15,
}
OPS = {
    "sum": 1,
    "min": 2,
    "max": 3,
    "argmin": 4,
    "argmax": 5,
    "mean": 7,
    "sumsq": 8,
    "norm2": 9,
    "var": 10,
}
COMBINES = {"replace": 0, "add": 1, "min": 2, "max": 3}
LOCALITIES = {"auto": 0, "local": 1, "random": 2}
DISTRIBUTIONS = {"uniform": 2, "normal": 3, "integers": 4}
SKIP_NAN = 1


class Backend:
    """Opens one spanwide backend. `call(name, ...)` calls `ours_NAME` in ours.c."""

    def __init__(self, path: Path, choice: str, stream: Optional[ctypes.c_void_p] = None) -> None:
        self.name = choice
        self.library = ctypes.CDLL(str(path))
        self.library.sw_last_error.restype = ctypes.c_char_p
        self._target = (ctypes.c_void_p * 2)()
        self._check(self.library.ours_open(self._target, choice.encode(), stream))

    def call(self, name: str, *arguments: Any) -> None:
        self._check(self.library["ours_" + name](self._target, *arguments))

    def _check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.library.sw_last_error().decode(errors="replace"))
