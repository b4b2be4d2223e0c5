"""PyTorch's own samples and error cases give with the mode what they give without it.

The comparison has a tolerance because PyTorch's sums are inexact. test_bits.py has none.
"""

import re
import warnings

import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

import spanwide.torch as st

NAMES = """index_add scatter_add scatter_reduce index_reduce index_put index_copy scatter put
    _segment_reduce gather index_select take take_along_dim __getitem__ sum mean nansum nanmean norm
    cumsum linalg.vector_norm linalg.norm histc bincount grid_sampler_2d grid_sampler_3d
    dot vdot mv linalg.vecdot var std var_mean std_mean _upsample_bilinear2d_aa""".split()
NAMES += [
    f"nn.functional.{name}"
    for name in """embedding embedding_bag grid_sample interpolate pad adaptive_avg_pool1d
        adaptive_avg_pool2d adaptive_avg_pool3d adaptive_max_pool1d adaptive_max_pool2d
        adaptive_max_pool3d""".split()
]
OTHER_VARIANTS = "prod nuc nearest nearest-exact bicubic area constant circular".split()
OPS = [op for op in op_db if op.name in NAMES and op.variant_test_name not in OTHER_VARIANTS]
TYPES = [torch.float64, torch.float32, torch.bfloat16, torch.complex128, torch.int32, torch.bool]
EXPECTED_REASONS = (
    "a norm other than|the 1-norm of|the reduction (prod|multiply)|Sparse|^nan.*complex"
    "|^(var|std).*(complex|a correction that)"
)
TOLERANCES = {torch.bfloat16: 5e-2, torch.float32: 2e-4, torch.complex64: 2e-4}

each_op = pytest.mark.parametrize("op", OPS, ids=lambda op: op.full_name)


def test_each_name_has_samples():
    assert {op.name for op in OPS} == set(NAMES)


def copied(sample, dtype=None):
    def copy(tensor):
        made = tensor.detach().clone()
        made = made.to(dtype) if dtype and made.dtype == sample.input.dtype else made
        return made.requires_grad_(tensor.requires_grad)

    return tree_map_only(torch.Tensor, copy, ((sample.input, *sample.args), sample.kwargs))


def outcome(function, arguments, options):
    """Gives the results, and then the gradients for weights that depend only on the shapes."""
    results = tree_leaves(function(*arguments, **options))
    inputs = [x for x in tree_leaves((arguments, options)) if getattr(x, "requires_grad", False)]
    outputs = [result for result in results if result.requires_grad]
    if not outputs:
        return results
    ramps = [torch.arange(y.numel(), device=y.device).view(y.shape) % 7 - 2 for y in outputs]
    weights = [ramp.to(y.dtype) for ramp, y in zip(ramps, outputs)]
    return [*results, *torch.autograd.grad(outputs, inputs, weights, allow_unused=True)]


def assert_alike(ours, theirs, sample, accurate=None):
    for mine, other, truth in zip(ours, theirs, accurate or theirs, strict=True):
        if mine is None or other is None:
            assert mine is other, sample
            continue
        assert (mine.dtype, mine.layout, mine.shape) == (other.dtype, other.layout, other.shape)
        if mine.layout == torch.strided and mine.numel() > 0:
            strides = zip(mine.stride(), other.stride(), mine.shape)
            assert all(a == b for a, b, length in strides if length > 1), sample
        tolerance = TOLERANCES.get(sample.input.dtype, TOLERANCES.get(mine.dtype, 1e-10))
        mine, other, truth = (each.detach().to_dense() for each in (mine, other, truth))
        if not (mine.is_floating_point() or mine.is_complex()):
            assert torch.equal(mine, other), sample
            continue
        scale = max(1, truth.abs().nan_to_num(0, 0).max().item()) if truth.numel() else 1
        near = [
            torch.isclose(mine, each.to(mine.dtype), 0, tolerance * scale, equal_nan=True)
            for each in (other, truth)
        ]
        assert (near[0] | near[1]).all(), (sample, mine, other)


def assert_taken():
    found = st.report()
    reasons = [f"{name}: {why}" for name, why in found.passed_on]
    assert [each for each in reasons if not re.search(EXPECTED_REASONS, each)] == []
    return found


@each_op
def test_results_and_gradients(op, device):
    for dtype in TYPES:
        if not op.supports_dtype(dtype, device):
            continue
        has_gradient = op.supports_autograd and dtype in op.supported_backward_dtypes(device)
        for sample in op.sample_inputs(device, dtype, requires_grad=has_gradient):
            theirs = outcome(op, *copied(sample))
            is_rough = dtype == torch.bfloat16 and "dtype" not in sample.kwargs
            accurate = outcome(op, *copied(sample, torch.float64)) if is_rough else None
            with st.exact():
                ours = outcome(op, *copied(sample))
            assert_alike(ours, theirs, sample, accurate)
    found = assert_taken()
    assert found.replaced or op.variant_test_name == "inf"


@each_op
def test_other_forms(op, device):
    dtype = torch.float32 if op.supports_dtype(torch.float32, device) else torch.int64
    for sample in op.sample_inputs(device, dtype):
        with st.exact():
            arguments, options = copied(sample)
            expected = op(*arguments, **options)
            if op.inplace_variant and not sample.broadcasts_input:
                arguments, options = copied(sample)
                assert op.inplace_variant(*arguments, **options) is arguments[0]
                torch.testing.assert_close(arguments[0], expected, rtol=0, atol=0)
            if op.supports_out:
                gapped = expected.new_empty((*expected.shape, 2))[..., 0]
                for out in (expected.new_empty(0), gapped):
                    arguments, options = copied(sample)
                    assert op(*arguments, **options, out=out) is out
                    torch.testing.assert_close(out, expected, rtol=0, atol=0, equal_nan=True)
    assert_taken()


@pytest.mark.parametrize(
    "op", [op for op in OPS if op.error_inputs_func], ids=lambda op: op.full_name
)
def test_errors(op, device):
    for case in op.error_inputs(device):
        sample = case.sample_input
        with pytest.raises(case.error_type) as raised, st.exact(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            op(sample.input, *sample.args, **sample.kwargs)
        assert isinstance(raised.value, st.BadIndex) or re.search(
            case.error_regex, str(raised.value)
        )
