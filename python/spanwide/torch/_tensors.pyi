"""The library's operations on PyTorch's tensors. On a GPU each is queued on the current stream."""

from torch import Tensor

SW_COMBINE_REPLACE: int
SW_COMBINE_ADD: int
SW_COMBINE_MIN: int
SW_COMBINE_MAX: int
SW_FROM_END: int

class Refused(RuntimeError): ...
class BadIndex(IndexError, RuntimeError): ...

def reduce(
    op: int, result: Tensor, input: Tensor, axes: int, flags: int, offsets: Tensor | None = ..., /
) -> None: ...
def deviation(
    op: int, result: Tensor, mean: Tensor | None, input: Tensor, axes: int, ddof: int, /
) -> None: ...
def dot(result: Tensor, a: Tensor, b: Tensor, axes: int, /) -> None: ...
def running_sums(result: Tensor, input: Tensor, dim: int, /) -> None: ...
def sparse_product(
    result: Tensor,
    offsets: Tensor,
    indices: Tensor,
    weights: Tensor | None,
    table: Tensor,
    adds: bool,
    /,
) -> None: ...
def copy(to: Tensor, source: Tensor, /) -> None: ...

# In these two the index has one axis, as in torch.index_add, or any number if `dim` is 0.
def gather_slices(table: Tensor, dim: int, index: Tensor, values: Tensor, /) -> None: ...
def scatter_slices(
    table: Tensor, dim: int, index: Tensor, values: Tensor, combine: int = ..., flags: int = ..., /
) -> None: ...

# These two index as torch.scatter and torch.gather do.
def scatter(
    table: Tensor, dim: int, index: Tensor, values: Tensor, combine: int = ..., flags: int = ..., /
) -> None: ...
def gather(table: Tensor, dim: int, index: Tensor, values: Tensor, /) -> None: ...

# Without edges, the integer i counts in bin i.
def histogram(
    counts: Tensor, samples: Tensor, weights: Tensor | None, edges: Tensor | None, /
) -> None: ...
def random(
    out: Tensor,
    sequence: int,
    distribution: int,
    seed: int,
    offset: int,
    counter: Tensor | None,
    low: int,
    high: int,
    /,
) -> None: ...

# Calls on a GPU add the faults of earlier ones to the list. The function waits for them all.
late_faults: list[Exception]

def find_late_faults() -> None: ...
