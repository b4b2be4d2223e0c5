"""With the real PyTorch, CuPy and JAX: on an NVIDIA GPU, and on the CPU for those that have one.

What is missing is skipped, unless SPANWIDE_REQUIRE_GPU=1.
"""

import contextlib
import functools
import gc
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import workloads
from example_runs import calibrate, gradient_rows, run_example
from frameworks import Absent, CuPy, Jax, Torch
from strategies import REALS, assert_same

import spanwide as sw

KINDS = {"torch": Torch, "cupy": CuPy, "jax": Jax}


@functools.cache
def load(name):
    kind, _, place = name.partition("-")
    try:
        framework = KINDS[kind](on_gpu=not place)
    except (ImportError, Absent) as error:
        lacking = pytest.fail if os.environ.get("SPANWIDE_REQUIRE_GPU") == "1" else pytest.skip
        lacking(f"{name}: {error}")
    framework.ours = sw.Device("host" if place else "cuda")
    return framework


@pytest.fixture(params=[*KINDS, "torch-cpu", "jax-cpu"])
def anywhere(request):
    return load(request.param)


@pytest.fixture(params=KINDS)
def on_gpu(request):
    return load(request.param)


# ---- Exchange ----


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_results_have_the_references_bits_and_go_back(anywhere, name):
    results = workloads.run(name, anywhere.put)
    assert {each.device for each in results} == {anywhere.ours}
    returned = [anywhere.get(anywhere.from_dlpack(each)) for each in results]
    assert [
        (str(each.dtype), each.shape, each.tobytes()) for each in returned
    ] == workloads.reference(name)


@pytest.mark.parametrize("dtype", [*REALS, "bool", "complex64", "complex128", "bfloat16"])
def test_each_type_goes_out_and_back_without_a_copy(anywhere, dtype):
    ours = sw.asarray([[1, 0, 1], [0, 0, 1]], dtype, device=anywhere.ours, copy=True)
    theirs = anywhere.from_dlpack(ours)
    back = sw.asarray(theirs)
    assert str(theirs.dtype).removeprefix("torch.") == back.dtype == dtype
    assert ours._address == anywhere.address(theirs) == back._address
    assert back.tolist() == ours.tolist()


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2)], ids=str)
def test_scalars_and_empty_arrays(anywhere, shape):
    array = np.full(shape, 3, "int32")
    assert sw.sum(anywhere.put(array)) == array.sum()
    assert_same(
        anywhere.get(anywhere.from_dlpack(sw.asarray(array, device=anywhere.ours, copy=True))),
        array,
    )


def test_views_are_read_in_place(anywhere):
    array = np.arange(60, dtype="int32").reshape(6, 10)
    steps = slice(None, None, 3 if isinstance(anywhere, Torch) else -3)
    assert_same(
        sw.sum(anywhere.put(array).T[steps, 1:], 1).to_device("host"), array.T[steps, 1:].sum(1)
    )


def test_faults_belong_to_their_call(anywhere):
    table = anywhere.put(np.full(4, 2**62))
    with pytest.raises(IndexError, match="position 1"):
        sw.take(table, anywhere.put(np.array([0, 4])))
    with pytest.raises(OverflowError):
        sw.sum(table)
    with pytest.raises(MemoryError):
        sw.empty(2**50, device=anywhere.ours)
    assert sw.max(table) == 2**62


def test_pinned_tensors_run_on_the_host():
    total = sw.sum(load("torch").torch.arange(5).pin_memory())
    assert (total, total.device) == (10, sw.Device("host"))


def test_managed_memory_runs_on_its_gpu():
    cupy = load("cupy").cupy
    array = cupy.ndarray(5, "int32", cupy.cuda.malloc_managed(20))
    array.fill(2)
    total = sw.sum(array)
    assert (total, total.device) == (10, sw.Device("cuda"))


def test_numpy_can_ask_for_a_copy():
    ours = sw.asarray(load("torch").put(np.arange(4)))
    assert np.from_dlpack(ours, device="cpu").tolist() == [0, 1, 2, 3]


# ---- Stream order ----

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


# ---- The examples ----


def test_the_embedding_gradient_repeats_and_pytorchs_does_not():
    load("torch")
    output = run_example("embedding_gradient.py", "--device", "cuda")
    print(output)
    rows = gradient_rows(output)
    assert rows["spanwide"][:3] == (1, 1, 0)  # the last compares it with cpu_ref
    assert rows["spanwide in autograd"] == rows["spanwide"]
    assert rows["PyTorch index_add_"][0] > 1


def test_calibration_gives_the_hosts_scales(tmp_path):
    torch = load("torch").torch
    import safetensors.torch

    weights = torch.from_numpy(np.random.default_rng(0).laplace(size=(1000, 700)))
    model = {str(dtype): weights.to(dtype) for dtype in (torch.bfloat16, torch.float32)}
    safetensors.torch.save_file(model, tmp_path / "a.safetensors")
    on_gpu, on_host = (
        calibrate(tmp_path / "a.safetensors", each, tmp_path) for each in ("cuda", "host")
    )
    assert on_gpu == on_host and len(on_gpu[0]) == 2
