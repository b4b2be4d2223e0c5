import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import FLOATS, REALS, arrays, assert_same, exact_sum

import spanwide as sw


def any_axis(a):
    return st.none() | st.integers(-a.ndim, a.ndim - 1) if a.ndim else st.none()


@given(st.data(), arrays(FLOATS, finite=True))
def test_every_prefix_is_correctly_rounded(data, a):
    def prefixes(line):
        return [exact_sum(line[: i + 1].tolist(), a.dtype) for i in range(len(line))]

    axis = data.draw(any_axis(a))
    expected = np.cumsum(np.zeros_like(a), axis)
    if a.size:
        expected[...] = np.apply_along_axis(prefixes, axis or 0, a.ravel() if axis is None else a)
    assert_same(sw.cumsum(a, axis), expected)


@given(st.data(), arrays([*REALS, "bool"], min_dims=1))
def test_extremes_and_small_integers_are_numpys(data, a):
    axis = data.draw(st.integers(-a.ndim, a.ndim - 1))
    assert_same(sw.cummin(a, axis), np.minimum.accumulate(a, axis))
    assert_same(sw.cummax(a, axis, skip_nan=True), np.fmax.accumulate(a, axis))
    if a.dtype.kind != "f" and a.itemsize < 8:
        assert_same(sw.cumsum(a, axis), np.cumsum(a, axis))


def test_options():
    x = np.array([2**24, 1, 1, np.nan, 5], "float32")
    assert sw.cumsum(x, dtype="float64", skip_nan=True)[1].item() == 2**24 + 1
    found = sw.cumsum(x, exclusive=True, skip_nan=True, offsets=[3, 6], base=1)
    assert found.tolist() == [0, 2**24, 0, 1, 1]


@pytest.mark.parametrize(
    "keys, sums",
    [([0, 0, 0, 0], [1, 3, 6, 10]), ([0, 0, 1, 1], [1, 3, 3, 7]), ([0, 1, 1, 2], [1, 2, 5, 4])],
)
def test_offsets_at_the_changes_of_a_key(keys, sums):
    assert sw.cumsum([1, 2, 3, 4], offsets=np.flatnonzero(np.diff(keys)) + 1).tolist() == sums


@pytest.mark.parametrize(
    "error, a, options",
    [
        (OverflowError, [2**62] * 3, {}),
        (ValueError, [1, 2, 3], {"offsets": [2, 1]}),
        (ValueError, [1, 2, 3], {"offsets": [4]}),
        (ValueError, [1, 2, 3], {"offsets": [[0, 3]]}),
        (ValueError, [1, 2], {}),
        (sw.AxisError, [1, 2, 3], {"axis": 1}),
        (TypeError, [1j, 2, 3], {}),
    ],
)
def test_a_failed_scan_leaves_its_output(error, a, options):
    out = np.full(3, 7)
    with pytest.raises(error):
        sw.cumsum(a, out=out, **options)
    assert out.tolist() == [7, 7, 7]
