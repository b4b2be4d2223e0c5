"""Under torch.compile, the replaced operators give eager mode's bits."""

import pytest
import torch
import torch.nn.functional as F
from workloads import FORWARDS, RESULTS, operands, run, same_bits

import spanwide.torch as st


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


def test_results(device):
    names = [name for name in RESULTS if name != "bincount"]  # Its shape follows from its data.
    arguments = operands(torch.float32, device)
    compiled = torch.compile(lambda *each: [RESULTS[name](*each) for name in names], fullgraph=True)
    with st.exact(strict=True):
        expected = [run(name, *arguments) for name in names]
        for context in (torch.no_grad, torch.inference_mode):
            with context():
                pairs = zip(names, compiled(*arguments), expected)
            assert [name for name, ours, eager in pairs if not same_bits(ours, eager)] == []


def test_gradients(device):
    x, t, i = operands(torch.float32, device)
    tables = [t.clone().requires_grad_() for _ in FORWARDS]
    compiled = torch.compile(
        lambda tables: [forward(t, i) for forward, t in zip(FORWARDS.values(), tables)],
        fullgraph=True,
    )
    with st.exact(strict=True):
        results = compiled(tables)
        weights = [x.flatten()[: each.numel()].view(each.shape) for each in results]
        pairs = zip(FORWARDS, torch.autograd.grad(results, tables, weights))
        assert [name for name, ours in pairs if not same_bits(ours, run(name, x, t, i))] == []


def test_code_that_was_compiled_before_follows_the_mode(device):
    x = operands(torch.float32, device)[0].flatten()
    x[0], x[-1] = 1e30, -1e30
    compiled = torch.compile(lambda x: x.sum(), dynamic=True)
    for length in (len(x), len(x) - 1):
        x[length - 1], x[length:] = -1e30, 0
        assert not same_bits(compiled(x[:length]), st.sum(x[:length]))
        with st.exact():
            assert same_bits(compiled(x[:length]), st.sum(x[:length]))


def test_channels_last_and_changing_sizes(device):
    def model(x):
        x = F.pad(x, (1, 1, 1, 1), mode="reflect")
        x = F.interpolate(x, (x.shape[2] * 2, 9), mode="bilinear")
        return F.interpolate(x, scale_factor=2, mode="bilinear")

    compiled = torch.compile(model, dynamic=True, fullgraph=True)
    with st.exact(strict=True), torch._dynamo.config.patch(error_on_recompile=True):
        for height in (10, 11, 13):
            x = torch.randn(2, height, 6, 4, device=device).movedim(3, 1).requires_grad_()
            weights = torch.randn_like(model(x))
            ours, eager = (torch.autograd.grad(f(x), x, weights)[0] for f in (compiled, model))
            assert same_bits(ours, eager)


def test_losses_and_masks(device):
    x = torch.tensor([1e4] + [1.0] * 10_000, device=device)

    def model(x, values):
        return F.mse_loss(x, x * 0), torch.dist(x, x * 0), x.index_put((x > 5,), values)

    with st.exact(strict=True):
        assert all(map(same_bits, torch.compile(model)(x, -x[:1]), model(x, -x[:1])))


def test_only_the_models_own_sums_leave_the_compiler(device):
    x = torch.randn(4, 9, device=device)
    with st.exact():
        torch.compile(lambda x: x.softmax(1).sum(0) + (x > 0).sum())(x)
    assert st.report() == ({"sum.dim_IntList": 1}, {}, {})


def test_kernels_between_graphs_are_not_compiled(device):
    x, t, i = operands(torch.float32, device)
    graphs = []

    def count(graph, inputs):
        graphs.append(graph)
        return graph

    uncompiled = torch.compiler.disable(lambda: t.index_reduce(0, i, x, "mean"), recursive=False)
    with st.exact():
        torch.compile(lambda: uncompiled() + 1, backend=count)()
    assert len(graphs) == 1


def test_an_export_has_only_pytorchs_operators():
    class Total(torch.nn.Module):
        def forward(self, x):
            return x.sum(0) + x.nanmean(0) + x.var(0) + torch.linalg.vecdot(x, x, dim=0)

    with st.exact():
        program = torch.export.export(Total(), (torch.ones(3, 2),)).run_decompositions()
    assert "spanwide" not in program.graph_module.code
