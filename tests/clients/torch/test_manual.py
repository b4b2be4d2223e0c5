"""The manual's code, and the example."""

import doctest
import re
import subprocess
import sys
from pathlib import Path

import pytest

import spanwide.torch as st

ROOT = Path(__file__).resolve().parents[3]
MANUAL = (ROOT / "docs/pytorch.md").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/pytorch.md", "docs/recipes.md"])
def test_the_transcripts_are_true(page):
    transcripts = re.findall(r"```pycon\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    test = doctest.DocTestParser().get_doctest("\n".join(transcripts), {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert failed == 0 and attempted > 0


def test_the_manual_names_everything():
    assert [name for name in st.__all__ if not re.search(rf"[`.]{name}\b", MANUAL)] == []


def test_the_readme_repeats_the_manuals_figures():
    rows = re.findall(r"^\|.* ms .*", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert rows and [row for row in rows if row not in MANUAL] == []


def test_two_trainings_end_with_equal_weights(device):
    size = ["--nodes", "300", "--steps", "5"] if device == "cpu" else []
    command = [sys.executable, ROOT / "examples/train_graph_network.py", "--device", device, *size]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    assert "spanwide: the weights are equal" in output and "scatter_add_" in output
    losses = [float(each) for each in re.findall(r"loss ([\d.]+)", output)]
    assert abs(losses[0] - losses[2]) < 0.02 and losses[2] < 1.38  # A guess has log(4).
