"""`spanwide report`."""

import json
import re
import subprocess
from collections import defaultdict

import pytest
from conformance_runs import COMMAND, PLUGIN, conformance, environment


def report(folder, *words, status=0, fault=None, **settings):
    command = [COMMAND, "report", *map(str, words)]
    env = environment(fault) | settings
    result = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert status in (None, result.returncode), result.stdout[-2000:] + result.stderr
    return result


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """What the command printed for the reference, the file's path, and its contents."""
    folder = tmp_path_factory.mktemp("report")
    result = report(folder, status=None)
    (path,) = folder.iterdir()
    return result, path, json.loads(path.read_text())


def test_the_shipped_digests_are_the_references(made):
    result, _, stored = made
    (run,) = stored["runs"]
    folded = defaultdict(int)
    for name, case in run["cases"].items():
        folded[name.split("/")[0]] ^= int(case["digest"], 16)
    assert run["digests"] == {name: f"{digest:032x}" for name, digest in folded.items()}
    lines = "".join(f'{{"{name}", "{digest}"}},\n' for name, digest in run["digests"].items())
    assert run["differing"] == [], f"cli/commands/conformance/report_digests.c must hold:\n{lines}"
    assert result.returncode == 0 and "\nSAME: cpu_ref on " in result.stdout
    assert "\nNo GPU was checked. Why: SPANWIDE_BACKEND=cpu_ref\n" in result.stdout


def test_the_file_is_a_report_with_facts_and_times(made, tmp_path):
    result, path, stored = made
    assert re.fullmatch(r"spanwide-report-\d{8}-\d{6}\.json", path.name)
    assert result.stdout.endswith(f"The report is in {path.name}\n")
    assert stored["info"]["selected"]["backend"] == "cpu_ref" and stored["host"]["kernel"]
    for name, row in stored["runs"][0]["benchmark"].items():
        assert f"{row['bytes'] / row['seconds'] / 1e9:.2f} GB/s" in result.stdout, name
    assert result.stdout.count("GB/s") == 7
    conformance("--backend", PLUGIN, "--filter", "dot/*", "--report", tmp_path / "other.json")
    conformance("--compare", path, tmp_path / "other.json")


def test_a_wrong_device_is_named_and_stored(tmp_path):
    words = ("--backend", PLUGIN, "-o", "wrong.json")
    result = report(tmp_path, *words, status=1, fault="reduce:sums-in-float")
    (run,) = json.loads((tmp_path / "wrong.json").read_text())["runs"]
    assert "sum" in run["differing"] and "fill" not in run["differing"]
    assert "\nNOT THE SAME: " in result.stdout and "\n  Not confirmed: sum" in result.stdout


def test_skipped_cases_are_no_proof_and_the_benchmark_fits_the_memory(tmp_path):
    result = report(tmp_path, "-o", "-", status=1, SPANWIDE_MEMORY_LIMIT="1MiB")
    (run,) = json.loads(result.stdout)["runs"]
    assert "failed" not in {case["verdict"] for case in run["cases"].values()}
    assert run["verdict"] == "INCOMPLETE" and run["benchmark"]["copy"]["elements"] == 2**14


@pytest.mark.parametrize(
    "words, status, message",
    [
        (["--tier", "large"], 2, "--tier all"),
        (["--json", "-o", "-"], 2, "only one of"),
        (["-o", "no/such.json"], 1, "no/such.json"),
        (["--backend", "missing"], 1, "missing"),
    ],
)
def test_mistakes_are_named_and_leave_no_file(tmp_path, words, status, message):
    assert message in report(tmp_path, *words, status=status).stderr
    assert list(tmp_path.iterdir()) == []
