"""The two gathers in the gradients of scatters.

PyTorch's are exact, but a bad index in one of them would end the process's use of the GPU.
"""

from __future__ import annotations

import contextlib

from torch import Tensor

from . import _tensors
from ._kernels import AlreadyExact, replaces
from ._scatters import INDEX_TYPES
from ._tensors import Refused

GATHERS = ("gather", "index_select")


@replaces("gather")
def _gather(self: Tensor, dim: int, index: Tensor, *, sparse_grad: bool = False) -> Tensor:
    if index.dtype in INDEX_TYPES:
        with contextlib.suppress(Refused):
            result = self.new_empty(index.shape)
            _tensors.gather(self, dim, index, result)
            return result
    raise AlreadyExact


@replaces("index_select")
def _index_select(self: Tensor, dim: int, index: Tensor) -> Tensor:
    shape = list(self.shape)
    is_plain = index.dim() <= 1 and -len(shape) <= dim < len(shape) and self.numel() > 0
    if is_plain and index.dtype in INDEX_TYPES:
        with contextlib.suppress(Refused):
            shape[dim] = index.numel()
            result = self.new_empty(shape)
            _tensors.gather_slices(self, dim, index, result)
            return result
    raise AlreadyExact
