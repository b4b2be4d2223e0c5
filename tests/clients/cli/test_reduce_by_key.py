"""reduce --by."""

import numpy as np
import pytest
from harness import assert_same_bits, error, printed, reported, save, save_raw, written


def test_a_mean_that_skips_nans():
    by = "--by", save([2, 2, 0, 2], "k.npy")
    found = written("reduce", "mean", save([1, np.nan, 4, 2]), *by, "--skip-nan", "--check")
    assert_same_bits(found, np.array([4, np.nan, 1.5]))


def test_a_variance_with_raw_keys_from_1():
    x = save(1e9 + np.array([4, 7, 0, 13, 16]))
    by = "--by", save_raw(np.uint8([2, 2, 1, 2, 2])), "--keys-dtype", "u8", "--base", 1
    found = written("reduce", "var", x, *by, "--ddof", 1, "--out-dtype", "f32")
    assert_same_bits(found, np.float32([np.nan, 30]))
    assert printed("reduce", "count", x, *by, "--groups", 3).split() == ["1", "4", "0"]


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("groups", [1, 5])
def test_rows(groups, order):
    generator = np.random.default_rng(1)
    x = generator.integers(-99, 99, (40, 3, 2)).astype("int16", order=order)
    keys = generator.permutation(np.arange(40) % groups)
    arguments = save(x), "--by", save(keys, "k.npy"), "--check"

    def each(reduce):
        return np.array([reduce(x[keys == k], 0) for k in range(groups)])

    assert_same_bits(written("reduce", "sum", *arguments), each(np.sum))
    assert_same_bits(
        written("reduce", "minmax", *arguments), np.stack([each(np.min), each(np.max)])
    )


def test_positions_count_in_the_input():
    report = reported("reduce", "argmax", save([7, 9, 9, 8]), "--by", save([2, 0, 0, 2], "k.npy"))
    assert (report["groups"], report["result"], report["value"][::2]) == (3, [1, -1, 3], [9, 8])


def test_no_keys_make_no_groups():
    arguments = save(np.zeros((0, 2))), "--by", save(np.zeros(0, int), "k.npy")
    assert written("reduce", "minmax", *arguments).shape == (2, 0, 2)
    assert written("reduce", "max", *arguments, "--groups", 1).tolist() == [[-np.inf] * 2]


@pytest.mark.parametrize(
    "keys, options, cause",
    [
        ([0, -4, 2], [], "1 key is out of range. The first, at position 1, is -4"),
        ([0, 1, 2], ["--groups", 1], "2 keys are out of range"),
        ([0, 1, 2], ["--base", 1], "there are 2 groups, numbered from 1"),
        ([1, 0, 1], [], "1 sum does not fit in i64. The first is at position 1"),
        ([0, 1, 2**63 - 1], [], "the result for each group"),
        ([0.0, 1, 2], [], "integer type, not f64"),
        ([0, 1], [], "it needs (3,)"),
    ],
)
def test_bad_keys(keys, options, cause):
    by = "--by", save(keys, "k.npy")
    assert cause in error("reduce", "sum", save([2**62] * 3), *by, *options)


def test_bad_usage():
    x, keys = save([1, 2]), save([0, 1], "k.npy")
    for more in (["--axis", 0], ["--offsets", keys], [x]):
        assert "--by" in error("reduce", "sum", x, "--by", keys, *more, status=2)
    for option in (["--groups", 2], ["--base", 0], ["--keys-dtype", "u8"]):
        assert "need --by" in error("reduce", "sum", x, *option, status=2)
    assert "scalar" in error("reduce", "sum", save(1), "--by", keys)
    assert "minmax" in error("reduce", "minmax", save(np.ones([2] * 8)), "--by", keys)
