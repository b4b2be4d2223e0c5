from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import FLOATS, arrays, assert_same

import spanwide as sw


@given(st.data(), arrays(FLOATS, min_dims=1), st.sampled_from(["int32", "uint64"]), st.booleans())
def test_a_sparse_product_is_a_dot_of_the_gathered_rows(data, table, index_type, is_weighted):
    slots = st.integers(0, len(table) - 1) if len(table) else st.nothing()
    indices = np.array(data.draw(st.lists(slots, max_size=9 * len(table))), index_type)
    offsets = sorted(data.draw(st.lists(st.integers(0, len(indices)), min_size=1, max_size=5)))
    weights = np.resize(table, len(indices)) if is_weighted else np.ones(len(indices), table.dtype)
    rows = table[indices.astype(int)]
    factors = np.broadcast_to(weights.reshape(-1, *[1] * (table.ndim - 1)), rows.shape)
    found = sw.sparse_matmul(offsets, indices, weights if is_weighted else None, table)
    assert_same(found, np.asarray(sw.dot_segments(rows, factors, offsets)))


def test_the_options_of_a_sparse_product():
    table, old = np.array([1, 2**-100], "float32"), np.array([2**24, 5], "float32")
    assert sw.sparse_matmul([1, 3, 3], [1, 2], [1, 1], table, add_to=old, base=1).shape == (2,)
    assert old.tolist() == [2**24 + 2, 5]
    assert sw.sparse_matmul([0, 2], [0, 0], [2**24, 1], table, "float64").item() == 2**24 + 1
    assert_same(sw.sparse_matmul([0, 2], [0, 0], old, [2]), np.array([2**25 + 14], "float32"))


@pytest.mark.parametrize(
    "error, changes",
    [
        (IndexError, {"indices": [0, 2]}),
        (IndexError, {"indices": [0, -1]}),
        (ValueError, {"offsets": [0, 3]}),
        (ValueError, {"offsets": []}),
        (ValueError, {"offsets": [0, 1, 2]}),
        (ValueError, {"weights": [1.0]}),
        (ValueError, {"table": 1.0}),
        (TypeError, {"weights": np.ones(2, "float32"), "table": np.ones(2)}),
        (TypeError, {"table": np.arange(2)}),
        (TypeError, {"indices": np.zeros(2, "int16")}),
        (TypeError, {"add_to": np.zeros(1)}),
    ],
)
def test_a_failed_sparse_product_leaves_its_output(error, changes):
    out = np.full(1, 7.0)
    good = {"offsets": [0, 2], "indices": [0, 1], "weights": None, "table": [1.0, 2.0]}
    with pytest.raises(error):
        sw.sparse_matmul(**{**good, **changes}, out=out)
    assert out.tolist() == [7]


@given(st.lists(st.tuples(*[st.floats(-1e100, 1e100)] * 3), min_size=1))
def test_a_multiply_add_rounds_once(triples):
    expected = [float(Fraction(a) * Fraction(x) + Fraction(y)) for a, x, y in triples]
    assert sw.fma(*np.array(triples).T).tolist() == expected


def test_a_multiply_add_broadcasts_and_works_in_place():
    y = np.ones((2, 3), "float32")
    assert_same(sw.fma(0.1, y, 0), np.float32(0.1) * y)
    sw.fma([[2], [3]], np.arange(3, dtype="float32"), y, out=y)
    assert y.tolist() == [[1, 3, 5], [1, 4, 7]]
    assert sw.fma(2, 3, 4).item() == 10


def test_bad_multiply_adds():
    y = np.ones(3)
    for error, a, x, out in [
        (TypeError, y.astype("float32"), y, None),
        (TypeError, 1, y, np.ones(3, "float32")),
        (ValueError, [1, 2], y, None),
        (ValueError, 2, y[::-1], y),
    ]:
        with pytest.raises(error):
            sw.fma(a, x, y, out)
    with pytest.raises(TypeError, match="x is int64"):
        sw.fma(1, np.arange(3), 1)
    assert y.tolist() == [1, 1, 1]
