"""The mode's results are the correctly rounded ones, whatever the order and the device."""

import math
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from workloads import COUNT, FORWARDS, LOOKUPS, RESULTS, SLOTS, operands, run, same_bits

import spanwide.torch as st
from spanwide.torch import _taps

FLOATS = [torch.float64, torch.float32, torch.bfloat16, torch.float16]


def rounded(value, dtype):
    """Rounds a fraction in the normal range once, to nearest even."""
    if value == 0:
        return 0.0
    top = value.numerator.bit_length() - value.denominator.bit_length()
    top -= abs(value) < Fraction(2) ** top
    unit = Fraction(2) ** top * Fraction(torch.finfo(dtype).eps)
    return float(round(value / unit) * unit)


def total(tensor):
    return sum(map(Fraction, tensor.flatten().tolist()))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_against_fractions(dtype, device):
    x, t, i = operands(dtype, device)
    column, holed = x[:, 0], x[:, 0].where(i > 0, torch.nan)
    sums = [rounded(total(column[i == k]) + total(t[k, 0]), dtype) for k in range(SLOTS)]
    with st.exact(strict=True):
        assert column.sum().item() == rounded(total(column), dtype)
        assert column.sum(dtype=torch.float64).item() == rounded(total(column), torch.float64)
        prefixes = accumulate(map(Fraction, column.tolist()))
        assert column.cumsum(0).tolist() == [rounded(each, dtype) for each in prefixes]
        assert column.mean().item() == rounded(total(column) / COUNT, dtype)
        assert holed.nansum().item() == rounded(total(column[i > 0]), dtype)
        mean = rounded(total(column[i > 0]) / int((i > 0).sum()), dtype)
        assert holed.nanmean().item() == mean
        with torch.inference_mode():
            assert holed.nanmean().item() == mean
        squares = sum(Fraction(each) ** 2 for each in column.tolist())
        root = Fraction(math.isqrt(int(squares * 4**200)), 2**200)
        assert column.norm().item() == rounded(root, dtype)
        assert t.index_add(0, i, x)[:, 0].tolist() == sums
        assert t[:, 0].scatter_add(0, i, column).tolist() == sums
        assert t.index_put((i - SLOTS,), x, accumulate=True)[:, 0].tolist() == sums
        assert t[:, 0].put(i, column, accumulate=True).tolist() == sums
        last = [int((i == k).nonzero()[-1]) for k in range(SLOTS)]
        assert same_bits(t.index_put((i,), x), x[last])
        assert same_bits(t.index_copy(0, i, x), x[last])
        lengths = torch.tensor([1000, 2000], device=device)
        parts = torch.segment_reduce(x, "sum", lengths=lengths, initial=0.5)[:, 0].tolist()
        halves = column.split([1000, 2000])
        assert parts == [rounded(total(each) + Fraction(1, 2), dtype) for each in halves]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_dots_and_variances_against_fractions(dtype, device):
    x = operands(dtype, device)[0] / 8
    a, b = ([Fraction(each) for each in column] for column in x.T[:2].tolist())
    dot = rounded(sum(p * q for p, q in zip(a, b)), dtype)
    mean = sum(a) / COUNT
    variance = sum((each - mean) ** 2 for each in a) / (COUNT - 1)
    root = Fraction(math.isqrt(int(variance * 4**200)), 2**200)
    with st.exact(strict=True):
        assert x[:, 0].dot(x[:, 1]).item() == x[:, 0].vdot(x[:, 1]).item() == dot
        assert (x.T @ x[:, 1])[0].item() == dot
        for context in (torch.enable_grad, torch.inference_mode):
            with context():
                assert torch.linalg.vecdot(x, x[:, 1:2], dim=0)[0].item() == dot
        for both, alone, exact in (torch.var_mean, x.var, variance), (torch.std_mean, x.std, root):
            expected = [rounded(exact, dtype), rounded(mean, dtype)]
            assert [each[0].item() for each in both(x, 0)] == expected
            assert alone(0)[0].item() == expected[0]


def test_each_part_of_a_complex_dot_is_exact(device):
    a = torch.tensor([1e30 + 1e30j, 1 + 2j, -1e30 - 1e30j], device=device)
    b = torch.tensor([1e30 + 1j, 3 + 5j, 1e30 + 1j], device=device)
    with st.exact(strict=True):
        assert a.dot(b).item() == a[None].mv(b).item() == -7 + 11j
        assert a.vdot(b).item() == a.conj().dot(b).item() == st.vecdot(a, b).item() == 13 - 1j


@pytest.mark.filterwarnings("ignore:.*degrees of freedom")
@pytest.mark.parametrize("correction", [0.5, -1, 3, 4, math.inf])
def test_other_corrections_are_passed_on(correction, device):
    x = torch.tensor([1.0, 2, 4], device=device)
    expected = x.var(correction=correction)
    with st.exact():
        assert same_bits(x.var(correction=correction), expected)
    ((name, reason),) = st.report().passed_on
    assert name == "var.correction" and "correction" in reason


def test_tangents_go_through_dots(device):
    x = torch.tensor([1.0, 2, 4], device=device)
    with st.exact():
        for dot in (torch.dot, torch.vdot, torch.linalg.vecdot, lambda a, b: a[None].mv(b)):
            assert torch.func.jvp(lambda a, dot=dot: dot(a, x), (x,), (-x,))[1].item() == -21


def test_the_data_defeats_pytorch():
    x, t, i = operands(torch.float32, "cpu")
    with st.exact():
        exact = t.index_add(0, i, x)
    assert not same_bits(t.index_add(0, i, x), exact)


def test_histc_has_the_edges_of_numpy(device):
    x = operands(torch.float64, device)[0]
    x[:101, 0] = torch.from_numpy(np.linspace(-0.7, 2.3, 101))
    huge = torch.tensor([-1.7e308, 0, 1e308, 1.7e308], dtype=torch.float64, device=device)
    with st.exact(strict=True):
        assert (
            x.histc(100, -0.7, 2.3).tolist() == np.histogram(x.cpu(), 100, (-0.7, 2.3))[0].tolist()
        )
        assert x.histc(33).tolist() == np.histogram(x.cpu(), 33)[0].tolist()
        assert huge.histc(4).tolist() == [1, 0, 1, 2]


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_histc_keeps_samples_on_its_bounds(dtype, device):
    x = torch.tensor([-5, 0.01, 5, 5], dtype=dtype, device=device).clamp(-0.1, 0.1)
    with st.exact(strict=True):
        assert x.histc(4, -0.1, 0.1).tolist() == [1, 0, 1, 2]
        assert x.histc(2, -1e6, 1e6).tolist() == [1, 3]
        assert x.new_tensor([torch.finfo(dtype).max / 2]).histc(3).tolist() == [0, 1, 0]


def test_zeros_and_narrow_sums_on_the_way(device):
    zeros, ones = -torch.zeros(19, device=device), torch.ones(19, dtype=torch.int64, device=device)
    table = torch.zeros(2, 1, dtype=torch.float16, device=device, requires_grad=True)
    with st.exact(strict=True):
        for name, expected in (("max", -zeros), ("min", zeros), ("sum", -zeros)):
            assert same_bits(torch.segment_reduce(zeros, name, lengths=ones, initial=0), expected)
        rows = F.embedding(ones, table, scale_grad_by_freq=True)
        rows.backward(torch.full_like(rows, 60_000))
    assert table.grad.tolist() == [[0], [60_000]]


def test_the_gradient_of_padding_is_exact(device):
    x = torch.zeros(1, 1, 2, device=device, requires_grad=True)
    with st.exact(strict=True):
        F.pad(x, (2, 0), mode="replicate").backward(x.new_tensor([[[1e30, 1, -1e30, 5]]]))
    assert x.grad.tolist() == [[[1, 5]]]


@pytest.mark.parametrize("mode", ["nearest", "bilinear", "bicubic"])
def test_a_grid_beyond_the_image_adds_nothing(mode, device):
    x = torch.ones(1, 1, 3, 3, device=device, requires_grad=True)
    grid = x.new_tensor([[[[9, 0], [torch.inf, 0], [0, -1e30]]]]).requires_grad_()
    with st.exact(strict=True):
        sampled = F.grid_sample(x, grid, mode, align_corners=False)
        sampled.backward(torch.full_like(sampled, torch.inf))
    assert not x.grad.any() and not grid.grad.any()


@pytest.mark.parametrize("most", [1, 50, 400])
def test_images_and_channels_are_taken_in_pieces(most, device, monkeypatch):
    x = torch.randn(5, 7, 4, 3, dtype=torch.float64, device=device, requires_grad=True)
    grid = (torch.rand(5, 2, 3, 2, dtype=x.dtype, device=device) * 2 - 1).requires_grad_()

    def gradients():
        sampled = F.grid_sample(x, grid, align_corners=False)
        return torch.autograd.grad(sampled, (x, grid), sampled.detach())

    with st.exact(strict=True):
        whole = gradients()
        monkeypatch.setattr(_taps, "MOST_PRODUCTS", most)
        cut = gradients()
    assert same_bits(cut[0], whole[0])
    torch.testing.assert_close(cut[1], whole[1])  # Each piece of the channels is rounded.


@pytest.mark.parametrize("name", [*RESULTS, *FORWARDS])
def test_each_repeats_and_suits_the_deterministic_mode(name, device):
    arguments = operands(torch.float32, device)
    with st.exact(strict=True):
        first = run(name, *arguments)
        assert st.report().replaced
        assert all(same_bits(run(name, *arguments), first) for _ in range(3))
        torch.use_deterministic_algorithms(True)
        assert same_bits(run(name, *arguments), run(name, *arguments))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", [*RESULTS, *LOOKUPS])
def test_cpu_and_cuda_agree(name, dtype, gpu):
    with st.exact(strict=True):
        assert same_bits(run(name, *operands(dtype, "cpu")), run(name, *operands(dtype, gpu)))
