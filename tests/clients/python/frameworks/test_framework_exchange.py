"""The frameworks' arrays come in, and results go back, with the same bits and no copy."""


import numpy as np
import pytest
import workloads
from adapters import Torch, load
from strategies import REALS, assert_same

import spanwide as sw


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


def test_any_byte_but_0_is_true(anywhere):
    ours = sw.frombuffer(bytearray([0, 2, 255, 1]), "bool").to_device(anywhere.ours).copy()
    flags = anywhere.from_dlpack(ours)
    assert (sw.sum(flags).item(), sw.argmax(flags).item()) == (3, 1)
    assert sw.bincount(flags).tolist() == [1, 3]


def test_results_mix_with_the_frameworks_arrays(anywhere):
    x = anywhere.put(np.float32([[1, 3], [1, 3]]))
    total, columns = sw.sum(x), sw.sum(x, axis=0)
    assert (total / 2, total > 0, round(total, 2), list(columns)) == (4, True, 8, [2, 6])
    for found, expected in [
        (x / total, [0.125, 0.375]),
        (total - x, [7, 5]),
        (x - columns, [-1, -3]),
        (columns * x, [2, 18]),
    ]:
        assert type(found) is type(x)
        assert_same(anywhere.get(found), np.float32([expected] * 2))


def test_density_and_skipped_nans(anywhere):
    a, weights = anywhere.put(np.float32([[0, 0, np.nan, 2], [1, np.nan, 4, 3]]))
    density = sw.histogram(a, 2, weights=weights, density=True, skip_nan=True)[0]
    assert (density.tolist(), density.device) == ([0.25, 0.75], anywhere.ours)


@pytest.mark.parametrize("name", ["torch", "cupy", "torch-cpu"])
def test_a_call_that_raises_leaves_its_output(name):
    framework = load(name)
    out = framework.put(np.array([7, 8]))
    with pytest.raises(OverflowError):
        sw.sum([[1, 2], [2**62, 2**62]], 1, out=out)
    with pytest.raises(ValueError, match="offsets"):
        sw.reduce_segments("sum", [1, 2], [0, 1, 3], out=out)
    assert framework.get(out).tolist() == [7, 8]
