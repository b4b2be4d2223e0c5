"""These tests use the real PyTorch, CuPy and JAX, on an NVIDIA GPU and on the CPU.

What is missing is skipped, unless SPANWIDE_REQUIRE_GPU=1.
"""

import pytest
from adapters import KINDS, load


@pytest.fixture(params=[*KINDS, "torch-cpu", "jax-cpu"])
def anywhere(request):
    return load(request.param)


@pytest.fixture(params=KINDS)
def on_gpu(request):
    return load(request.param)


@pytest.fixture(params=["torch", "torch-cpu"])
def pytorch(request):
    return load(request.param)
