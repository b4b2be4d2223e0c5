"""Products with sparse matrices, and bags of embeddings, are exact."""

import pytest
import torch
import torch.nn.functional as F
from torch.testing._internal.common_methods_invocations import op_db

import spanwide.torch as st

pytestmark = pytest.mark.filterwarnings("ignore:Sparse")


def cancelling(device):
    """The first row's product is 3, which a sum in any one order of floats would lose."""
    matrix = torch.tensor([[2.0**60, 1, -(2.0**60), 2.0**30, -(2.0**30)], [0, 2, 0, 0, 0]])
    return matrix.to(device), torch.tensor([1.0, 3, 1, 1, 1], device=device)


@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_csc, torch.sparse_coo], ids=str)
def test_products_are_exact(layout, device):
    dense, x = cancelling(device)
    a, columns = dense.to_sparse(layout=layout), torch.stack([x, -x], 1)
    old = torch.tensor([2.0**24, 1], device=device)
    with st.exact(strict=True):
        assert (a @ x).tolist() == torch.mv(a, x, out=x.new_empty(0)).tolist() == [3, 6]
        assert (a @ columns).tolist() == torch.sparse.mm(a, columns).tolist() == [[3, -3], [6, -6]]
        assert (columns.T @ a.t()).tolist() == [[3, 6], [-3, -6]]
        assert torch.addmm(old[1], a, columns, beta=3, alpha=2).tolist() == [[9, -3], [15, -9]]
        if layout != torch.sparse_coo:  # PyTorch has no addmv for it.
            assert torch.addmv(old, a, x).tolist() == [2**24 + 4, 7]
            assert old.clone().addmv_(a, x, beta=0, alpha=2).tolist() == [6, 12]


def test_scaled_products_neither_cancel_nor_overflow_early(device):
    one = torch.ones(1, 1, device=device)
    row = torch.tensor([[1, 2.0**-30]], device=device).to_sparse_csr()
    large = (300 * one).half()
    with st.exact(strict=True):
        assert torch.addmm(one, row, one.expand(2, 1), alpha=-1).item() == -(2.0**-30)
        assert torch.addmm(0 * large, large.to_sparse_csr(), large, alpha=0.5).item() == 44992
        with pytest.raises(st.NotExact, match="complex"):
            torch.addmm(one, row, one.expand(2, 1), alpha=1j)


def test_repeated_coordinates_are_terms_of_their_own(device):
    dense, x = cancelling(device)
    a = torch.sparse_coo_tensor(dense.new_zeros(2, 5).long(), dense[0], (2, 1))
    with st.exact(strict=True):
        assert (a @ x[1:2]).tolist() == [3, 0]


def test_the_gradients_of_weights_are_exact(device):
    dense, x = cancelling(device)
    a = torch.ones(1, 2, device=device).to_sparse_csr().requires_grad_()
    weights = torch.ones(2, device=device, requires_grad=True)
    with st.exact(strict=True):
        torch.sparse.mm(a, dense).backward(x[None])
        bag = F.embedding_bag(
            a.col_indices()[None], dense, mode="sum", per_sample_weights=weights[None]
        )
        bag.backward(x[None])
    assert a.grad.values().tolist() == weights.grad.tolist() == [3, 6]


@pytest.mark.parametrize("reduce", ["sum", "mean"])
def test_products_that_reduce(reduce):
    """PyTorch has them only on the CPU."""

    def outcome(matrix, other):
        a, other = matrix.to_sparse_csr().requires_grad_(), other.clone().requires_grad_()
        result = torch.sparse.mm(a, other, reduce)
        return result, *torch.autograd.grad(result, (a, other), result.detach().cos())

    dense, x = cancelling("cpu")
    matrix, other = torch.randn(6, 5).double().relu().tril(-1), torch.randn(5, 3).double()
    with st.exact(strict=True):
        exact, found = outcome(dense, x[:, None])[0], outcome(matrix, other)
    assert exact.tolist() == [[3 if reduce == "sum" else torch.tensor(0.6).item()], [6]]
    torch.testing.assert_close(found, outcome(matrix, other))


def test_the_dense_operands_gradient_is_exact(device):
    dense, x = cancelling(device)
    features = torch.zeros(2, 1, device=device, requires_grad=True)
    with st.exact(strict=True):
        torch.sparse.mm(dense.T.to_sparse_csr(), features).backward(x[:, None])
    assert features.grad.tolist() == [[3], [6]]


@pytest.mark.parametrize("name", ["mm", "mv", "addmm", "addmv"])
def test_pytorchs_samples_give_what_their_dense_forms_do(name, device):
    op = next(op for op in op_db if op.name == name)
    for sample in op.sample_inputs(device, torch.float64):
        operands = [sample.input, *sample.args]
        expected = op(*operands, **sample.kwargs)
        operands[-2] = operands[-2].to_sparse_csr()
        with st.exact(strict=True):
            torch.testing.assert_close(op(*operands, **sample.kwargs), expected)
    assert st.report().replaced[name] > 0


def test_other_products_are_passed_on(device):
    a = cancelling(device)[0].to_sparse_csr()
    with st.exact():
        assert (a @ a.t().to_sparse_csr()).layout == torch.sparse_csr
        with pytest.raises(RuntimeError):
            a @ torch.ones(4, 2, device=device)
    assert ("mm", "the layouts") in st.report().passed_on


@pytest.mark.parametrize("needs_gradient", [False, True])
def test_bags_are_exact(needs_gradient, device):
    dense, x = cancelling(device)
    table = F.pad(dense[0], (0, 1), value=torch.nan)[:, None].requires_grad_(needs_gradient)
    indices = torch.tensor([0, 1, 2, 3, 4, 5, 1, 5], device=device)
    offsets = torch.tensor([0, 6, 6], device=device)
    weights = F.pad(x, (0, 3), value=2)
    with st.exact(strict=True):
        sums = F.embedding_bag(indices[:5], table, offsets[:1], mode="sum")
        means = F.embedding_bag(indices, table, offsets, padding_idx=5)
        options = {"mode": "sum", "per_sample_weights": weights, "padding_idx": 5}
        weighted = F.embedding_bag(indices, table, offsets, **options)
    assert sums.tolist() == [[1]] and weighted.tolist() == [[3], [0], [2]]
    assert means.tolist() == [[torch.tensor(0.2).item()], [0], [1]]


def test_an_embeddings_sparse_gradient_is_summed_exactly(device):
    table = torch.nn.Embedding(3, 1, sparse=True, _weight=torch.zeros(3, 1, device=device))
    index = torch.tensor([2, 0, 2, 2], device=device)
    with st.exact(strict=True):
        table(index).backward(torch.tensor([[1e30], [5], [1], [-1e30]], device=device))
        summed = table.weight.grad.coalesce()
        assert (summed.indices().tolist(), summed.values().tolist()) == ([[0, 2]], [[5], [1]])
        assert table.weight.grad.to_dense().tolist() == [[5], [0], [1]]
        torch.optim.SGD(table.parameters(), lr=2).step()
    assert table.weight.tolist() == [[-10], [0], [-2]]


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float64, torch.complex64, torch.int32])
@pytest.mark.parametrize("sparse_axes", [1, 2, 3])
def test_repeated_entries_add_up_as_in_pytorch(sparse_axes, dtype, device):
    """Small whole numbers have the same sum in any order."""
    shape = (3, 4, 5)
    indices = torch.stack([torch.randint(n, (40,), device=device) for n in shape[:sparse_axes]])
    values = torch.randint(-3, 4, (40, *shape[sparse_axes:]), device=device).to(dtype)
    sparse = torch.sparse_coo_tensor(indices, values, shape)
    dense = torch.ones(shape[::-1], dtype=dtype, device=device).permute(2, 1, 0)

    def results():
        summed = sparse.coalesce()
        added = (
            dense.add(sparse, alpha=2),
            dense.contiguous().sub_(sparse),
            (sparse + sparse).to_dense(),
        )
        return summed.indices(), summed.values(), *added, torch.sparse.sum(sparse, 0).to_dense()

    expected = results()
    with st.exact(strict=True):
        torch.testing.assert_close(results(), expected, rtol=0, atol=0)


def test_sparse_gradients_accumulate_without_rounding(device):
    table = torch.nn.Embedding(3, 1, sparse=True, device=device)
    index = torch.tensor([2, 2], device=device)
    with st.exact(strict=True):
        table(index).backward(torch.tensor([[1e30], [-1e30]], device=device))
        table(index[:1]).backward(torch.ones(1, 1, device=device))
        assert table.weight.grad.to_dense().tolist() == [[0], [0], [1]]
        for _ in range(5):
            table(index).backward(torch.ones(2, 1, device=device))
        assert table.weight.grad._nnz() <= 3 and table.weight.grad.to_dense()[2] == 11


def test_a_factor_is_rounded_first_whether_or_not_entries_repeat(device):
    dense, values = torch.randn(2, 100, 64, device=device)
    sparse = torch.sparse_coo_tensor(torch.arange(100, device=device)[None], values, dense.shape)
    with st.exact(strict=True):
        for each in sparse, sparse.coalesce():
            assert torch.equal(dense.add(each, alpha=-0.1), dense + values * -0.1)
        assert 1 - torch.tensor(1.0).to_sparse() == 0
