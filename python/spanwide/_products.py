"""Sparse products and multiply-adds."""

from ._array import Array
from ._native import multiply_add, sparse_product
from ._operands import ArrayLike


def sparse_matmul(
    offsets: ArrayLike,
    indices: ArrayLike,
    weights: ArrayLike,
    table: ArrayLike,
    dtype: object = None,
    out: ArrayLike = None,
    *,
    add_to: ArrayLike = None,
    base: int = 0,
) -> Array:
    """For each segment of the indices, the exact sum of `weights[i] * table[indices[i]]`, rounded.

    For a CSR matrix `m` of SciPy's, `sparse_matmul(m.indptr, m.indices, m.data, x)` is `m @ x`.
    `weights` may be None, for ones. `add_to` is an output whose old elements are terms too.
    """
    if add_to is None:
        return sparse_product(offsets, indices, weights, table, out, dtype, False, base)
    if out is not None:
        raise TypeError("out and add_to are both given, and there is only one result")
    return sparse_product(offsets, indices, weights, table, add_to, dtype, True, base)


def fma(a: ArrayLike, x: ArrayLike, y: ArrayLike, out: ArrayLike = None) -> Array:
    """`a * x + y` for each element, rounded once. They broadcast, and `out` may be one of them.

    The arrays are all float32 or all float64. A number or a list is first rounded to that type.
    """
    return multiply_add(a, x, y, out)
