"""Each test that takes `device` runs on the CPU, and on a GPU. -k picks those of one."""

import os

import pytest
import torch

import spanwide.torch as st


@pytest.fixture
def gpu():
    if not torch.cuda.is_available():
        (pytest.fail if os.environ.get("SPANWIDE_REQUIRE_GPU") else pytest.skip)("no GPU")
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"


@pytest.fixture(autouse=True)
def fresh_state():
    torch.manual_seed(0)
    st.report(reset=True)
    yield
    torch.use_deterministic_algorithms(False)
    st.disable()
