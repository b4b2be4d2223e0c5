import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from strategies import FLOATS, INTEGERS, REALS, arrays, assert_same, exact_sum

import spanwide as sw


def indices(length, max_dims=2):
    shapes = hnp.array_shapes(min_dims=0, max_dims=max_dims, min_side=0, max_side=4)
    return hnp.arrays(st.sampled_from(INTEGERS), shapes, elements=st.integers(0, length - 1))


@given(st.data(), arrays([*REALS, "bool", "complex64", "complex128"], min_dims=1, min_side=1))
def test_take_is_numpys(data, a):
    axis = data.draw(st.none() | st.integers(-a.ndim, a.ndim - 1))
    index = data.draw(indices(a.size if axis is None else a.shape[axis]))
    assert_same(sw.take(a, index, axis), np.take(a, index.astype("int64"), axis))


@given(st.data(), arrays(REALS, min_dims=1, min_side=1))
def test_scatter_is_numpys(data, a):
    axis = data.draw(st.integers(0, a.ndim - 1))
    index = data.draw(indices(a.shape[axis], max_dims=1))
    values = data.draw(arrays([a.dtype], np.take(a, index.astype("int64"), axis).shape))
    place = (slice(None),) * axis + (index.astype("int64"),)
    updates = {"replace": np.ndarray.__setitem__, "min": np.minimum.at, "max": np.maximum.at}
    if a.dtype.kind != "f":
        updates["add"] = np.add.at
    for combine, update in updates.items():
        found, expected = a.copy("F"), a.copy()
        sw.scatter(found, index, values, combine, axis=axis)
        with np.errstate(all="ignore"):
            update(expected, place, values)
        assert_same(found, expected)


@given(st.data(), arrays(FLOATS, 3, finite=True), st.lists(st.integers(0, 2), max_size=20))
def test_scatter_adds_exactly(data, a, index):
    values = data.draw(arrays([a.dtype], len(index), finite=True))
    terms = [[a[row].item(), *values[np.equal(index, row)].tolist()] for row in range(3)]
    table = a.copy()
    sw.scatter(table, index, values, "add")
    assert_same(table, np.array([exact_sum(each, a.dtype) for each in terms], a.dtype))


def test_values_are_broadcast_and_numbers_take_the_tables_type():
    table = np.zeros((3, 2), "float16")
    sw.scatter(table, [1, 3], [0.1, 2], base=1, unique=True, locality="local")
    sw.scatter(table, [1, 1], 4, "add")
    assert_same(table, np.float16([[0.1, 2], [8, 8], [0.1, 2]]))


@pytest.mark.parametrize("bad", [-1, 3, 2**40])
def test_a_bad_index_changes_nothing_unless_asked_to(bad):
    table, out = np.array([1, 2, 3]), np.full(2, 9)
    with pytest.raises(IndexError, match="position 1"):
        sw.take(table, [0, bad], out=out)
    with pytest.raises(IndexError, match="position 1"):
        sw.scatter(table, [0, bad], 7)
    assert (table.tolist(), out.tolist()) == ([1, 2, 3], [9, 9])
    assert sw.take(table, [0, bad], mode="fill").tolist() == [1, 0]
    sw.scatter(table, [0, bad], 7, mode="drop")
    assert table.tolist() == [7, 2, 3]


# ---- Along an axis, and from the end ----


@st.composite
def lines_of_indices(draw, a, axis, may_repeat_a=False):
    """Gives indices from the end too, in a shape that NumPy broadcasts against the array's."""
    shape = [
        draw(
            st.integers(0, 4)
            if k == axis % a.ndim or (may_repeat_a and length == 1)
            else st.sampled_from([1, length])
        )
        for k, length in enumerate(a.shape)
    ]
    places = st.integers(-a.shape[axis], a.shape[axis] - 1)
    return draw(hnp.arrays(st.sampled_from(INTEGERS[:4]), tuple(shape), elements=places))


def places_of(a, index, axis):
    """Gives the key that `index` stands for."""
    key = list(np.indices(a.shape, sparse=True))
    key[axis] = index.astype("int64")
    return tuple(key)


@given(st.data(), arrays([*REALS, "bool", "complex64", "complex128"], min_dims=1, min_side=1))
def test_take_along_axis_is_numpys(data, a):
    axis = data.draw(st.integers(-a.ndim, a.ndim - 1))
    index = data.draw(lines_of_indices(a, axis, may_repeat_a=True))
    expected = np.take_along_axis(a, index, axis)
    assert_same(sw.take_along_axis(a, index, axis, from_end=True), expected)
    out = np.zeros_like(expected, order="F")
    sw.take_along_axis(a, index % a.shape[axis] + 1, axis, out, base=1)
    assert_same(out, expected)
    flat = index.ravel()
    assert_same(sw.take_along_axis(a, flat, None, from_end=True), np.take_along_axis(a, flat, None))


@given(st.data(), arrays(REALS, min_dims=1, min_side=1))
def test_scatter_along_axis_is_numpys(data, a):
    axis = data.draw(st.integers(-a.ndim, a.ndim - 1))
    index = data.draw(lines_of_indices(a, axis))
    shape = np.take_along_axis(a, index, axis).shape
    values = data.draw(arrays([a.dtype], shape[data.draw(st.integers(0, a.ndim)) :]))
    updates = {"replace": np.ndarray.__setitem__, "min": np.minimum.at, "max": np.maximum.at}
    if a.dtype.kind != "f":
        updates["add"] = np.add.at
    for combine, update in updates.items():
        found, expected = a.copy("F"), a.copy()
        sw.scatter_along_axis(found, index, values, combine, axis=axis, from_end=True)
        with np.errstate(all="ignore"):
            update(expected, places_of(a, index, axis), np.broadcast_to(values, shape).copy())
        assert_same(found, expected)


def test_scatter_along_axis_adds_exactly():
    table = np.float32([[0, 1], [0.5, 0]])
    values = np.float32([[1e30, 2, -1e30], [2**24, 1, -(2**24)]])
    sw.scatter_along_axis(table, [[1, 1, 1], [0, 0, 0]], values, "add")
    assert table.tolist() == [[0, 3], [1.5, 0]]


@pytest.mark.parametrize("take", [sw.take, sw.take_along_axis])
@pytest.mark.parametrize("scatter", [sw.scatter, sw.scatter_along_axis])
def test_negative_indices_count_from_the_end_only_when_asked_to(take, scatter):
    table = np.array([1, 2, 3])
    assert take(table, [-1, -3, 1], from_end=True).tolist() == [3, 1, 2]
    assert take(table, [-1, -4], mode="fill", from_end=True).tolist() == [3, 0]
    for index, from_end in ([0, -1], False), ([0, -4], True), ([0, 3], True):
        with pytest.raises(IndexError, match="position 1"):
            take(table, index, from_end=from_end)
        with pytest.raises(IndexError, match="position 1"):
            scatter(table, index, 7, from_end=from_end)
    scatter(table, [-1, 2, -4], 10, "add", mode="drop", from_end=True)
    assert table.tolist() == [1, 2, 23]
