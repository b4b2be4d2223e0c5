"""Turning the mode on and off, its report, and tensors as users have them."""

import subprocess
import sys
import threading

import pytest
import torch
from workloads import operands, same_bits

import spanwide.torch as st

HARD = torch.tensor([1e30, 1, -1e30])


def is_exact():
    return HARD.sum().item() == 1


def test_pytorch_is_imported_only_on_request_and_nothing_is_printed():
    code = """if True:
        import sys, spanwide
        assert "torch" not in sys.modules
        import spanwide.torch, torch
        spanwide.torch.enable()
        assert torch.tensor([1e30, 1, -1e30]).sum() == 1
        assert "torch._dynamo" not in sys.modules"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_blocks_nest_and_put_back_what_was():
    assert not is_exact() and not st.is_enabled()
    with st.exact(strict=True):
        with st.exact(strict=False):
            HARD.norm(3)
        with pytest.raises(st.NotExact), st.exact():
            HARD.norm(3)
        assert is_exact()
        with pytest.raises(st.NotExact):
            HARD.norm(3)
    assert not is_exact()
    with st.exact():
        HARD.norm(3)
    st.enable()
    st.enable()
    with pytest.raises(KeyError), st.exact():
        raise KeyError
    assert is_exact() and st.is_enabled()
    st.disable()
    st.disable()
    assert not is_exact()
    assert st.exact()(is_exact)()


def test_blocks_may_end_in_any_order():
    first, second = st.exact(), st.exact()
    first.__enter__(), second.__enter__()
    first.__exit__(None, None, None)
    assert is_exact()
    second.__exit__(None, None, None)
    assert not is_exact()


def test_threads_have_it_too(device):
    x, t, i = operands(torch.float32, device)
    results = []
    with st.exact():
        threads = [
            threading.Thread(target=lambda: results.extend(t.index_add(0, i, x) for _ in range(20)))
            for _ in range(4)
        ]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert len(results) == 80 and all(same_bits(r, st.index_add(t, 0, i, x)) for r in results)


class Totals(torch.utils.data.Dataset):
    def __getitem__(self, index):
        return HARD.repeat(100_000).sum()


def test_forked_workers_have_it_too():
    with st.exact():
        assert Totals()[0] == 100_000
        loader = torch.utils.data.DataLoader(Totals(), sampler=range(3), num_workers=1)
        assert [each.item() for each in loader] == [100_000] * 3


PASSED_ON = {
    "the reduction prod": lambda x, i: x.scatter_reduce(0, i, x, "prod"),
    "a norm other": lambda x, i: x.norm(3),
    "Sparse": lambda x, i: x.to_sparse().sum(0).to_dense(),
    "SparseC": lambda x, i: torch.bmm(x.view(1, 1, 3).to_sparse(), x.view(1, 3, 1)),
    "ndim": lambda x, i: x.view([1] * 9 + [3]).sum(-1),
    "DLPack's type": lambda x, i: (y := x.to(torch.float8_e5m2)).index_put((i[:1],), y[:1]).float(),
}


@pytest.mark.parametrize("reason", PASSED_ON)
def test_what_is_passed_on_is_counted_or_refused(reason, device):
    operands = torch.tensor([1.0, 2, 3], device=device), torch.tensor([2, 0, 2], device=device)
    expected = PASSED_ON[reason](*operands)
    with st.exact():
        assert same_bits(PASSED_ON[reason](*operands), expected)
    found = st.report(reset=True)
    assert [(reason in why, n) for (_, why), n in found.passed_on.items()] == [(True, 1)]
    assert reason in str(found) and st.report() == ({}, {}, {})
    with pytest.raises(st.NotExact, match=reason), st.exact(strict=True):
        PASSED_ON[reason](*operands)


def test_the_report_tells_replaced_from_already_exact():
    with st.exact(strict=True):
        HARD.sum(), HARD.sum(0), HARD.mean()
        assert torch.tensor([2**62] * 2).sum() == -(2**63)
    assert st.report() == ({"mean.dim": 1, "sum.dim_IntList": 2}, {"sum.dim_IntList": 1}, {})


@pytest.mark.parametrize("bad", [3, -4, 2**40])
def test_a_bad_index_is_skipped_and_raised(bad, device):
    index = torch.tensor([0, bad], device=device)
    changes = [
        lambda table: table.index_add_(0, index, torch.ones(2, 2, device=device)),
        lambda table: table.scatter_(0, index.view(2, 1).expand(2, 2), 1.0),
        lambda table: table.index_put_((index,), table.new_ones(())),
        lambda table: table.T.index_put_((index.new_tensor([[0], [1]]), index), table.new_ones(())),
    ]
    for change in changes:
        memory = torch.zeros(9, 2, device=device)
        said = f"index {bad} is out of bounds for size 3" if device == "cpu" else "out of range"
        with pytest.raises(IndexError, match=said), st.exact(strict=True):
            change(memory[3:6])
        assert not memory[:3].any() and not memory[4:].any()
        st.check()


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_the_cpu_names_a_bad_index(dtype):
    table, labels = torch.ones(5, 3), torch.tensor([[0, 1], [-100, 2]], dtype=dtype).T
    with st.exact(strict=True):
        with pytest.raises(IndexError, match="index -100 is out of bounds for size 3"):
            table.gather(1, labels)
        with pytest.raises(IndexError, match="index -100 is out of bounds for size 3"):
            table.index_select(1, labels[0])
        with pytest.raises(IndexError, match="index -100 is out of bounds for size 5"):
            torch.nn.functional.embedding_bag(labels, table, mode="sum")
        with pytest.raises(IndexError, match="index -100 is out of bounds for size 15"):
            table.T.put_(labels.long(), torch.ones(4))


@pytest.mark.filterwarnings("ignore:The PyTorch API of MaskedTensors")
def test_a_wrapper_subclass_gets_only_pytorchs_operators():
    x = torch.masked.masked_tensor(torch.tensor([[1.0, 2, 3]]), torch.tensor([[True, False, True]]))
    with st.exact():
        assert torch.linalg.vecdot(x, x).get_data().tolist() == [10]
    assert ("linalg_vecdot", "the subclass MaskedTensor") in st.report().passed_on


def test_autocast_leaves_the_kernels_alone(device):
    index = torch.tensor([0, 1], device=device)
    weights = torch.ones(2, dtype=torch.half, device=device, requires_grad=True)
    table = torch.ones(2, 3, dtype=torch.half, device=device)
    with st.exact(strict=True), torch.autocast(device, torch.bfloat16):
        bags = torch.nn.functional.embedding_bag(
            index, table, index[:1], mode="sum", per_sample_weights=weights
        )
        (bags.sum() + st.segment_reduce(weights, "sum", offsets=index).sum()).backward()
    assert weights.grad.tolist() == [4, 3]


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("padding", ["zeros", "border", "reflection"])
@pytest.mark.parametrize("aligns", [False, True])
@pytest.mark.parametrize("sides", [(11, 18), (25, 100), (11, 18, 7)])
def test_an_identity_grid_has_pytorchs_slopes(sides, aligns, padding, dtype, device):
    """Its samples lie on the pixels' centres, or one rounding to either side of them."""
    image = torch.rand(1, 1, *sides, dtype=dtype, device=device)
    identity = torch.eye(len(sides), len(sides) + 1, dtype=dtype, device=device)[None]
    grid = torch.nn.functional.affine_grid(identity, image.shape, aligns).requires_grad_()

    def slopes():
        sampled = torch.nn.functional.grid_sample(image, grid, "bilinear", padding, aligns)
        return torch.autograd.grad(sampled.sum(), grid)[0]

    expected = slopes()
    with st.exact(strict=True):
        torch.testing.assert_close(slopes(), expected, rtol=0, atol=1e-3)


def test_a_bad_index_is_harmless_in_a_backward_pass(device):
    x, index = torch.ones(2, 3, device=device, requires_grad=True), torch.tensor(
        [0, 1], device=device
    )
    with pytest.raises(IndexError), st.exact(strict=True):
        result = x.index_add(0, index, x).scatter_add(1, index.view(2, 1), x)
        index.data[1] = 99
        result.sum().backward()
    assert x.sum() == 6


def test_bad_lengths_are_raised(device):
    x = torch.ones(5, device=device, requires_grad=True)
    for lengths in ([2, 2], [6, -1], [3, 10**9]):
        with pytest.raises(RuntimeError, match="lengths|offsets"), st.exact():
            lengths = torch.tensor(lengths, device=device)
            torch.segment_reduce(x, "sum", lengths=lengths).sum().backward()


@pytest.mark.parametrize("accumulate", [False, True])
def test_advanced_indexing(accumulate, device):
    i, j = torch.tensor([[0], [-1]], device=device), torch.tensor([2, 0, -2], device=device)
    mask = torch.tensor([True, False, True, True], device=device)
    keys = [
        (None, i, j),
        (i, None, j),
        (None, j, None, j.int()),
        (None, mask, j),
        (None, None, None, j.cpu()),
        (torch.tensor(1), None, j),
        (None, torch.tensor(-1)),
        (mask[:3, None] & mask, None, torch.tensor(0)),
    ]
    for key in keys:
        for x in (torch.randn(3, 4, 5, 6), torch.randn(6, 5, 4, 6).permute(3, 2, 1, 0)[::2]):
            x = x.to(device)
            shape = torch.ops.aten.index(x, key).shape
            for values in (torch.tensor(2.0), x.new_ones(shape).cumsum(0), x.new_ones(shape[-1])):
                expected = torch.ops.aten.index_put(x, key, values.to(device), accumulate)
                with st.exact(strict=True):
                    torch.ops.aten.index_put_(x, key, values, accumulate)
                assert same_bits(x, expected), key


def test_a_few_indices_do_not_copy_the_tensor(device):
    cache, i = torch.zeros(8, 8, 1024, 64, device=device), torch.tensor([1, -1], device=device)
    with st.exact(strict=True), torch.profiler.profile(profile_memory=True) as profile:
        cache[i, :, i] = 1
        cache[0, 0].T.put_(i, cache.new_ones(2))
        cache[2, :, :1000].index_put_((i, i), cache.new_ones(()))
    sizes = [max(each.cpu_memory_usage, each.device_memory_usage) for each in profile.events()]
    assert 0 < max(sizes) < 100_000 and cache.sum() == 2 * 8 * 64 + 2 + 2 * 64


REFUSED_BY_PYTORCH = [
    lambda x, i: x[:1].expand(3, 3).scatter_(0, i[None, :1], 1.0),
    lambda x, i: x.index_put_((i,), x[0]),
    lambda x, i: x.index_put_((i,), x.T),
    lambda x, i: x.scatter_reduce_(0, i.expand(3, 3), x, "amax", include_self=False),
    lambda x, i: x.half().index_add(0, i, x.half(), alpha=1e5),
    lambda x, i: torch.mean(i, 0, out=x.new_empty(())),
    lambda x, i: x[:, :0].index_select(0, i + 5),
]


@pytest.mark.parametrize("call", REFUSED_BY_PYTORCH)
def test_what_pytorch_refuses_is_refused_and_changes_nothing(call):
    x, i = torch.arange(9.0).view(3, 3), torch.tensor([2, 0, 1])
    with pytest.raises(Exception) as theirs:
        call(x, i)
    with pytest.raises(theirs.type) as ours, st.exact():
        call(x, i)
    assert str(ours.value) == str(theirs.value) and x.flatten().tolist() == list(range(9))


def test_views_of_one_tensor(device):
    x, i = torch.arange(8.0, device=device).view(4, 2), torch.tensor([1, 1, 0, 3], device=device)
    with st.exact(strict=True):
        x[:, 0].index_add_(0, i, x[:, 1])
        assert x[:, 0].tolist() == [5, 6, 4, 13]
        x[:, 0].scatter_reduce_(0, i, x[:, 1], "amax", include_self=False)
        assert x[:, 0].tolist() == [5, 3, 4, 7]
        z = torch.complex(x[:, 0], x[:, 1])
        assert z.conj().sum() == 19 - 16j and z.conj().imag.sum() == -16


def test_function_transforms_and_autocast(device):
    x, t, i = operands(torch.float64, device)

    def model(x):
        return t.index_add(0, i, x).nanmean(0).norm() + x.mean()

    def derivatives():
        tangent = torch.func.jvp(model, (x,), (x,))[1]
        return torch.func.grad(model)(x), tangent, torch.vmap(model)(torch.stack([x, -x]))

    expected = derivatives()
    with st.exact():
        torch.testing.assert_close(derivatives(), expected)
        narrow = x.bfloat16()
        with torch.autocast(device, torch.bfloat16):
            total = narrow.sum()
        assert same_bits(total, st.sum(narrow, dtype=total.dtype))
