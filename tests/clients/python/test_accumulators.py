import multiprocessing
import pickle
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import FLOATS, arrays
from workloads import bits

import spanwide as sw

OPS = [
    "sum",
    "mean",
    "sumsq",
    "norm",
    "var",
    "std",
    "count",
    "min",
    "max",
    "minmax",
    "argmin",
    "argmax",
]


def as_tuple(result):
    return result if isinstance(result, tuple) else (result,)


@given(
    arrays([*FLOATS, "int32"], (5, 3)),
    st.sampled_from(OPS),
    st.sampled_from([None, 0, 1]),
    st.integers(0, 5),
)
def test_chunks_on_two_backends_give_the_single_calls_bits(a, op, axis, cut):
    first, second = (
        sw.Accumulator.reduction(op, a.dtype, a.shape, axis, device=device)
        for device in ("host", "cpu_ref")
    )
    first.update(a[cut:], origin=(cut, 0))
    second.update(a[:cut], origin=(0, 0))
    first.merge(second)
    restored = pickle.loads(pickle.dumps(first))
    assert bits(as_tuple(restored.result())) == bits(as_tuple(getattr(sw, op)(a, axis)))


def test_a_running_sum_needs_no_shape_or_origin():
    total, other = (sw.Accumulator.reduction("sum", "float32", skip_nan=True) for _ in range(2))
    total.update(np.float32([[1e30, 1], [np.nan, 2**24]]))
    other.update([-1e30])
    total.merge(other)
    assert (total.result(), total.result("float64")) == (2**24, 2**24 + 1)
    total.reset()
    assert total.result() == 0


def test_segments_span_chunks():
    sums = sw.Accumulator.reduction("sum", "int64", offsets=[0, 3, 5])
    sums.update([4, 8, 16], origin=2)
    sums.update([1, 2], origin=0)
    assert sums.result().tolist() == [7, 24]


@pytest.mark.parametrize("weighted", [False, True])
def test_histograms_give_the_single_calls_bits(weighted):
    x, y, w = np.random.default_rng(0).standard_normal((3, 40, 2))
    bins = [sw.Bins(5, -1, 1), sw.Edges([-1, 0, 2])]
    state = sw.Accumulator.histogram(
        bins, float, (None, 2), 0, weights_dtype=float if weighted else None
    )
    for part in (slice(0, 7), slice(7, 40)):
        state.update(x[part], y[part], weights=w[part] if weighted else None)
    assert bits(state.result()) == bits(
        sw.joint_counts([x, y], bins, w if weighted else None, axis=0)
    )


def test_misuse_is_refused():
    position, columns = sw.Accumulator.reduction("argmax", float), sw.Accumulator.reduction(
        "sum", int, (None, 2), 0
    )
    with pytest.raises(TypeError, match="needs an origin"):
        position.update([1.0])
    with pytest.raises(TypeError, match="needs an origin"):
        columns.update([[1]])
    with pytest.raises(TypeError, match="2 chunks"):
        position.update([1.0], [1.0], origin=0)
    with pytest.raises(ValueError, match="argmax"):
        columns.merge(position)
    with pytest.raises(ValueError, match="itself"):
        columns.merge(columns)
    with pytest.raises(ValueError):
        sw.Accumulator.frombytes(columns.tobytes()[:-8])
    columns.update([[2**62, 0]] * 2)
    with pytest.raises(OverflowError):
        columns.result()


def test_its_memory_goes_with_it():
    before = sw.Device("host").memory_stats().in_use
    state = sw.Accumulator.histogram(sw.Bins(10**5, 0, 1), "float32")
    assert sw.Device("host").memory_stats().in_use >= before + 8 * 10**5
    del state
    assert sw.Device("host").memory_stats().in_use <= before


def test_lists_take_each_variables_type():
    state = sw.Accumulator.histogram([sw.Bins(2, 0, 4)] * 2, ["f4", "i2"], weights_dtype="f2")
    state = pickle.loads(pickle.dumps(state))
    state.update([], [], weights=[])
    state.update([1, 3], [3, 3], weights=[2, 5])
    assert state.result().counts.tolist() == [[0, 2], [0, 5]]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_refuses_one_that_was_in_use_at_the_fork():
    busy, idle = (sw.Accumulator.reduction("sum", "uint8") for _ in range(2))
    has_begun, may_end = threading.Event(), threading.Event()

    class Slow:
        def __dlpack_device__(self):
            return 1, 0

        def __dlpack__(self, **_):
            has_begun.set()
            may_end.wait()
            return np.uint8([7]).__dlpack__()

    def in_child():
        with pytest.raises(RuntimeError, match="forked"):
            busy.result()
        assert idle.result() == 0

    thread = threading.Thread(target=busy.update, args=[Slow()])
    thread.start()
    has_begun.wait()
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    may_end.set()
    thread.join()
    assert (child.exitcode, busy.result()) == (0, 7)


@pytest.mark.parametrize("op", ["sum", "mean", "norm"])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int16"])
@pytest.mark.parametrize(
    ("whole", "axes"), [((None, 7), (0,)), ((3, 400, 2), (1,)), ((2, None, 3), (1, 2))]
)
def test_thin_chunks_count_wherever_the_state_is_read(op, dtype, whole, axes):
    random = np.random.default_rng(1)
    a = random.normal(0, 1000, [length or 400 for length in whole]).astype(dtype)
    total, at_once, other = (sw.Accumulator.reduction(op, dtype, whole, axes) for _ in range(3))
    total.update(np.take(a, [0], axes[0]))
    total.reset()
    cuts = [*range(1, 250), 252, 252, 390, *range(391, 400)]
    for number, piece in enumerate(np.split(a, cuts, axes[0])):
        reused = piece.copy()
        (other if number % 50 == 7 else total).update(reused)
        reused[...] = 0
        if number == 200:
            total = pickle.loads(pickle.dumps(total))
    total.merge(other)
    at_once.update(a)
    assert bits(total.result()) == bits(getattr(sw, op)(a, axes))
    assert total.tobytes() == at_once.tobytes()


@pytest.mark.parametrize("spare", [2**20, 10_000 * 584 + 50_000])
def test_thin_chunks_leave_a_limited_device_its_scratch(spare):
    device = sw.Device("cpu")
    total = sw.Accumulator.reduction("sum", "float64", (None, 10_000), 0, device=device)
    device.set_memory_limit(device.memory_stats().in_use + spare)
    try:
        for _ in range(100):
            total.update(np.ones((1, 10_000)))
        assert total.result().tolist() == [100] * 10_000
    finally:
        device.set_memory_limit(None)


@pytest.mark.parametrize("read", [sw.Accumulator.tobytes, sw.Accumulator.reset])
def test_the_copies_of_thin_chunks_are_given_back(read):
    total = sw.Accumulator.reduction("sum", "float64", (None, 10_000), 0)
    total.update(np.ones((1, 10_000)))
    with_copies = total.device.memory_stats().in_use
    read(total)
    assert total.device.memory_stats().in_use < with_copies - 5 * 10**6
