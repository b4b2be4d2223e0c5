"""--compare, and the stored format of reports."""

import json
from pathlib import Path

import pytest
from conformance_runs import PLUGIN, conformance
from released import changed_groups

# These are never to be edited: every later release must read them and agree. 0.1.0 wrote the first.
# 0.2.0's `spanwide report` wrote the second, which is cut to the new operations' literal cases.
STORED = Path(__file__).with_name("report-version-1.json")
STORED_WITH_FACTS = Path(__file__).with_name("report-version-1-with-facts.json")
SUMS = ("--filter", "sum/literal/*")
CASE = "sum/literal/f32-tie"


def report(path, *words, **options):
    conformance("--report", path, *words, **options)
    return path


@pytest.fixture
def first(tmp_path):
    return report(tmp_path / "first.json", *SUMS)


@pytest.fixture
def second(tmp_path):
    return report(tmp_path / "second.json", "--backend", PLUGIN, *SUMS)


def edit(path, change):
    contents = json.loads(path.read_text())
    change(contents)
    path.write_text(json.dumps(contents))
    return path


def case_of(contents):
    return contents["runs"][0]["cases"][CASE]


def compared(*paths, status):
    return json.loads(conformance("--compare", "--json", *paths, status=status).stdout)


def test_stored_report_agrees_with_this_build(tmp_path):
    stored = json.loads(STORED.read_text())
    filters = [word for glob in stored["filters"] for word in ("--filter", glob)]
    result = compared(STORED, report(tmp_path / "new.json", *filters), status=0)
    assert result["common"] == len(stored["runs"][0]["cases"])


def test_stored_report_with_facts_agrees_with_this_build(tmp_path):
    (run,) = json.loads(STORED_WITH_FACTS.read_text())["runs"]
    new = report(tmp_path / "new.json", "--filter", "*/literal/*")
    assert compared(STORED_WITH_FACTS, new, status=0)["common"] == len(run["cases"]) > 0


def test_full_tier_keeps_its_released_names():
    names = conformance("--list", "--tier", "full").stdout.split()
    assert changed_groups("full", dict.fromkeys(names, "")) == []


def test_backends_agree(first, second):
    lines = conformance("--compare", first, second).stdout.splitlines()
    assert lines[0].startswith("Run 1: cpu_ref on ") and lines[1].startswith("Run 2: planted on ")
    assert lines[2].endswith(" and 0 only in some; 0 differ, failed or were skipped")


def test_one_file_may_hold_both_runs(tmp_path):
    both = report(tmp_path / "both.json", "--backend", "cpu_ref", "--backend", PLUGIN, *SUMS)
    assert [run["backend"] for run in compared(both, status=0)["runs"]] == ["cpu_ref", "planted"]


def test_only_common_cases_are_compared(first, tmp_path):
    result = compared(first, report(tmp_path / "one.json", "--filter", CASE), status=0)
    assert result["common"] == 1 and result["partial"] > 0


def test_a_different_digest_fails(first, second, tmp_path):
    third = edit(
        report(tmp_path / "third.json", *SUMS), lambda r: case_of(r).update(digest="0" * 32)
    )
    digest = case_of(json.loads(first.read_text()))["digest"]
    result = compared(first, second, third, status=1)
    assert result["differences"] == {CASE: [digest, digest, "0" * 32]}
    assert f"DIFFERS {CASE}\n" in conformance("--compare", first, third, status=1).stdout


@pytest.mark.parametrize(
    "fault, status, verdict",
    [("reduce:sums-in-float", 1, "failed"), ("histogram:missing", 0, "skipped")],
)
def test_runs_that_fail_or_skip_alike_do_not_agree(tmp_path, fault, status, verdict):
    words = ["--backend", PLUGIN, "--filter", "*/literal/f32-*"]
    paths = [report(tmp_path / name, *words, status=status, fault=fault) for name in "ab"]
    differences = compared(*paths, status=1)["differences"]
    assert {tuple(row) for row in differences.values()} == {(verdict, verdict)}


def test_nothing_to_compare_is_no_pass(first, tmp_path):
    others = report(tmp_path / "others.json", "--filter", "min/literal/*")
    assert "no case in common" in conformance("--compare", first, others, status=1).stderr
    seeded = report(tmp_path / "seeded.json", "--seed", 2, *SUMS)
    assert "has seed 2" in conformance("--compare", first, seeded, status=1).stderr
    assert "very same run" in conformance("--compare", first, first, status=1).stderr
    assert "needs two reports" in conformance("--compare", first, status=2).stderr
    assert "needs two reports" in conformance("--compare", status=2).stderr


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda r: r.update(version=2), "is a version 2 report"),
        (lambda r: r.pop("format"), "not a conformance report"),
        (lambda r: r.pop("seed"), "lacks its seed"),
        (lambda r: r.update(runs={}), "lacks its seed or its runs"),
        (lambda r: case_of(r).pop("digest"), f"{CASE} lacks a valid"),
        (lambda r: case_of(r).update(verdict="fine"), f"{CASE} lacks a valid"),
    ],
)
def test_damaged_reports_are_refused(first, second, change, message):
    error = conformance("--compare", first, edit(second, change), status=1).stderr
    assert message in error and str(second) in error


def test_unreadable_files_are_named(first, second, tmp_path):
    second.write_bytes(second.read_bytes()[:500])
    for path, message in [
        (second, "not a conformance report: line"),
        (tmp_path, "Is a directory"),
        (tmp_path / "absent", "No such file"),
    ]:
        error = conformance("--compare", first, path, status=1).stderr
        assert message in error and str(path) in error


def test_resaved_report_with_unknown_keys_is_read(first, second):
    edit(second, lambda r: (r.update(note="mine"), case_of(r).update(watts=300)))
    second.write_bytes(b"\xef\xbb\xbf" + second.read_bytes().replace(b', "', b',\r\n"'))
    assert compared(first, second, status=0)["agree"]
