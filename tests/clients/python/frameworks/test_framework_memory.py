"""Scratch and dead results go back to the driver."""

import gc
import time
import weakref

import numpy as np
import pytest
from adapters import KINDS, load

import spanwide as sw

GIB = 2**30


def free_bytes():
    """As the driver sees it. This makes no call of ours, which might free something."""
    return load("torch").torch.cuda.mem_get_info()[0]


def test_scratch_goes_back_to_the_driver():
    torch = load("torch").torch
    table, values = torch.zeros(2**26, device="cuda"), torch.ones(2**29, device="cuda")
    index = torch.randint(2**26, (2**29,), device="cuda")
    sw.scatter(table, index[:9], values[:9], "add")
    before = free_bytes()
    sw.scatter(table, index, values, "add")
    assert before - free_bytes() < GIB / 2
    assert sw.sum(table, dtype="float64").item() == 2**29 + 9


@pytest.mark.parametrize("consumer", [None, *KINDS])
def test_a_dead_result_goes_back_with_no_further_call(consumer):
    take_over = load(consumer).from_dlpack if consumer else lambda ours: ours
    take_over(sw.zeros(8, "float32", device=load("torch").ours))
    before = free_bytes()
    result = take_over(sw.zeros(GIB, "float32", device="cuda"))
    assert before - free_bytes() > 3 * GIB
    del result
    gc.collect()  # JAX may put off its deletions until a collection, or make them on a thread.
    deadline = time.monotonic() + (10 if consumer == "jax" else 0)
    while before - free_bytes() >= GIB / 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert before - free_bytes() < GIB / 2


def test_a_larger_cache_keeps_the_memory():
    device = load("torch").ours
    default, before = device.cache_limit, free_bytes()
    device.set_cache_limit(None)
    try:
        sw.zeros(2 * GIB, "uint8", device=device)
        assert before - free_bytes() > GIB
    finally:
        device.set_cache_limit(default)
    sw.zeros(1, device=device)
    assert before - free_bytes() < GIB / 2


def test_tensors_that_are_fed_back_build_no_chain(pytorch):
    x, first = pytorch.put(np.ones((3, 2))), pytorch.put(np.zeros(2))
    out, links = pytorch.from_dlpack(sw.asarray(first)), []
    for _ in range(100):
        out = pytorch.from_dlpack(sw.sum(x, axis=0, out=out))
        links.append(weakref.ref(out))
    assert first.tolist() == [3, 3] and sum(link() is not None for link in links) == 1
