"""Dots, variances and counts, beside exact fractions."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from strategies import FLOATS, REALS, arrays, assert_same, axes, rounded, slices

import spanwide as sw

fractions = np.frompyfunc(lambda each: Fraction(float(each)), 1, 1)


def exact_dots(x1, x2, axis):
    shape, terms = slices(np.asarray(fractions(x1) * fractions(x2), object), axis)
    return np.array([rounded(sum(each), x1.dtype) for each in terms], x1.dtype).reshape(shape)


def draw_pair(data, shapes):
    dtype = data.draw(st.sampled_from(FLOATS))
    return [data.draw(arrays([dtype], shape, finite=True)) for shape in shapes]


BROADCASTABLE = hnp.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_dims=3, max_side=3)


@given(st.data(), BROADCASTABLE, st.integers(0, 3), st.booleans())
def test_one_axis_is_counted_in_each_operand(data, shapes, length, keepdims):
    x1, x2 = draw_pair(data, [(*shape, length) for shape in shapes.input_shapes])
    least = min(x1.ndim, x2.ndim)
    axis = data.draw(st.integers(-least, least - 1))
    expected = exact_dots(x1, x2, (-1,))
    found = sw.vecdot(*(np.moveaxis(x, -1, axis) for x in (x1, x2)), axis=axis, keepdims=keepdims)
    assert_same(found, np.expand_dims(expected, axis) if keepdims else expected)


@given(st.data(), BROADCASTABLE)
def test_several_axes_broadcast_too(data, shapes):
    x1, x2 = draw_pair(data, shapes.input_shapes)
    axis = data.draw(axes(np.empty(shapes.result_shape)))
    assert_same(sw.vecdot(x1, x2, axis=axis), exact_dots(x1, x2, axis))


def test_dots_that_rounded_products_would_lose():
    assert sw.vecdot([1 + 2**-30, -1], [1 - 2**-30, 1]).item() == -(2**-60)
    assert sw.vecdot([2**-600] * 3, [2**-475] * 3).item() == 2**-1073
    assert math.isnan(sw.vecdot([0, 1], [math.inf, 1]).item())
    narrow, out = np.float32([2**24, 1]), np.zeros(())
    assert_same(sw.vecdot([1, 1], narrow), np.float32(2**24))
    assert_same(sw.vecdot(narrow, [1.0, 1.0], dtype="f64"), np.float64(2**24 + 1))
    sw.vecdot(narrow, narrow, out)
    assert out == 2**48 + 1


def test_segments():
    rows = np.float32([[1, 2], [3, 4], [5, 6]])
    found = sw.dot_segments(rows, [[1], [10], [100]], [1, 3, 3, 4], base=1)
    assert_same(found, np.float32([[31, 42], [0, 0], [500, 600]]))
    found = sw.reduce_segments("var", [1, np.nan, 3, 7], [0, 3, 4], skip_nan=True, ddof=1)
    assert_same(found, [2, np.nan])
    assert_same(sw.reduce_segments("count", [1, np.nan, 3, 7], [0, 3, 3]), [2, 0])


def variance(terms, ddof):
    mean = sum(map(Fraction, terms)) / len(terms)
    return sum((Fraction(each) - mean) ** 2 for each in terms) / (len(terms) - ddof)


def root(value):
    """It is rounded to odd, with far more bits than any float has."""
    scaled = value * 4**1200
    whole = math.isqrt(math.floor(scaled))
    return Fraction(whole | (whole**2 != scaled), 2**1200)


@given(st.data(), arrays([*REALS, "bool"], finite=True), st.integers(0, 2))
def test_variances_are_correctly_rounded(data, a, ddof):
    axis = data.draw(axes(a))
    shape, parts = slices(a, axis)
    dtype = a.dtype if a.dtype.kind == "f" else np.float64
    for function, finish in (sw.var, Fraction), (sw.std, root):
        expected = [
            rounded(finish(variance(each, ddof)), dtype) if len(each) > ddof else np.nan
            for each in parts
        ]
        assert_same(function(a, axis, ddof=ddof), np.array(expected, dtype).reshape(shape))


@given(st.data(), arrays([*REALS, "bool"]), st.booleans())
def test_counts(data, a, keepdims):
    axis = data.draw(axes(a))
    assert_same(sw.count(a, axis, keepdims=keepdims), np.sum(a == a, axis, keepdims=keepdims))


def test_the_arguments_are_in_numpys_order():
    x, out = np.float32([[1, np.nan, 3, 5], [2, 2, 2, 4]]), np.zeros((2, 1))
    for name in ("var", "std", "nanvar", "nanstd"):
        getattr(sw, name)(x, 1, "float64", out, 1, True)
        assert_same(out, getattr(np, name)(x, 1, "float64", None, 1, True))
    assert (sw.var([-1e308, 1e308]).item(), sw.std([-1e308, 1e308]).item()) == (math.inf, 1e308)


@pytest.mark.parametrize(
    "error, text, call",
    [
        (TypeError, "float32 and x2 is float64", lambda x, **o: sw.vecdot(x, np.ones(3), **o)),
        (TypeError, "int64", lambda x, **o: sw.vecdot(x.astype(int), x.astype(int), **o)),
        (TypeError, "complex", lambda x, **o: sw.vecdot(x, [1j, 0, 0], **o)),
        (ValueError, r"\(2, 3\) and x2 has \(1,\).*axis", lambda x, **o: sw.vecdot(x, [1], **o)),
        (ValueError, "do not broadcast", lambda x, **o: sw.vecdot(x, [[1] * 3] * 3, **o)),
        (sw.AxisError, "axis 1", lambda x, **o: sw.vecdot(x, x[0], axis=1, **o)),
        (ValueError, "offset", lambda x, **o: sw.dot_segments(x[0], x[1], [0, 1, 4], **o)),
        (ValueError, "ddof is -1", lambda x, **o: sw.var(x, 1, ddof=-1, **o)),
        (TypeError, "integer", lambda x, **o: sw.std(x, 1, ddof=0.5, **o)),
        (
            ValueError,
            "ddof",
            lambda x, **o: sw.reduce_segments("sum", x[0], [0, 1, 2], ddof=1, **o),
        ),
        (TypeError, "int64", lambda x, **o: sw.count(x, 1, **o)),
    ],
)
def test_a_failed_call_leaves_its_output(error, text, call):
    out = np.float32([7, 7])
    with pytest.raises(error, match=text):
        call(np.ones((2, 3), np.float32), out=out)
    assert out.tolist() == [7, 7]


@pytest.mark.parametrize("axis", [None, 0])
def test_accumulators_go_on_after_pickling(axis):
    x, y = 1e9 + np.random.default_rng(0).standard_normal((2, 9, 3))
    dot = sw.Accumulator.dot(float, (None, 3), axis)
    std = sw.Accumulator.reduction("std", float, (None, 3), axis)
    for row in range(9):
        dot, std = pickle.loads(pickle.dumps((dot, std)))
        dot.update(x[row : row + 1], y[row : row + 1])
        std.update(x[row : row + 1])
    assert_same(dot.result("float32"), sw.vecdot(x, y, axis=axis, dtype="float32"))
    assert_same(std.result(ddof=1), sw.std(x, axis, ddof=1))


def test_an_accumulator_of_a_dot():
    dots = sw.Accumulator.dot("float32", offsets=[0, 2, 3])
    dots.update([2, 3], [20, 30], origin=1)
    dots.update([1], [10], origin=0)
    with pytest.raises(TypeError, match="1 chunks were given for the dot"):
        dots.update([1], origin=0)
    with pytest.raises(TypeError, match="weights"):
        dots.update([1], [1], origin=0, weights=[1])
    with pytest.raises(ValueError, match=r"shapes \(1,\) and \(2,\)"):
        dots.update([1], [1, 2], origin=0)
    with pytest.raises(ValueError, match="ddof"):
        dots.result(ddof=1)
    with pytest.raises(TypeError, match="float type"):
        sw.Accumulator.dot(int)
    assert dots.result().tolist() == [50, 90]
