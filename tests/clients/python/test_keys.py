import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import REALS, arrays, assert_same

import spanwide as sw

OPS = "sum mean sumsq norm var std count min max argmin argmax".split()


@given(st.data(), arrays([*REALS, "bool"], min_dims=1), st.sampled_from(OPS), st.booleans())
def test_groups_are_sorted_segments(data, a, op, skip_nan):
    groups = data.draw(st.integers(1, 5))
    drawn = data.draw(st.lists(st.integers(0, groups - 1), min_size=len(a), max_size=len(a)))
    keys = np.array(drawn, data.draw(st.sampled_from(["int8", "uint16", "int64"])))
    order = np.argsort(keys, kind="stable")
    offsets = np.searchsorted(keys[order], np.arange(groups + 1))
    try:
        expected = np.asarray(sw.reduce_segments(op, a[order], offsets, skip_nan=skip_nan))
    except OverflowError:
        with pytest.raises(OverflowError):
            sw.reduce_by_key(op, a, keys, groups)
        return
    if op.startswith("arg"):
        places = (expected.T + offsets[:-1]).T
        expected = np.append(order, -1)[np.where(expected < 0, -1, places)]
    assert_same(sw.reduce_by_key(op, a, keys, groups, skip_nan=skip_nan), expected)


def test_options():
    found = sw.reduce_by_key("mean", [1, np.nan, 4, 2], [2, 2, 0, 2], 3, skip_nan=True)
    assert_same(found, np.array([4, np.nan, 1.5]))
    times = 1e9 + np.array([4, 7, 0, 13, 16])
    found = sw.reduce_by_key("var", times, [2, 2, 1, 2, 2], 2, base=1, ddof=1, dtype="float32")
    assert_same(found, np.array([np.nan, 30], "float32"))
    least, most = sw.reduce_by_key("minmax", [[1, 8], [5, 2]], [0, 0], 1)
    assert (least.tolist(), most.tolist()) == ([[1, 2]], [[5, 8]])
    out = np.full(2, 7.0)
    sw.reduce_by_key("sum", [], [], 2, out=out)
    assert out.tolist() == [0, 0]


@pytest.mark.parametrize(
    "error, cause, values, keys, groups, options",
    [
        (IndexError, "position 1", [1, 2], [0, 2], 2, {}),
        (IndexError, "position 0", [1, 2], [-1, 0], 2, {}),
        (OverflowError, "position 1", [2**62] * 2, [1, 1], 2, {}),
        (TypeError, "keys is float64", [1, 2], [0.0, 1.0], 2, {}),
        (ValueError, r"keys has shape \(1,\)", [1, 2], [0], 2, {}),
        (ValueError, "no axes", 1, [0], 2, {}),
        (ValueError, "groups", [1, 2], [0, 1], -1, {}),
        (ValueError, "out", [1, 2], [0, 1], 3, {}),
        (ValueError, "base", [1, 2], [0, 1], 2, {"base": 2}),
        (ValueError, "ddof", [1, 2], [0, 1], 2, {"ddof": 1}),
    ],
)
def test_a_failed_call_leaves_its_output(error, cause, values, keys, groups, options):
    out = np.full(2, 7)
    with pytest.raises(error, match=cause):
        sw.reduce_by_key("sum", values, keys, groups, out=out, **options)
    assert out.tolist() == [7, 7]
