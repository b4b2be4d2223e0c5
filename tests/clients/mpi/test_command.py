"""spanwide-mpi gives the bytes of spanwide, and a failure of one rank ends them all."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

sys.path.insert(0, str(Path(__file__).parents[1] / "cli"))

from harness import APART, EMULATORS, ENVIRONMENT, run, save, save_tensors  # noqa: E402
from harness import without_fast_backends  # noqa: E402
from layouts import LINES, save_inputs  # noqa: E402

BACKENDS = ["cpu", *EMULATORS, "cpu_ref"]
# Each rank leaves its status in a file. A rank that ended with it would have mpirun kill the rest.
RECORD_STATUS = ["bash", "-c", '"$@"; echo $? > statuses/$OMPI_COMM_WORLD_RANK', "bash"]


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("statuses")
    save_inputs()


def launch(lines, status=0, before=(), env=None):
    """One rank for each line."""
    words = [os.environ["MPIEXEC"], "--timeout", "120"]
    for rank, line in enumerate(lines):
        words += [":"] * (rank > 0) + ["-n", "1", *RECORD_STATUS, *(before and before[rank])]
        words += [os.environ["SPANWIDE_MPI"], *line.split()]
    asan = ENVIRONMENT["ASAN_OPTIONS"] + ":detect_leaks=0"
    env = {**ENVIRONMENT, "ASAN_OPTIONS": asan, **(env or {})}
    done = subprocess.run(words, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    statuses = [int(path.read_text()) for path in Path("statuses").iterdir()]
    assert (done.returncode, statuses) == (0, [status] * len(lines)), done.stderr.decode()
    return done


def on_mixed_backends(line, ranks):
    return launch([f"{line} --backend {BACKENDS[rank % 4]}" for rank in range(ranks)])


def failure(lines, status=1, **options):
    Path("out.npy").write_text("old")
    before = sorted(os.listdir())
    done = launch([f"{line} -o out.npy" for line in lines], status, **options)
    assert not done.stdout and done.stderr.count(b"spanwide: ") == 1
    assert Path("out.npy").read_text() == "old" and sorted(os.listdir()) == before
    return done.stderr.decode()


# Each rank is slow to start, so these are only the lines that the ranks share out differently.
@pytest.mark.parametrize(
    "ranks, line",
    [(3, LINES[i]) for i in (2, 8, 12, 17)] + [(2, LINES[i]) for i in (3, 5, 10, 13, 15)],
)
def test_ways_to_share_out_a_file(ranks, line):
    run(*line.split(), "-o", "wanted.npy")
    on_mixed_backends(f"{line} --buffer 600 --check -o got.npy", ranks)
    assert Path("got.npy").read_bytes() == Path("wanted.npy").read_bytes()


def test_a_far_slower_backend_is_told_once():
    lines = ["reduce sum c.npy --backend cpu_ref"] + ["reduce sum c.npy"] * 2
    errors = launch(lines, env=without_fast_backends()).stderr
    assert errors.count(b"much slower") == 1 and b"rank 1: using the much slower backend" in errors


def test_tensors_and_densities():
    values = np.random.default_rng(1).normal(size=(9, 100))
    save_tensors({"x": values, "w": np.where(values > 1, np.nan, abs(values))})
    line = "histogram m.safetensors:x --weights m.safetensors:w --bins 5 --axis 1"
    line += " --density --skip-nan"
    run(*line.split(), "-o", "wanted.f64")
    on_mixed_backends(f"{line} --buffer 2000 -o got.f64", 2)
    assert Path("got.f64").read_bytes() == Path("wanted.f64").read_bytes()
    assert np.isfinite(np.fromfile("got.f64")).sum() == 45
    assert "several tensors" in failure(["reduce sum m.safetensors"] * 2)


@pytest.mark.parametrize(
    "ranks, line",
    [
        (1, "reduce sum c.npy --buffer 256"),
        (2, "histogram c.npy c.npy --bins 3 --axis 0 --json"),
        (2, "reduce sum none.npy"),
        (2, "reduce sumsq c.npy --axis 1 -o -"),
        (7, "reduce argmax five.npy --json"),
        (7, "histogram five.npy none.npy --bins 4 --weights five.npy"),
    ],
)
def test_what_is_printed_with_empty_ranks_too(ranks, line):
    save([1e30, 1, -1e30, 1e30, 2], "five.npy"), save(np.zeros(0), "none.npy")
    assert on_mixed_backends(line, ranks).stdout == run(*line.split(), "--backend=cpu").stdout


def test_each_rank_computes_only_its_share():
    save(np.ones(90))
    line = f"reduce sum x.npy --backend {APART}"
    done = launch([line] * 3, before=[[], ["env", "APART_FLAW=lost chunk"], []])
    assert done.stdout == b"60\n"


def test_the_ranks_compute_side_by_side():
    line = f"reduce sum {save(np.ones((8, 4)))} --axis 1 --buffer 32 --backend {APART}"
    assert launch([line] * 2, env={"APART_PAIR": "marks"}).stdout == b"4\n" * 8
    assert Path("marks").read_text() == "x" * 8


def test_help_is_printed_once():
    assert launch(["--help"] * 2).stdout.count(b"Usage: mpirun") == 1


HISTOGRAM = "histogram x.bin --dtype f32 --bins 3 --range 0 1"


@pytest.mark.parametrize(
    "first, second, cause",
    [
        (HISTOGRAM, f"{HISTOGRAM} --dtype i32", 'on input: this one has {"dtype": "i32"'),
        (HISTOGRAM, f"{HISTOGRAM} --bins 4", "on bins: this one has 4, but rank 0 has 3"),
        ("histogram c.npy --bins 3", "histogram c.npy --bins 3 --range 0 1", "on range"),
        ("histogram c.npy --bins 3", "histogram c.npy --bins 3 --weights c.npy", "on weights"),
        ("reduce sum c.npy", "reduce sum c.npy --buffer 99", "on --buffer"),
        ("reduce var c.npy", "reduce var c.npy --ddof 1", "on ddof"),
        ("reduce sum c.npy", "reduce sum --help", "on command: this one has none"),
    ],
)
def test_ranks_that_disagree(first, second, cause):
    assert f"rank 1: the ranks disagree {cause}" in failure([first, second])


@pytest.mark.parametrize("line", ["reduce sum x.npy --offsets", "histogram x.npy --edges"])
def test_ranks_that_see_different_files_under_one_name(line):
    os.mkdir("other")
    save([1, 2]), save([1, 2], "other/x.npy"), save([0, 1], "y.npy"), save([0, 2], "other/y.npy")
    message = failure([f"{line} y.npy"] * 2, before=[[], ["env", "-C", "other"]])
    assert "disagree on the checksum of the" in message


@pytest.mark.parametrize(
    "rank, line, status, cause",
    [
        (0, "reduce sum gone.npy", 1, "cannot read gone.npy"),
        (1, "reduce sum c.npy --frob", 2, "unknown or ambiguous option '--frob'"),
        (1, "reduce sum c.npy --backend missing", 1, "libspanwide-missing.so"),
        (1, "reduce sum -", 2, "- is not a regular file"),
    ],
)
def test_one_rank_that_cannot_start(rank, line, status, cause):
    message = failure([line if i == rank else "reduce sum c.npy" for i in range(2)], status)
    assert f"rank {rank}: " in message and cause in message


@pytest.mark.parametrize("axes", ["", "--axis 1"])
def test_one_rank_that_fails_on_the_way(axes):
    line = f"reduce sum {save(np.ones((90, 50)))} {axes} --backend {APART}"
    message = failure([line] * 2, before=[[], ["env", "SPANWIDE_MEMORY_LIMIT=8KiB"]])
    assert "rank 1: apart: out of memory" in message


def test_overflows_on_several_ranks_are_counted_together():
    array = np.ones((30, 2), np.int64)
    array[[14, 25]] = 2**63 - 1
    message = failure([f"reduce sum {save(array)} --axis 1"] * 3)
    assert "2 sums do not fit in i64. The first is at position 14 " in message
