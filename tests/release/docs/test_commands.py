"""Runs the manual's `spanwide` commands in a shell, on files such as the pages describe."""

import gzip
import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pages import PAGES, blocks_of

BIN = Path(os.environ["SPANWIDE_COMMAND"]).parent
ENVIRONMENT = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "SPANWIDE_BACKEND": "cpu"}
DIGITS = [3, 1, 4, 1, 5]
CHART = np.repeat([-6, -3, -1, 3, 5, np.nan], [1, 1, 200, 100, 5, 1])

# A transcript that starts with one of these commands gets those files.
FILES = {
    "reduce minmax": {"x": np.float32(DIGITS), "o": [0, 2, 2, 5]},
    "reduce sum x.npy --offsets": {"x": DIGITS, "bad": [0, 4, 2, 5]},
    "reduce mean x.npy --by": {"x": DIGITS, "k": [2, 0, 2, 0, 2]},
    "reduce var times.npy": {
        "times": 1.7e9 + np.array([1, 10, 2, 3, np.nan, 14]),
        "keys": [1, 0, 1, 1, 0, 0],
    },
    "histogram x.npy --bins": {"x": CHART},
    "histogram x.npy --edges": {"x": DIGITS, "bad": [0, 2, 1]},
    "histogram m.npy": {"m": [[0, 0, 2], [1, 2, 2]]},
    "scatter t.npy": {"t": [1, 2, 3, 4], "i": [0, 1, 0, 1, 2], "v": [1, 2, 3, 4, 5]},
    "gather t.npy": {"t": np.arange(8), "i": [0, 7, -1, 8, 9]},
    "reduce argmax": {"x": np.float32([[1, 2.5]])},
}
TRANSCRIPTS = [block for page in PAGES for block in blocks_of(page, "console")]
# tests/clients/conformance and tests/clients/examples run the other commands, which take longer.
ON_ARRAYS = re.compile(r"spanwide(-mpi)? (info$|reduce|dot|histogram|gather|scatter|random)", re.M)
SCRIPTS = [block for page in PAGES for block in blocks_of(page, "sh") if ON_ARRAYS.search(block)]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shell(script):
    return subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
    )


def save(files):
    for name, values in files.items():
        np.save(name, values)


def save_other_formats():
    """The files that are not .npy."""
    for name in "huge.f32.gz", "x.f32.gz":
        Path(name).write_bytes(gzip.compress(np.float32(DIGITS).tobytes()))
    end = 3072 + 2 * 768 * 768
    bias = {"dtype": "F32", "shape": [768], "data_offsets": [0, 3072]}
    weight = {"dtype": "BF16", "shape": [768, 768], "data_offsets": [3072, end]}
    header = json.dumps({"bias": bias, "weight": weight}).encode()
    Path("model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(end))


def first_line(block):
    return block.splitlines()[0]


def skip_without_mpi(block):
    if "spanwide-mpi" in block and not (BIN / "spanwide-mpi").exists():
        pytest.skip("spanwide-mpi is not built")


@pytest.mark.parametrize("block", TRANSCRIPTS, ids=first_line)
def test_a_transcript_is_what_the_command_prints(block):
    skip_without_mpi(block)
    assert block.startswith("$ ")
    save_other_formats()
    for start, files in FILES.items():
        if block.startswith(f"$ spanwide {start}"):
            save(files)
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        done = shell(command)
        assert done.stdout == expected
        assert (done.returncode != 0) == expected.startswith("spanwide: ")


@pytest.mark.parametrize("block", SCRIPTS, ids=first_line)
def test_a_script_succeeds(block):
    skip_without_mpi(block)
    matrix = np.arange(12, dtype=np.float32).reshape(4, 3)
    save(dict.fromkeys(["x", "weights", "table", "shard-0", "shard-1"], matrix))
    save({"rows": [2, 0], "gradients": matrix[:2]})
    save_other_formats()
    done = shell(block.replace("--backend cuda", "--backend cpu"))
    assert done.returncode == 0, done.stdout
