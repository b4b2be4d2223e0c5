"""A call that raises has changed nothing."""

import numpy as np
import pytest

import spanwide as sw

TOO_LARGE = [[1, 2], [2**62, 2**62]]
WITH_OUT = {
    "sum": (OverflowError, lambda out: sw.sum(TOO_LARGE, 1, out=out)),
    "nansum": (OverflowError, lambda out: sw.nansum(TOO_LARGE, 1, out=out)),
    "nanargmin": (ValueError, lambda out: sw.nanargmin([[1], [np.nan]], 1, out=out)),
    "offsets": (ValueError, lambda out: sw.reduce_segments("max", [1, 2], [0, 1, 3], out=out)),
    "segment": (
        OverflowError,
        lambda out: sw.reduce_segments("sum", sum(TOO_LARGE, []), [0, 2, 4], out=out),
    ),
    "take": (IndexError, lambda out: sw.take([1, 2], [0, 2], out=out)),
    "scatter": (IndexError, lambda out: sw.scatter(out, [0, 2], 1, "add")),
    "unique": (IndexError, lambda out: sw.scatter(out, [0, 2], 1, unique=True)),
    "take_along": (IndexError, lambda out: sw.take_along_axis([1, 2], [0, -1], out=out)),
    "scatter_along": (
        IndexError,
        lambda out: sw.scatter_along_axis(out, [0, -3], 1, from_end=True),
    ),
    "copyto": (OverflowError, lambda out: sw.copyto(out, [1, 2**63])),
    "integers": (ValueError, lambda out: sw.Generator(1).integers(5, 2, out=out)),
}


@pytest.mark.parametrize("device", ["host", "cpu_ref"])
@pytest.mark.parametrize("name", WITH_OUT)
def test_an_output_is_as_it_was(name, device):
    kind, call = WITH_OUT[name]
    memory = np.arange(10, 14)
    with pytest.raises(kind):
        call(sw.asarray(memory[::2], device=device))
    assert memory.tolist() == [10, 11, 12, 13]


@pytest.mark.parametrize(
    "kind, bins, weight",
    [(OverflowError, sw.Bins(2, 0, 2), 2**62), (ValueError, sw.Edges([0, 2, 1]), 1)],
)
def test_counts_that_are_added_to_are_as_they_were(kind, bins, weight):
    total = sw.bin_counts([0, 1, 5], sw.Bins(2, 0, 2), [3, 2**62, 1])
    with pytest.raises(kind):
        sw.bin_counts([0, 1, 5], bins, [1, weight, 1], add_to=total)
    assert (total.counts.tolist(), total.outside.tolist()) == ([3, 2**62], [0, 1, 0])


def test_a_refused_draw_takes_no_sequence():
    generator = sw.Generator(1)
    for refused in (
        lambda: generator.integers(300, dtype="uint8"),
        lambda: generator.random(out=np.zeros(2)[::-1]),
        lambda: generator.random(2, offset=2**64 - 1),
    ):
        with pytest.raises(ValueError):
            refused()
    assert generator.bits(4).tolist() == sw.Generator(1).bits(4).tolist()


def test_an_accumulator_is_as_it_was():
    state = sw.Accumulator.histogram(sw.Bins(2, 0, 2), int, (4,), weights_dtype=int)
    state.update([0, 0], weights=[2**62, 2**62])
    before = state.tobytes()
    for kind, call in [
        (ValueError, lambda: state.update([0, 1], weights=[1])),
        (ValueError, lambda: state.update([0, 1], weights=[1, 1], origin=3)),
        (TypeError, lambda: state.update([0, 1], weights=np.ones(2))),
        (ValueError, lambda: state.merge(sw.Accumulator.reduction("sum", int))),
        (OverflowError, state.result),
    ]:
        with pytest.raises(kind):
            call()
        assert state.tobytes() == before
