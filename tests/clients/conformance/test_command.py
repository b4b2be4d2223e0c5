"""Choosing cases, skips, messages and report files."""

import json
import os
import pty
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from conformance_runs import COMMAND, PLUGIN, conformance, environment, planted_cases

FEW = ("--filter", "*/literal/f32-*")
WRONG_SUMS = "reduce:sums-in-float"


def names(*words):
    return conformance("--list", *words).stdout.splitlines()


def test_names_are_distinct_and_match_themselves_as_globs():
    everything = names("--tier", "all", "--seed", 2**64 - 1)
    assert len(set(everything)) == len(everything)
    assert all(re.fullmatch(r"[a-z0-9/.,:+-]{1,250}", name) for name in everything)


def test_tiers():
    quick, full, large = (names("--tier", tier) for tier in ("quick", "full", "large"))
    assert names() == quick == full[: len(quick)] != full
    assert names("--tier", "ALL") == full + large
    scaled = [name.replace("/large/", "/scaled/") for name in large]
    # A case with billions of results comes again in chunks only when it is scaled down.
    assert scaled == [
        name
        for name in quick
        if "/scaled/" in name and (name in scaled or not name.startswith("chunked-"))
    ]
    operations = {name.split("/")[0] for name in full}
    assert {name.split("/")[0] for name in large} == operations


def test_seed_changes_only_the_random_cases():
    changed = set(names()) ^ set(names("--seed", 7))
    assert {re.search(r"-seed\d+-", name)[0] for name in changed} == {"-seed1-", "-seed7-"}


def test_filters_add_up():
    both = names("--filter", "min/*", "--filter", "fill/*")
    assert both == [name for name in names() if name.startswith(("min/", "fill/"))]
    assert json.loads(conformance("--list", "--json", *FEW).stdout) == {"cases": names(*FEW)}


@pytest.mark.parametrize(
    "words, message",
    [
        (["--filter", "nothing"], "'nothing' matches no case"),
        (["--filter", "sum/*", "--filter", "*/large/*"], "'*/large/*' matches no case"),
        (["--tier", "huge"], "not 'huge'"),
        (["--seed", "-1"], "not '-1'"),
        (["--seed", "1x"], "not '1x'"),
        (["--seed", 2**64], f"not '{2**64}'"),
        (["report.json"], "one too many"),
        (["--list", "--report", "-"], "runs nothing"),
        (["--json", "--junit", "-"], "only one of"),
        (["--compare", "--tier", "full", "a", "b"], "--compare takes"),
    ],
)
def test_wrong_usage(words, message):
    assert message in conformance(*words, status=2).stderr


def test_the_printed_command_repeats_a_failure(tmp_path):
    plugin = tmp_path / "it's $a plugin" / os.path.basename(PLUGIN)
    plugin.parent.mkdir()
    shutil.copy(PLUGIN, plugin)
    words = ["--backend", plugin, "--seed", 9, "--filter", "*-seed9-*", "--fail-fast"]
    first = conformance(*words, status=1, fault="scatter:first-wins").stdout
    failure, command = re.search(r"^(FAIL .*\n.*\n)  repeat: (.*)$", first, re.M).groups()
    assert "not run" in first
    again = subprocess.run(
        command, shell=True, env=environment("scatter:first-wins"), capture_output=True, text=True
    )
    assert again.returncode == 1
    assert failure in again.stdout
    assert "quick: 0 passed, 1 failed, 0 skipped in " in again.stdout


@pytest.mark.parametrize(
    "limit, case, reason",
    [
        ("histogram:missing", "histogram/literal/f32-nan", "not supported"),
        ("random:missing", "random/literal/u32-bits-first", "not supported"),
        ("histogram:no-features", "histogram/literal/weights-tie", "not supported"),
        (
            "device:little-memory",
            "scatter/large/f32-2p32+512-unique",
            "needs 64.25 GiB of host memory, and 1.00 GiB is available",
        ),
        (
            "device:32-bit-sizes",
            "sum/large/u8-broadcast",
            "needs 4294967296 elements, and the backend addresses 2147483647",
        ),
    ],
)
def test_skips_are_listed(limit, case, reason):
    tier = "all" if "/large/" in case else "quick"
    alone = ["--backend", PLUGIN, "--tier", tier, "--filter", case]
    words = [*alone, "--filter", "sum/literal/f32-tie"]
    assert re.search(
        f"SKIP {re.escape(case)}\n  .*{reason}", conformance(*words, fault=limit).stdout
    )
    strict = conformance(*words, "--no-skips", status=1, fault=limit).stdout
    assert re.search(f"FAIL {re.escape(case)}\n  .*{reason}", strict)
    assert "skipped every case" in conformance(*alone, status=1, fault=limit).stderr


def test_report_names_the_backend_that_ran(tmp_path):
    path = tmp_path / "report.json"
    conformance("--backend", PLUGIN, "--seed", 2**64 - 1, "--report", path, *FEW)
    report = json.loads(path.read_text())
    assert (report["format"], report["version"]) == ("spanwide-conformance", 1)
    assert (report["seed"], report["filters"]) == (str(2**64 - 1), [FEW[1]])
    (run,) = report["runs"]
    assert (run["backend"], run["path"]) == ("planted", PLUGIN)
    assert list(run["cases"]) == names(*FEW)
    digests = {case["digest"] for case in run["cases"].values()}
    assert len(digests) == len(run["cases"])
    listed = json.loads(conformance("--backend", "absent,cpu_ref", "--json", *FEW).stdout)
    assert listed["runs"][0]["backend"] == "cpu_ref"


def test_a_later_backend_is_judged_like_the_first():
    words = ["--json", "--filter", "sum/quick-roundings-*"]
    alone = planted_cases(WRONG_SUMS, *words, status=1)
    both = conformance(
        "--backend", "cpu_ref", "--backend", PLUGIN, *words, status=1, fault=WRONG_SUMS
    )
    first, second = json.loads(both.stdout)["runs"]
    assert {case["verdict"] for case in first["cases"].values()} == {"passed"}
    assert [case.get("reason") for case in second["cases"].values()] == [
        case.get("reason") for case in alone.values()
    ]


@pytest.mark.parametrize(
    "fault, status, tag, total",
    [(WRONG_SUMS, 1, "failure", "failures"), ("histogram:missing", 0, "skipped", "skipped")],
)
def test_junit_agrees_with_the_report(tmp_path, fault, status, tag, total):
    cases = planted_cases(fault, *FEW, "--junit", tmp_path / "out.xml", status=status)
    (suite,) = ElementTree.parse(tmp_path / "out.xml").getroot()
    messages = {
        case.get("name"): child.get("message")
        for case in suite.iter("testcase")
        for child in case.iter(tag)
    }
    assert messages == {name: case["reason"] for name, case in cases.items() if "reason" in case}
    assert int(suite.get(total)) == len(messages) > 0
    assert int(suite.get("tests")) == len(suite.findall("testcase")) == len(cases)


def test_odd_device_names_stay_text():
    words = ["--backend", PLUGIN, *FEW]
    report = conformance(*words, "--report", "-", fault="device:odd-name").stdout
    (run,) = json.loads(report)["runs"]
    assert (run["device"], run["driver"]) == ('<a> & "b\t\r\n \x01 é \uffff', r"not UTF-8: \xff")
    junit = conformance(*words, "--junit", "-", fault="device:odd-name").stdout
    device = ElementTree.fromstring(junit).find(".//property[@name='device']")
    assert device.get("value") == '<a> & "b\t\r\n ? é ???'


def test_a_run_that_cannot_start_leaves_files_alone(tmp_path):
    old = tmp_path / "old.json"
    old.write_text("old")
    (tmp_path / "link.xml").symlink_to(old)
    missing = conformance("--backend", "cpu_ref", "--backend", "absent", "--report", old, status=1)
    assert "absent" in missing.stderr and missing.stdout == ""
    assert conformance("--report", old, "--junit", tmp_path / "no/x.xml", status=1).stdout == ""
    for same in (old, tmp_path / "link.xml", f"{tmp_path}/./old.json"):
        assert "same file" in conformance("--report", old, "--junit", same, status=2).stderr
    assert old.read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link.xml", "old.json"]


def test_progress_bar_is_for_terminals():
    assert conformance(*FEW).stderr == ""
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, "conformance", *FEW], env=environment(), stderr=theirs, check=True)
    os.close(theirs)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    assert re.search(rf"quick \[ +\] 0/{len(names(*FEW))}", shown)
    assert shown.endswith("\r\033[K")


def test_verbose_names_each_case():
    lines = conformance("--verbose", *FEW).stderr.splitlines()
    assert [line.split()[:2] for line in lines] == [[name, "passed"] for name in names(*FEW)]
