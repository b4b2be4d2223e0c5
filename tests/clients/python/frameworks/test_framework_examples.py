"""The examples do on a GPU what the manual says."""


import numpy as np
from adapters import load
from example_runs import calibrate, gradient_rows, run_example


def test_the_embedding_gradient_repeats_and_pytorchs_does_not():
    load("torch")
    output = run_example("embedding_gradient.py", "--device", "cuda")
    print(output)
    rows = gradient_rows(output)
    assert rows["spanwide"][:3] == (1, 1, 0)  # the last compares it with cpu_ref
    assert rows["spanwide in autograd"] == rows["spanwide"]
    assert rows["PyTorch index_add_"][0] > 1


def test_calibration_gives_the_hosts_scales(tmp_path):
    torch = load("torch").torch
    import safetensors.torch

    weights = torch.from_numpy(np.random.default_rng(0).laplace(size=(1000, 700)))
    model = {str(dtype): weights.to(dtype) for dtype in (torch.bfloat16, torch.float32)}
    safetensors.torch.save_file(model, tmp_path / "a.safetensors")
    on_gpu, on_host = (
        calibrate(tmp_path / "a.safetensors", each, tmp_path) for each in ("cuda", "host")
    )
    assert on_gpu == on_host and len(on_gpu[0]) == 2
