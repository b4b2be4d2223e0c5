"""Stream order and lifetimes on a GPU, which fake_gpu.py stands in for."""

import contextlib
import ctypes
import gc
import sys
import threading
import time
from types import SimpleNamespace

import fake_gpu
import numpy as np
import pytest
import workloads
from capsules import IS_COPIED, Consumed, Exchange, Producer
from fake_gpu import Pending

import spanwide as sw

MIB = 2**20


@pytest.fixture(scope="module", autouse=True)
def backends():
    fake_gpu.register()


@pytest.fixture
def gpu():
    gc.collect()
    device = sw.Device("cuda")
    device.trim()
    fake_gpu.steps.clear()
    return device


def step_names():
    return [name for name, _, _ in fake_gpu.steps]


def device_waits():
    return step_names().count("device_wait")


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_calls_wait_for_producers_keep_their_inputs_and_release_the_gil(gpu, name):
    results = workloads.run(name, Pending)
    assert {each.device for each in results} == {gpu}
    assert workloads.bits(results) == workloads.reference(name)
    assert fake_gpu.steps and not any(held_gil for _, _, held_gil in fake_gpu.steps)


def test_the_fake_notices_a_missing_wait():
    class Careless(Pending):
        __dlpack__ = Producer.__dlpack__

    assert sw.sum(Careless(np.ones(3))) == 3 * 77


def test_a_call_ends_with_a_wait_for_the_stream_that_the_producer_was_given(gpu):
    producer = Pending(np.ones(3))
    sw.sum(producer)
    (stream,) = producer.streams
    assert [step[:2] for step in fake_gpu.steps[-2:]] == [
        ("reduce", stream),
        ("stream_wait", stream),
    ]
    assert producer.deletions == 1


SMALL_CALLS = {
    "reduce stream_wait": lambda x, y, index: sw.sum(x),
    "reduce download stream_wait": lambda x, y, index: sw.sum(index),
    "gather download stream_wait": lambda x, y, index: sw.take(x, index),
    "scatter download stream_wait": lambda x, y, index: sw.scatter(x, index, y),
    "random stream_wait": lambda x, y, index: sw.Generator(1, device=x.device).random(3),
    "fill stream_wait": lambda x, y, index: sw.zeros(3, device=x.device),
    "reduce download stream_wait fill histogram stream_wait": lambda x, y, index: sw.bincount(
        index
    ),
}


@pytest.mark.parametrize("steps", SMALL_CALLS)
def test_a_small_call_in_a_loop_asks_little_of_the_driver(gpu, steps):
    x, index = sw.asarray([1.0, 2, 3], device=gpu), sw.asarray([2, 0, 1], device=gpu)
    y = x.copy()
    sw.take(x, index)  # Only a call that can have a fault pays for this one's.
    SMALL_CALLS[steps](x, y, index)
    fake_gpu.steps.clear()
    fake_gpu.pool_calls.clear()
    SMALL_CALLS[steps](x, y, index)
    assert step_names() == steps.split() and "alloc" not in fake_gpu.pool_calls


@pytest.mark.parametrize("device", ["cuda", "host"])
def test_a_dead_results_memory_serves_any_type_and_is_cleared(gpu, device):
    sw.Device(device).trim()
    old = sw.full(30, -1, device=device)
    address = old._address
    sw.Device(device).trim()
    del old
    new = sw.zeros((2, 5), "complex128", device=device)
    assert (new._address, new.tolist()) == (address, [[0] * 5] * 2)


def test_an_output_is_written_after_its_producers_work():
    table, out, target = (Pending(np.ones(3), reused=False) for _ in range(3))
    sw.scatter(table, [0], 5.0, "add")
    sw.sum([[1.0, 2]] * 3, axis=1, out=out)
    sw.copyto(target, np.arange(3.0))
    for stream in list(fake_gpu.queued):
        fake_gpu.drain(stream)
    assert [each.array.tolist() for each in (table, out, target)] == [
        [6, 1, 1],
        [3, 3, 3],
        [0, 1, 2],
    ]


@pytest.mark.parametrize(
    "place, name", [((2, 1), "cuda:1"), ((13, 1), "cuda:1"), ((10, 0), "hip:0")]
)
def test_work_runs_where_the_array_is(place, name):
    total = sw.sum(Pending(np.ones(3), place))
    assert (total, str(total.device)) == (3, name)
    lent = Consumed(total.__dlpack__())
    assert (
        tuple(lent.tensor.device)
        == total.__dlpack_device__()
        == (10 if place[0] == 10 else 2, place[1])
    )
    lent.delete()


@pytest.mark.parametrize("dtype", ["int8", "int16", "float32", "complex128"])
def test_cupys_unsigned_form_of_a_negative_stride(dtype):
    array = np.arange(12).astype(dtype).reshape(3, 4)[:, ::-2]
    strides = (ctypes.c_int64 * 2)(*(step % 2**64 // array.itemsize for step in array.strides))
    assert sw.asarray(Producer(array, (2, 0), strides=strides)).tolist() == array.tolist()


def test_lists_and_edges_go_where_the_arrays_are(gpu):
    counts, _ = sw.histogramdd([0.5, 1.5, 1.5], 2, weights=Pending(np.array([1.0, 2, 4])))
    assert (counts.tolist(), counts.device) == ([1, 6], gpu)
    for samples in np.array([0.5, 2]), Pending(np.array([0.5, 2])):
        counts, edges = sw.histogram(samples, Pending(np.array([0, 1, 3]), (2, 1)))
        assert (counts.tolist(), edges.tolist(), edges.device) == ([1, 1], [0, 1, 3], counts.device)


def test_arrays_move_only_when_asked_to(gpu):
    a = sw.asarray(np.arange(6).reshape(2, 3).T, device=gpu)
    for other in (np.array([0]), Pending(np.array([0]), (2, 1))):
        with pytest.raises(ValueError, match="one operand is on cuda:0"):
            sw.take(a, other)
    with pytest.raises(TypeError, match="to_device"):
        np.asarray(a)
    with pytest.raises(BufferError, match="needs a copy"):
        a.__dlpack__(dl_device=(1, 0), copy=False)
    assert a.to_device("hip:1").to_device("host").tolist() == [[0, 3], [1, 4], [2, 5]]
    lent = Consumed(a.__dlpack__(dl_device=(1, 0), max_version=(1, 0)))
    assert (tuple(lent.tensor.device), lent.managed.flags) == ((1, 0), IS_COPIED)
    assert lent.reader("int64", 6)().tolist() == [0, 3, 1, 4, 2, 5]
    lent.delete()


@pytest.mark.parametrize("stream", [None, -1, 1, 2, 0x7F00DEAD0000])
def test_lent_memory_is_not_reused_before_the_consumers_kernels(gpu, stream):
    lent = Consumed(sw.full(4, 7, device=gpu).__dlpack__(stream=stream))
    address, read, seen = lent.tensor.data, lent.reader("int64", 4), []
    fake_gpu.queued["a stream that it never named"].append(lambda: seen.extend(read()))
    fake_gpu.steps.clear()
    lent.delete()
    assert fake_gpu.steps == []  # a deleter may run where the driver must not be called
    sw.zeros(4, device=gpu)
    assert address in fake_gpu.blocks and device_waits() == 0
    gpu.trim()
    assert address not in fake_gpu.blocks and seen == [7] * 4


def test_bad_streams_are_refused(gpu):
    for array, stream in [(sw.zeros(1, device=gpu), -2), (sw.zeros(1), 1)]:
        with pytest.raises(ValueError, match="stream"):
            array.__dlpack__(stream=stream)


def test_one_wait_for_the_device_serves_many_loans(gpu):
    for _ in range(10):
        sw.empty(20 * MIB, "uint8", device=gpu)
    assert device_waits() == 0
    for _ in range(10):
        Consumed(sw.empty(20 * MIB, "uint8", device=gpu).__dlpack__()).delete()
        assert sum(fake_gpu.blocks.values()) < 85 * MIB
    assert device_waits() == 2


def test_lent_memory_is_taken_back_when_memory_is_short(gpu):
    gpu.set_memory_limit(gpu.memory_stats().in_use + 3 * MIB)
    try:
        for _ in range(3):
            Consumed(sw.empty(2 * MIB, "uint8", device=gpu).__dlpack__()).delete()
    finally:
        gpu.set_memory_limit(None)
    assert device_waits() == 2


def taken():
    return sum(fake_gpu.blocks.values())


@pytest.mark.parametrize("is_lent", [False, True])
def test_a_large_dead_result_goes_back_with_no_further_call(gpu, is_lent):
    sw.sum(Pending(np.ones(3)))
    before = taken()
    result = sw.empty(65 * MIB, "uint8", device=gpu)
    lent = Consumed(result.__dlpack__()) if is_lent else None
    del result
    if lent:
        assert taken() > before + 64 * MIB
        lent.delete()
    assert taken() < before + MIB and device_waits() == is_lent


def test_a_thread_of_the_drivers_leaves_that_to_the_main_one(gpu, monkeypatch):
    lent = Consumed(sw.empty(65 * MIB, "uint8", device=gpu).__dlpack__())
    waiters, drain = set(), fake_gpu.drain
    monkeypatch.setattr(fake_gpu, "drain", lambda s: (waiters.add(threading.get_ident()), drain(s)))
    thread = threading.Thread(target=lent.delete)
    thread.start()
    thread.join()
    deadline = time.monotonic() + 30
    while taken() > 64 * MIB and time.monotonic() < deadline:
        time.sleep(0.001)
    assert taken() < 64 * MIB and waiters == {threading.get_ident()}


def test_the_cache_limit_can_be_set(gpu):
    assert gpu.cache_limit == 256 * MIB
    for limit in (0, None, 256 * MIB):
        gpu.set_cache_limit(limit)
        assert gpu.cache_limit == limit


def test_results_on_a_gpu_act_as_numpys(gpu):
    counts = sw.bincount(Pending(np.array([0, 1, 1])))
    assert (counts / sw.sum(counts)).tolist() == [1 / 3, 2 / 3] and np.sqrt(sw.min(counts)) == 1
    assert (list(counts), counts[-1], counts[1:].device) == ([1, 2], 2, gpu)
    counts += 1
    assert (counts.tolist(), counts.device) == ([2, 3], gpu)
    with pytest.raises(TypeError, match="to_device"):
        np.add(counts, 1, out=counts)
    density = sw.histogram(counts, 2, density=True)[0]
    assert (density.tolist(), density.device) == ([1, 1], gpu)


@pytest.fixture
def torch(monkeypatch):
    """As much of PyTorch as tells of its current GPU and of a capture."""
    cuda = SimpleNamespace(current=0, capturing=set(), is_initialized=lambda: True)
    cuda.is_current_stream_capturing = lambda: cuda.current in cuda.capturing

    @contextlib.contextmanager
    def device(place):
        before, cuda.current = cuda.current, place if isinstance(place, int) else place[1]
        try:
            yield
        finally:
            cuda.current = before

    class Tensor(Pending):
        __module__ = "torch"
        is_cuda, requires_grad = True, False
        is_neg = is_conj = staticmethod(lambda: False)

        def __dlpack__(self, **options):
            assert self.device[1] == cuda.current
            return super().__dlpack__(**options)

    cuda.device = device
    cuda.current_stream = lambda: SimpleNamespace(synchronize=lambda: fake_gpu.drain("torch"))
    autograd = SimpleNamespace(graph=SimpleNamespace(increment_version=lambda tensor: None))
    module = SimpleNamespace(cuda=cuda, autograd=autograd, Tensor=Tensor)
    monkeypatch.setitem(sys.modules, "torch", module)
    return sys.modules["torch"]


@pytest.mark.parametrize("use", [sw.sum, sw.Array.tolist, lambda ours: sw.copyto(ours, [9])])
def test_an_array_follows_work_that_was_queued_after_the_exchange(gpu, torch, use):
    borrowed, result = sw.asarray(torch.Tensor(np.zeros(1))), sw.zeros(1, device=gpu)
    for ours, is_shared in (borrowed, True), (result, False), (result, True):
        if ours is result and is_shared:
            Consumed(result.__dlpack__()).delete()
        fake_gpu.queued["torch"] = [lambda: None]
        use(ours)
        assert bool(fake_gpu.queued["torch"]) != is_shared


def test_a_tensor_is_exported_with_its_own_gpu_current(torch):
    total = sw.sum(torch.Tensor(np.ones(3), (2, 1)))
    assert (total, str(total.device), torch.cuda.current) == (3, "cuda:1", 0)


@pytest.mark.parametrize("ordinal", [0, 1])
def test_a_capture_is_refused_before_the_producer_sees_our_stream(torch, ordinal):
    tensor = torch.Tensor(np.ones(3), (2, ordinal))
    torch.cuda.capturing = {ordinal}
    with pytest.raises(RuntimeError, match="graph is being captured"):
        sw.sum(tensor)
    assert tensor.streams == [] and sw.sum([1, 2]) == 3


def test_nothing_that_dies_in_a_capture_waits_for_the_device(gpu, torch):
    lent = Consumed(sw.empty(65 * MIB, "uint8", device=gpu).__dlpack__())
    state = sw.Accumulator.reduction("sum", float, device=gpu)
    torch.cuda.capturing = {0}
    lent.delete()
    del state
    assert device_waits() == 0
    torch.cuda.capturing = set()
    sw.zeros(1, device=gpu)
    assert taken() < 64 * MIB


# ---- DLPack's table of C functions ----


@pytest.fixture(params=[None, 0x5000], ids=["legacy", "side"])
def tensor(request, torch):
    """Makes tensors that have the table, and that a kernel on `cuda.stream` has yet to write."""
    torch.cuda.stream = request.param

    class Tensor(torch.Tensor):
        __module__ = "torch"
        __dlpack_c_exchange_api__ = Exchange.capsule(lambda ordinal: torch.cuda.stream)

        def __init__(self, values, device=(2, 0)):
            super().__init__(values, device, reused=False)
            fake_gpu.queued[torch.cuda.stream].append(lambda: fake_gpu.drain(self.side_stream))

    torch.autograd.graph.increment_version = lambda written: written.streams.append("noted")
    torch.cuda.current_stream = lambda: SimpleNamespace(
        synchronize=lambda: fake_gpu.drain(torch.cuda.stream)
    )
    return Tensor


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_tensors_with_the_table_give_the_references_bits(gpu, tensor, name):
    assert workloads.bits(workloads.run(name, tensor)) == workloads.reference(name)


def test_a_call_on_tensors_runs_on_their_stream(gpu, torch, tensor):
    sw.sum(tensor(np.ones(3)))
    table, index = tensor(np.ones(3)), tensor(np.array([2, 2]))
    ours = sw.asarray([1.0, 2], device=gpu)
    fake_gpu.steps.clear()
    sw.scatter(table, index, ours, "add")
    assert {stream for _, stream, _ in fake_gpu.steps} == {torch.cuda.stream}
    assert step_names() == ["scatter", "download", "stream_wait"]
    assert (table.array.tolist(), table.streams) == ([1, 1, 4], ["none", "noted"])
    assert (table.deletions, index.deletions) == (1, 1)


def test_an_array_on_a_tensor_follows_its_present_stream(gpu, torch, tensor):
    theirs = tensor(np.ones(3))
    ours = sw.asarray(theirs)
    torch.cuda.stream = 0x6000
    fake_gpu.queued[0x6000].append(lambda: theirs.array.fill(2))
    assert sw.sum(ours) == 6


def test_another_producer_is_never_given_pytorchs_stream(gpu, torch, tensor):
    table, index = tensor(np.arange(3.0)), Pending(np.array([2]))
    assert sw.take(table, index).tolist() == [2]
    assert table.streams == index.streams != [torch.cuda.stream]


def test_a_fault_on_pytorchs_stream_belongs_to_its_call(gpu, tensor):
    out = tensor(np.array([7, 8]))
    with pytest.raises(OverflowError):
        sw.sum(tensor(np.array([[1, 2], [2**62, 2**62]])), 1, out=out)
    assert (out.array.tolist(), out.streams) == ([7, 8], ["none"])
    assert sw.take(out, tensor(np.array([1]))).tolist() == [8]


@pytest.mark.parametrize("tensor", [0x5000], indirect=True)
@pytest.mark.parametrize("ordinal", [0, 1])
def test_a_captured_stream_is_given_no_work(torch, tensor, ordinal):
    x = tensor(np.ones(3), (2, ordinal))
    assert sw.sum(x) == 3
    torch.cuda.capturing = {ordinal}
    fake_gpu.steps.clear()
    with pytest.raises(RuntimeError, match="graph is being captured"):
        sw.sum(x)
    assert fake_gpu.steps == []


def test_a_table_of_another_version_is_passed_over(gpu, torch):
    torch.Tensor.__dlpack_c_exchange_api__ = Exchange.capsule(lambda ordinal: 0x5000, major=2)
    x = torch.Tensor(np.ones(3))
    assert sw.sum(x) == 3 and x.streams != ["none"]


@pytest.mark.parametrize("tensor", [None], indirect=True)
def test_endless_streams_take_bounded_memory(torch, tensor):
    """It uses a GPU that no other test does, because that one then wraps no more streams."""
    for torch.cuda.stream in range(0x10000, 0x10000 + 400):
        before = taken()
        assert sw.sum(tensor(np.ones(3), (10, 1))) == 3
    assert taken() == before
