"""ranks.py has the checks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def run_ranks(folder, ranks, *options):
    command = [sys.executable, Path(__file__).with_name("ranks.py"), folder / "store"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    processes = [
        subprocess.Popen(
            [*command, str(rank), str(ranks), *options], stdout=subprocess.PIPE, env=environment
        )
        for rank in range(ranks)
    ]
    try:
        assert all(each.communicate(timeout=300)[0].endswith(b"passed\n") for each in processes)
    finally:
        for each in processes:
            each.kill()


@pytest.mark.parametrize("ranks", [2, 3])
def test_gloo(ranks, device, tmp_path):
    run_ranks(tmp_path, ranks, device, "gloo")


def test_nccl_on_one_cuda_device(gpu, tmp_path):
    run_ranks(tmp_path, 1, gpu, "nccl")
