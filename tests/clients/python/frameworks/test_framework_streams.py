"""Calls keep the order of the frameworks' streams, and leave their captures whole."""

import contextlib
import functools
import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from adapters import WRITES, load

import spanwide as sw

VALUES = np.arange(1, 2**20, dtype="int32")
TOTAL = int(VALUES.sum(dtype="int64"))


def warmed(framework):
    """Loading a kernel can wait for the whole device, which would hide a missing wait."""
    source = framework.put(VALUES)
    sw.sum(framework.late_copy(source)).item()
    framework.wait()
    return source


@pytest.mark.parametrize("on_side", [False, True])
def test_a_call_waits_for_the_producer(on_gpu, on_side):
    source = warmed(on_gpu)
    with on_gpu.side_stream() if on_side else contextlib.nullcontext():
        late = on_gpu.late_copy(source)
        was_pending = on_gpu.is_pending(late)
        assert sw.sum(late) == TOTAL
    assert was_pending


@pytest.mark.parametrize("is_lent", [False, True])
@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_an_array_follows_work_that_was_queued_after_the_exchange(name, is_lent):
    framework = load(name)
    source = warmed(framework)
    with framework.side_stream():
        theirs = source * 0
        ours = sw.asarray(theirs, copy=is_lent)
        theirs = framework.from_dlpack(ours) if is_lent else theirs
        theirs[...] = framework.late_copy(source)
        assert sw.sum(ours).item() == TOTAL


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_that_would_fail_without_the_wait(name):
    class Unordered:
        def __init__(self, array):
            self.__dlpack_device__ = array.__dlpack_device__
            self.__dlpack__ = lambda stream, max_version: array.__dlpack__(stream=-1)

    framework = load(name)
    source, totals = warmed(framework), []
    for _ in range(3):  # two streams may share one of the GPU's queues
        with framework.side_stream():
            totals.append(int(sw.sum(Unordered(framework.late_copy(source)))))
            framework.wait()
    assert 0 in totals


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_a_scatter_comes_between_the_side_streams_kernels(name):
    framework = load(name)
    source = warmed(framework)
    index, values = framework.put(np.array([0, 0])), framework.put(np.int32([10, 20]))
    sw.scatter(framework.put(VALUES), index, values, "add")
    with framework.side_stream():
        table = framework.late_copy(source)
        sw.scatter(table, index, values, "add")
        assert framework.get(table[:2] * 2).tolist() == [62, 4]


def test_a_temporary_input_is_read_before_its_memory_is_reused(on_gpu):
    source = on_gpu.put(np.ones(2**26, "int32"))
    with on_gpu.side_stream():
        totals = []
        for step in range(1, 9):
            totals.append(sw.sum(source * step))
            source * -1  # takes the temporary's place
        on_gpu.wait()
    assert totals == [step * 2**26 for step in range(1, 9)]


@pytest.mark.parametrize("count", [2**10, 2**25], ids=["kept back", "past the wait"])
def test_a_result_is_not_reused_while_a_consumer_reads_it(on_gpu, count):
    device = on_gpu.ours
    for value in (5, 7):  # the first round loads the kernels
        with on_gpu.side_stream():
            theirs = on_gpu.from_dlpack(sw.full(count, value, "int32", device=device))
            copy = on_gpu.late_copy(theirs)
            del theirs
            for _ in range(3):
                sw.full(count, -1, "int32", device=device)
            assert (on_gpu.get(copy) == value).all()


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_memory_comes_back_after_the_consumers_stream_has_gone(name):
    framework = load(name)
    with framework.side_stream():
        theirs = framework.from_dlpack(sw.zeros(2**20, "uint8", device=framework.ours))
    gc.collect()
    held = framework.ours.memory_stats().in_use
    del theirs
    assert framework.ours.memory_stats().in_use <= held - 2**20


def test_threads_each_get_a_stream():
    framework = load("torch")
    arrays = [framework.put(VALUES * sign) for sign in (1, -1)] * 50
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda array: int(sw.sum(array)), arrays)) == [TOTAL, -TOTAL] * 50


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_a_call_in_a_capture_is_refused_and_the_graph_still_works(name):
    framework = load(name)
    x = framework.put(np.zeros(2))
    x += 1  # This loads the kernel.
    ours, state = sw.sum(x), sw.Accumulator.reduction("sum", float, device=framework.ours)
    calls = [
        *(functools.partial(write, x) for write in WRITES.values()),
        lambda: sw.sum(x),
        lambda: sw.zeros(3, device="cuda"),
        lambda: state.update(x),
        ours.item,
        framework.ours.trim,
    ]
    with framework.capture() as replay:
        x += 1
        for call in calls:
            with pytest.raises(RuntimeError, match="graph is being captured"):
                call()
        assert sw.sum([1, 2]).item() == 3
        x += 1
    replay()
    replay()
    framework.wait()
    assert sw.sum(x).item() == 10


@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_results_and_accumulators_may_die_in_a_capture(name):
    framework = load(name)
    x = framework.put(np.zeros(2))
    x += 1
    gc.collect()
    before = framework.ours.memory_stats().in_use
    doomed = [
        framework.from_dlpack(sw.zeros(2**27, "uint8", device=framework.ours)),
        sw.zeros(2**27, "uint8", device=framework.ours),
        sw.Accumulator.histogram(sw.Bins(2**26, 0, 1), float, device=framework.ours),
    ]
    with framework.capture() as replay:
        doomed.clear()
        x += 1
    replay()
    framework.wait()
    assert sw.sum(x).item() == 4
    assert framework.ours.memory_stats().in_use <= before
