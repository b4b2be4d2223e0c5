"""Rehearses the GPU benchmark's groups on CPU tensors. SPANWIDE_BUILD names the build folder."""

import math
import os
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
import torch

sys.path.append(str(Path(__file__).resolve().parents[3] / "bench"))
from workloads import answers  # noqa: E402
from catalogue import groups  # noqa: E402
from measuring import results  # noqa: E402
import run  # noqa: E402
from measuring import timing  # noqa: E402
from calls.libraries import Ours, Peers  # noqa: E402
from catalogue.rows import all_rows  # noqa: E402
from measuring.table import Table, is_right  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:index_reduce")
BUILD = Path(os.environ["SPANWIDE_BUILD"])
GROUPS = groups.all_groups(seed=1, count=10, most=2**12)
INTEGERS = {2: torch.int16, 4: torch.int32, 8: torch.int64}


@pytest.fixture
def main(monkeypatch: pytest.MonkeyPatch, tmp_path: Path):
    def call(*arguments: str) -> tuple[int, list[results.Result]]:
        common = ["--backend", "cpu", "--build", str(BUILD), "--csv", str(tmp_path / "out.csv")]
        monkeypatch.setattr(sys, "argv", ["run.py", *common, *arguments])
        return run.main(), results.read(tmp_path / "out.csv")

    return call


def test_every_group_runs_and_is_right(main) -> None:
    status, found = main("--count", "30")
    ids = [result.row for result in found if result.milliseconds]
    assert status == 0
    assert [ids.count(f"W{n}") for n in range(1, 9)] == [65, 30, 30, 20, 21, 22, 11, 4]


@pytest.mark.parametrize("group", GROUPS, ids=lambda group: group.name)
def test_one_wrong_bit_is_caught(group: groups.Group) -> None:
    ours = Ours(BUILD, "cpu")
    for row in group.rows:
        workload = row.make(Peers(BUILD))
        bits = workload.output.view(-1).view(INTEGERS[workload.output.element_size()])
        assert is_right(workload, ours), row.work
        for position in (0, -1):

            def wrongly(backend: Ours) -> None:
                workload.ours(backend)
                bits[position] ^= 1

            assert not is_right(replace(workload, ours=wrongly), ours), row.work


@pytest.mark.parametrize(
    "op, terms, right",
    [
        ("sum", [1, 2**-53], 1),
        ("sum", [1 + 2**-52, 2**-53], 1 + 2**-51),
        ("sum", [1, 2**-53, 2**-400], 1 + 2**-52),
        ("sum", [2.0**400, 3, -(2.0**400)], 3),
        ("mean", [1, math.nan, 0, 0], 1 / 3),
        ("norm2", [1, 1], math.sqrt(2)),
        ("norm2", [1, 2**-26, 2**-53], 1),
        ("norm2", [1, 2**-26, 2**-53, 2**-200], 1 + 2**-52),
    ],
)
def test_only_the_rounded_result_passes(op: str, terms: list[float], right: float) -> None:
    check = answers.rounding_check(op, torch.tensor([terms], dtype=torch.float64))
    tried = [right, math.nextafter(right, 0), math.nextafter(right, 9), -right, math.nan]
    passing = [each for each in tried if check(torch.tensor([each], dtype=torch.float64))]
    assert passing == [right]


def test_squares_are_exact_across_chunks(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(answers, "CHUNK", 64)
    lines = torch.randn(3, 100, dtype=torch.float64).mul(20).exp()
    expected = [sum(Fraction(each) ** 2 for each in line) for line in lines.tolist()]
    assert answers.exact_sums_of_squares(lines) == expected


def test_a_wrong_result_fails_the_run(main, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(Ours, "__call__", lambda *_: None)
    status, found = main("W8")
    assert status == 1 and [result.verdict for result in found] == ["WRONG"] * 6


def test_a_row_that_raises_fails_the_run_but_stops_no_other(
    main, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    def refuse(*_: object, **__: object) -> None:
        raise RuntimeError("no histc today")

    monkeypatch.setattr(torch, "histc", refuse)
    status, found = main("W7", "W8")
    assert status == 1
    assert [result.row for result in found if result.milliseconds] == ["W7"] * 5 + ["W8"] * 4
    printed = capsys.readouterr().out
    assert printed.count("FAILED with RuntimeError: no histc today") == 6
    assert "11 rows, of which 6 FAILED" in printed


def test_a_missed_target_is_only_shown(monkeypatch: pytest.MonkeyPatch) -> None:
    times = iter([1, 8, 2, 1])  # Ours and the peer's alternate.
    monkeypatch.setattr(timing, "wall_ms", lambda _: next(times))
    rows = GROUPS[0].rows[:2]
    table = Table([Ours(BUILD, "cpu")], Peers(BUILD), 1)
    assert table.print_group(groups.Group("W1", "two", rows, 1.2, 0.7)) == [
        "W1 two: 2 rows; geometric mean 2.000 (target 1.20, met); "
        f"worst 0.500 (target 0.70, missed) in {rows[1].work}"
    ]
    assert table.passed


def test_the_seed_chooses_the_shapes(main) -> None:
    def shapes(seed: str) -> list[str]:
        return [result.work for result in main("W2", "W3", "--count", "3", "--seed", seed)[1]]

    assert shapes("5") == shapes("5") != shapes("6")


def test_drawn_shapes_stay_in_their_ranges() -> None:
    random = Random(1)
    for _ in range(2000):
        reduction, scatter = groups.drawn_reduction(random), groups.drawn_scatter(random)
        assert 2**14 <= math.prod(reduction.shape) <= 2**27
        assert 1 <= len(reduction.axes) <= len(reduction.shape) <= 4
        assert 2**14 <= scatter.count * scatter.width <= 2**26 and 1 <= scatter.width <= 1024


def test_a_row_brings_the_one_that_it_is_compared_with() -> None:
    others = [row.work for row in run.chosen_rows(all_rows(), {"S9"}) if row.id != "S9"]
    assert others == ["add 2^28 f32 into 2^28"]


def test_on_a_gpu_the_refill_and_the_eviction_precede_each_timed_run(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    log: list[str] = []

    class Event:
        def __init__(self, enable_timing: bool) -> None:
            self.record = lambda: log.append("|")
            self.elapsed_time = lambda _: 1.0

    def note(workload):
        monkeypatch.setattr(workload.output, "fill_", lambda _: log.append("f"), raising=False)
        peers = {"PyTorch racing": lambda: log.append("P")}
        return replace(workload, ours=lambda _: log.append("S"), peers=peers)

    monkeypatch.setattr(torch.cuda, "Event", Event)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda: (0, 0))
    monkeypatch.setattr(torch.cuda, "synchronize", lambda: None)
    monkeypatch.setattr(torch.cuda, "_sleep", lambda _: None)
    monkeypatch.setattr(timing, "evict_l2", lambda: log.append("e"))
    ours = Ours(BUILD, "cpu")
    ours.name = "cuda"
    row = next(row for row in GROUPS[2].rows if row.work.startswith("max"))
    noted = replace(row, make=lambda peers: note(row.make(peers)))
    Table([ours], Peers(BUILD), 1).print_group(groups.Group("W3", "one", [noted], 0, 0))
    checked, warmed, turn = "fS", "SP", "fe|S|fe|P|"
    assert "".join(log) == checked + warmed + turn * 12
