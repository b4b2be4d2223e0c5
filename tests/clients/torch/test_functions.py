"""The explicit functions, their gradients, and random tensors. The mode is off."""

import numpy as np
import pytest
import torch
from workloads import operands, same_bits, spread

import spanwide
import spanwide.torch as st

ops = torch.ops.spanwide
CALLS = {
    f"{name} {dim}": lambda f, x, t, i, name=name, dim=dim: getattr(f, name)(x, dim, dim == -1)
    for name in ("sum", "mean", "nansum", "nanmean")
    for dim in (None, 0, -1)
}
CALLS |= {
    f"scatter_reduce {name} {keeps}": lambda f, x, t, i, name=name, keeps=keeps: f.scatter_reduce(
        t, 0, spread(i)[:-1], x, name, include_self=keeps
    )
    for name in ("sum", "mean", "amax", "amin")
    for keeps in (False, True)
}
CALLS |= {
    f"segment_reduce {name}": lambda f, x, t, i, name=name: f.segment_reduce(
        x, name, offsets=i.new_tensor([0, 1, 4, len(x)])
    )
    for name in ("sum", "mean", "max", "min")
}
CALLS |= {
    "norm": lambda f, x, t, i: f.norm(x, dim=0),
    "gather": lambda f, x, t, i: f.gather(t, 0, spread(i)[:, :3]),
    "index_select": lambda f, x, t, i: f.index_select(t.T, -1, i),
    "index_add": lambda f, x, t, i: f.index_add(t, 0, i, x, alpha=0.3),
    "scatter_add": lambda f, x, t, i: f.scatter_add(t, 0, spread(i), x),
}


@pytest.mark.parametrize("name", CALLS)
def test_each_is_the_modes_and_has_gradients(name, device):
    x, t, i = operands(torch.float64, device)
    with st.exact(strict=True):
        expected = CALLS[name](torch, x, t, i)
    assert same_bits(CALLS[name](st, x, t, i), expected)

    def call(x, t):
        return CALLS[name](st, x, t, i[:6])

    inputs = torch.randn_like(x[:6], requires_grad=True), t.requires_grad_()
    assert torch.autograd.gradcheck(call, inputs)
    assert torch.autograd.gradgradcheck(call, inputs, fast_mode=True)


def test_opcheck(device):
    x = torch.randn(6, 4, device=device, requires_grad=True)
    index, offsets = torch.randint(6, (6, 4), device=device), torch.tensor([1, 1, 5], device=device)
    for name in ("sum", "mean", "nanmean", "norm"):
        torch.library.opcheck(ops.reduce, (x, name, [0], False, None))
    torch.library.opcheck(ops.reduce, (x, "nansum", [], True, torch.float64))
    torch.library.opcheck(ops.vecdot, (x, x.detach().cos().requires_grad_(), 0))
    torch.library.opcheck(ops.gather, (x, 0, index))
    for name in ("sum", "amax"):
        torch.library.opcheck(ops.scatter, (x, 0, index, x.detach().cos().requires_grad_(), name))
    for name in ("sum", "max"):
        torch.library.opcheck(ops.segment_reduce, (x, name, offsets))


def test_gradients_at_nans_ties_and_zeros(device):
    def gradient(function, *values):
        x = torch.tensor(values, device=device, requires_grad=True)
        return torch.autograd.grad(function(x).sum(), x)[0].tolist()

    index = torch.tensor([0, 0, 0], device=device)
    assert gradient(st.nanmean, 1.0, torch.nan, torch.inf) == [0.5, 0, 0.5]
    assert gradient(st.norm, 0.0, 0.0) == [0, 0]
    assert gradient(lambda x: st.scatter_reduce(x[:1], 0, index, x[1:], "amax"), 2.0, 2, 1, 1) == [
        0.5,
        0.5,
        0,
        0,
    ]
    offsets = torch.tensor([1, 4], device=device)
    assert gradient(lambda x: st.segment_reduce(x, "min", offsets=offsets), 0.0, 0, 3, 0, 0) == [
        0,
        0.5,
        0,
        0.5,
        0,
    ]
    z = torch.randn(3, 2, dtype=torch.complex128, device=device, requires_grad=True)
    assert torch.autograd.gradcheck(lambda z: st.norm(z, 0) + st.mean(z, 0), z)
    assert torch.autograd.gradgradcheck(lambda z: st.vecdot(z, z[0] * z[1]), z)


def test_bad_arguments_name_their_cause(device):
    x, index = torch.ones(3, device=device), torch.tensor([0, 1, 3], device=device)
    for call, cause in [
        (lambda: st.mean(index), "int64"),
        (lambda: st.sum(x, 1), "dim"),
        (lambda: torch.func.jvp(st.sum, (x,), (x,)), "forward-mode"),
        (lambda: st.gather(x, 0, x), "float32"),
        (lambda: st.scatter_reduce(x, 0, index, x, "prod"), "prod"),
        (lambda: st.index_add(x, 0, index, x.double()), "f64"),
    ]:
        with pytest.raises(st.Refused, match=cause):
            call()
    with pytest.raises(IndexError):
        st.index_select(x, 0, index)
        st.check()


def test_random_tensors_are_the_generators(device):
    ours, theirs = spanwide.Generator(7), spanwide.Generator(7)
    with pytest.raises(st.Refused):
        st.rand(3, generator=ours, dtype=torch.int32, device=device)
    pairs = [
        (st.rand(3, 5, generator=ours, device=device), theirs.random((3, 5), "float32")),
        (
            st.randn((9,), generator=ours, offset=4, dtype=torch.float64, device=device),
            theirs.standard_normal(9, offset=4),
        ),
        (
            st.randint(-5, 2**40, (9,), generator=ours, device=device),
            theirs.integers(-5, 2**40, 9),
        ),
        (st.randint(10, (9,), generator=ours, device=device), theirs.integers(10, size=9)),
    ]
    for tensor, array in pairs:
        assert same_bits(tensor, torch.tensor(np.asarray(array)))


def test_a_counter_moves_past_each_draw(device):
    counter = torch.zeros((), dtype=torch.int64, device=device)
    halves = [
        st.rand(5, generator=spanwide.Generator(7), counter=counter, device=device) for _ in "ab"
    ]
    assert same_bits(torch.cat(halves), st.rand(10, generator=spanwide.Generator(7)))
