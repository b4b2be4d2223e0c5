"""scan."""

import numpy as np
import pytest
from harness import assert_same_bits, error, printed, reported, save, written


def test_each_prefix_is_rounded_once():
    x = save([1e30, 1, -1e30], dtype="float32")
    assert_same_bits(written("scan", "sum", x, "--check"), np.array([1e30, 1e30, 1], "float32"))
    x = save([2**24, 1, np.nan], dtype="float32")
    found = written("scan", "SUM", x, "--skip-nan", "--out-dtype", "f64")
    assert_same_bits(found, np.array([2**24, 2**24 + 1, 2**24 + 1], "float64"))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_axes(axis, order):
    x = np.random.default_rng(1).integers(-99, 99, (4, 5, 6)).astype("int16", order=order)
    for op, ufunc in (("sum", np.add), ("min", np.minimum), ("max", np.maximum)):
        assert_same_bits(written("scan", op, save(x), "--axis", axis), ufunc.accumulate(x, axis))
    assert reported("scan", "max", save(x), "--axis", axis)["axis"] == axis % 3


def test_segments():
    arguments = "scan", "sum", save([1, 2, 3, 4, 5]), "--offsets", save([0, 2, 5], "o.npy")
    assert printed(*arguments).split() == "1 3 3 7 12".split()
    assert printed(*arguments, "--exclusive").split() == "0 1 0 3 7".split()


def test_errors_name_their_cause():
    x = save([2**62] * 3)
    assert "2 sums do not fit in i64. The first is at position 1" in error("scan", "sum", x)
    assert "sum, min or max" in error("scan", "mean", x, status=2)
    assert "out of range" in error("scan", "max", x, "--axis", "1", status=2)
    assert "twice" in error("scan", "max", x, "--axis", "0", "--axis", "0", status=2)
    assert "needs --axis" in error("scan", "max", save([[1]], "m.npy"), status=2)
    for offsets, cause in (
        ([0, 2, 4], "segment 1"),
        ([4], "segment 0"),
        ([0.5], "f64"),
        ([[0]], "axis"),
    ):
        assert cause in error("scan", "max", x, "--offsets", save(offsets, "o.npy"), "--check")
