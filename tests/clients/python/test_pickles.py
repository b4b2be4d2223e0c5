"""What a release has pickled still opens whole. That release's own build wrote each file."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from strategies import REALS

import spanwide as sw


@pytest.fixture
def stored():
    return pickle.loads((Path(__file__).parent / "pickles/0.1.0.pickle").read_bytes())


def test_arrays(stored):
    assert set(stored["arrays"]) == {*REALS, "bool", "bfloat16", "complex64", "complex128"}
    for dtype, array in stored["arrays"].items():
        assert (array.dtype, array.tolist()) == (dtype, [[1, 0, 1], [0, 0, 1]])
    assert (stored["scalar"].shape, stored["scalar"].item()) == ((), 1.5)
    assert (stored["empty"].shape, stored["empty"].device) == ((2, 0), sw.Device("cpu_ref"))


def test_counts_bins_and_generators(stored):
    counts, outside = sw.bin_counts([0], sw.Bins(2, 0, 2), add_to=stored["counts"])
    assert (counts.tolist(), outside.tolist()) == ([2, 2], [0, 1, 0])
    assert stored["bins"] == sw.Bins(2, 0, 2.5, closed=True)
    assert sw.bin_counts([0, 3, 4], stored["edges"]).counts.tolist() == [1, 2]
    assert stored["device"] is sw.Device("cpu_ref")
    assert stored["generator"].bits(4).tolist() == sw.Generator(7, sequence=1).bits(4).tolist()


def test_accumulators_go_on(stored):
    stored["sum"].update([-1e30, np.nan])
    assert stored["sum"].result().item() == 1
    stored["segments"].update([5], origin=3)
    assert stored["segments"].result().tolist() == [1, 1]
    counts, outside = stored["histogram"].result()
    assert (counts.tolist(), outside.tolist()) == ([1, 2], [0, 1, 0])


def test_boolean_accumulators_go_on(stored):
    total, greatest, histogram = (stored[f"boolean {op}"] for op in ("sum", "max", "histogram"))
    assert (total.result().item(), histogram.result().counts.tolist()) == (3, [0, 3])
    flags = np.uint8([255, 0, 2]).view(bool)
    total.update(flags)
    greatest.update(flags)
    histogram.update(flags, weights=flags)
    assert (total.result().item(), greatest.result().item()) == (5, 1)
    assert histogram.result().counts.tolist() == [0, 5]


def test_the_accumulators_that_came_with_0_2_go_on():
    stored = pickle.loads((Path(__file__).parent / "pickles/0.2.0.pickle").read_bytes())
    stored["dot"].update([-1e200], [1e200])
    stored["var"].update(1e9 + np.array([13, 16]))
    stored["count"].update(np.float32([np.nan, 5]))
    stored["boolean sum"].update([True])
    assert stored.pop("var").result(ddof=1).item() == 30
    assert [each.result().tolist() for each in stored.values()] == [3, 3, 3]
