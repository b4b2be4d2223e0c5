"""On a GPU the mode never waits, keeps to PyTorch's stream and memory, and can be captured."""

import time

import pytest
import torch
from workloads import FORWARDS, RESULTS, operands, run, same_bits

import spanwide
import spanwide.torch as st

CYCLES = 1_000_000_000  # This is about half a second.
NEVER_WAITING = [name for name in [*RESULTS, *FORWARDS] if name != "bincount"]


def test_no_call_waits_and_each_follows_the_current_stream(gpu):
    x, t, i = operands(torch.float32, gpu)
    with st.exact(strict=True):
        expected = [run(name, x, t, i) for name in NEVER_WAITING]
        late = torch.zeros_like(x)
        with torch.cuda.stream(stream := torch.cuda.Stream()):
            [run(name, x, t, i) for name in NEVER_WAITING]  # Getting memory from the driver waits.
            torch.cuda.synchronize()
            torch.cuda._sleep(CYCLES)
            late.copy_(x)
            results = []
            for name in NEVER_WAITING:
                results.append(run(name, late, t, i))
                assert not stream.query(), name
    assert all(map(same_bits, results, expected))


@pytest.mark.parametrize("name", NEVER_WAITING)
def test_a_graph_replays_on_new_data(name, gpu):
    x, t, i = operands(torch.float32, gpu)
    graph = torch.cuda.CUDAGraph()
    with st.exact(strict=True):
        run(name, x, t, i)
        with torch.cuda.graph(graph, stream=torch.cuda.Stream()):
            result = run(name, x, t, i)
        for _ in range(2):
            x.mul_(1.1), i.copy_(i.roll(1))
            graph.replay()
            assert same_bits(result, run(name, x, t, i))


def test_a_whole_block_may_be_captured(gpu):
    x, t, i = operands(torch.float32, gpu)
    counter, graph = i.new_zeros(()), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph), st.exact():
        result = t.index_add(0, i, x)
        drawn = st.rand(4, generator=spanwide.Generator(1), counter=counter, device=gpu)
    graph.replay(), graph.replay()
    assert same_bits(result, st.index_add(t, 0, i, x))
    assert same_bits(drawn, st.rand(4, generator=spanwide.Generator(1), offset=4))


@pytest.mark.parametrize("is_replayed", [False, True])
def test_a_later_call_raises_a_bad_index_once(is_replayed, gpu):
    x, t, i = operands(torch.float32, gpu)
    i[5] = 99
    with st.exact():
        if is_replayed:
            with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
                t.index_add(0, i, x)
            graph.replay()
        else:
            t.index_add(0, i, x)
        deadline = time.monotonic() + 30
        with pytest.raises(IndexError, match="earlier call.*position 5"):
            while time.monotonic() < deadline:
                x.sum()
        assert same_bits(x.sum(), st.sum(x.cpu()))


def test_scratch_is_pytorchs_and_may_be_short(gpu):
    x, index = torch.randn(1 << 22, device=gpu), torch.randint(1 << 20, (1 << 22,), device=gpu)
    first, second = torch.zeros(2, 1 << 20, device=gpu)
    with st.exact():
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        first.index_add_(0, index, x)
        scratch = torch.cuda.max_memory_allocated() - before
        assert scratch > 1 << 24 and torch.cuda.memory_allocated() == before
        torch.cuda.empty_cache()
        room = torch.cuda.memory_reserved() + scratch // 2
        torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
        try:
            second.index_add_(0, index, x)
        finally:
            torch.cuda.set_per_process_memory_fraction(1.0)
    assert same_bits(first, second)


def test_past_32_bits(gpu):
    ones = torch.ones((), dtype=torch.bfloat16, device=gpu).expand(2**32 + 2**25)
    table = torch.zeros(2**32 + 9, dtype=torch.uint8, device=gpu)
    with st.exact(strict=True):
        assert ones.sum(dtype=torch.float64) == len(ones)
        table.index_put_((torch.tensor([-1, -1], device=gpu),), table.new_ones(()), True)
    assert table[-1] == 2 and table.count_nonzero() == 1
