import math
import warnings
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import (
    FLOATS,
    INTEGERS,
    REALS,
    arrays,
    assert_same,
    axes,
    exact_sum,
    rounded,
    slices,
)

import spanwide as sw


@given(st.lists(st.floats(-1e300, 1e300), max_size=50))
def test_sum_is_fsum(terms):
    assert float(sw.sum(np.array(terms + [-each for each in terms[::2]]))) == math.fsum(terms[1::2])
    assert float(sw.sum(terms)) == math.fsum(terms)


@given(st.data(), arrays(FLOATS, finite=True), st.sampled_from([None, *FLOATS]))
def test_float_results_are_rounded_once(data, a, dtype):
    axis = data.draw(axes(a))
    shape, rows = slices(a, axis)
    kind = dtype or a.dtype
    answers = {
        sw.sum: lambda row: exact_sum(row, kind),
        sw.sumsq: lambda row: exact_sum([Fraction(x) ** 2 for x in row], kind),
        sw.mean: lambda row: rounded(sum(map(Fraction, row)) / len(row), kind) if row else np.nan,
    }
    for function, answer in answers.items():
        expected = np.array(list(map(answer, rows)), kind).reshape(shape)
        assert_same(function(a, axis, dtype), expected)


@given(st.data(), arrays([*INTEGERS, "bool"]), st.booleans())
def test_integer_sums_are_numpys_or_overflow(data, a, keepdims):
    axis = data.draw(axes(a))
    with np.errstate(over="ignore"):
        expected = np.sum(a, axis, keepdims=keepdims)
    if [sum(row) for row in slices(a, axis)[1]] == np.ravel(expected).tolist():
        assert_same(sw.sum(a, axis, keepdims=keepdims), expected)
    else:
        with pytest.raises(OverflowError):
            sw.sum(a, axis, keepdims=keepdims)


@given(st.data(), arrays([*REALS, "bool"]), st.booleans())
def test_extremes_are_numpys(data, a, keepdims):
    for name in "min max nanmin nanmax argmin argmax nanargmin nanargmax".split():
        one_axis = st.integers(-a.ndim, a.ndim - 1) if a.ndim else st.none()
        axis = data.draw(st.none() | one_axis if "arg" in name else axes(a))
        if name.startswith("nanarg") and np.isinf(a).any():
            a = np.where(np.isinf(a), a.dtype.type(1), a)  # NumPy would take a NaN for an infinity
        try:
            with warnings.catch_warnings(action="ignore"):
                expected = getattr(np, name)(a, axis, keepdims=keepdims)
        except ValueError:
            with pytest.raises(ValueError):
                getattr(sw, name)(a, axis, keepdims=keepdims)
        else:
            assert_same(getattr(sw, name)(a, axis, keepdims=keepdims), expected)


@given(arrays(FLOATS))
def test_nan_variants_leave_nans_out(a):
    for name in ("sum", "mean", "sumsq", "norm"):
        assert getattr(sw, "nan" + name)(a).tobytes() == getattr(sw, name)(a[a == a]).tobytes()


def test_norm_is_right_where_the_squares_overflow():
    assert sw.norm(np.array([[3, 5], [4, 12]]) * 2.0**900, axis=0).tolist() == [
        5 * 2.0**900,
        13 * 2.0**900,
    ]


def test_pairs_come_from_one_call():
    a = np.array([[4, np.nan, -1], [2, 7, 7]], "float32")
    for function, expected in [
        (sw.minmax, [[-1, 2], [4, 7]]),
        (sw.argmin_and_min, [[2, 0], [-1, 2]]),
        (sw.argmax_and_max, [[0, 1], [4, 7]]),
    ]:
        assert [each.tolist() for each in function(a, 1, skip_nan=True)] == expected


def test_what_differs_from_numpy():
    assert math.copysign(1, sw.min([0.0, -0.0])) == -1
    assert sw.argmax([-0.0, 0.0]) == 1
    assert sw.nanargmin([np.nan, np.inf]) == 1
    assert sw.argmax(np.arange(24).reshape(2, 3, 4), axis=(0, 2)).tolist() == [7, 7, 7]
    assert sw.sum([2**63 - 1, 5, -6]) == 2**63 - 2


@given(st.data(), arrays(["int16", "float32"], st.integers(0, 12), finite=True))
def test_segments_are_slices(data, a):
    offsets = sorted(data.draw(st.lists(st.integers(0, a.size), min_size=1, max_size=5)))
    pieces = [a[start:stop] for start, stop in zip(offsets, offsets[1:], strict=False)]
    for op in ("sum", "mean", "sumsq", "norm"):
        expected = b"".join(getattr(sw, op)(piece).tobytes() for piece in pieces)
        assert sw.reduce_segments(op, a, offsets).tobytes() == expected
    expected = [int(sw.argmax(piece)) if piece.size else -1 for piece in pieces]
    assert sw.reduce_segments("argmax", a, np.array(offsets, "uint32")).tolist() == expected


@given(st.data(), arrays(["int16", "float32"], finite=True, min_dims=1), st.sampled_from([0, 1]))
def test_segments_of_rows_are_slices(data, a, base):
    offsets = sorted(data.draw(st.lists(st.integers(0, len(a)), min_size=2, max_size=5)))
    pieces = [a[start:stop] for start, stop in zip(offsets, offsets[1:], strict=False)]
    given_offsets = np.array(offsets) + base
    for op in ("sum", "mean", "sumsq", "norm"):
        expected = np.stack([np.asarray(getattr(sw, op)(piece, 0)) for piece in pieces])
        assert_same(sw.reduce_segments(op, a, given_offsets, base=base), expected)
    least, greatest = sw.reduce_segments("minmax", a, given_offsets, base=base)
    out = np.zeros(least.shape, "int64", order="F")
    sw.reduce_segments("argmax", a, given_offsets, out=out, base=base)
    for i, piece in enumerate(pieces):
        if len(piece):
            assert_same(least[i, ...], np.min(piece, 0))
            assert_same(greatest[i, ...], np.max(piece, 0))
        assert_same(out[i], sw.argmax(piece, 0) if len(piece) else np.full(a.shape[1:], -1))


def test_segments_of_rows_are_numpys_reduceat():
    a = np.arange(42).reshape(7, 2, 3) ** 2 % 11
    for op, ufunc in ("sum", np.add), ("min", np.minimum), ("max", np.maximum):
        assert_same(sw.reduce_segments(op, a, [2, 3, 6, 8], base=1), ufunc.reduceat(a, [1, 2, 5]))


def test_empty_segments_give_the_identity():
    lo, hi = sw.reduce_segments("minmax", [1.0, np.nan, 3], [0, 0, 3], skip_nan=True)
    assert (lo.tolist(), hi.tolist()) == ([np.inf, 1], [-np.inf, 3])


def test_out_is_written_in_place_and_chooses_the_float_type():
    out = np.zeros(4)[::2]
    sw.sum(np.array([[2**24, 1], [1, 1]], "float32"), axis=1, out=out)
    assert out.base.tolist() == [2**24 + 1, 0, 2, 0]


def test_sizes_are_64_bits():
    assert sw.sum(sw.zeros((2**40, 0, 3), "int8"), axis=(0, 1)).tolist() == [0, 0, 0]


def test_the_least_of_no_booleans_is_a_true_boolean():
    flags, offsets = np.array([True, False]), [0, 0, 1, 2]
    assert sw.reduce_segments("min", flags, offsets).tobytes() == bytes([1, 1, 0])
    least, greatest = sw.reduce_segments("minmax", flags, offsets)
    assert (least.tobytes(), greatest.tobytes()) == (bytes([1, 1, 0]), bytes([0, 1, 0]))
    assert sw.reduce_segments("min", flags, [0]).shape == (0,)
