"""The figures in the manual and the README agree with the benchmark's CSV."""

import re
import sys

from pages import ROOT, text_of

sys.path.append(str(ROOT / "bench"))
import headline  # noqa: E402
from measuring import results  # noqa: E402

CSV = ROOT / "docs/performance.csv"
PAGE = text_of("docs/performance.md")


def test_the_csv_is_what_the_benchmark_writes(tmp_path):
    results.write(tmp_path / "again.csv", results.read(CSV))
    assert (tmp_path / "again.csv").read_bytes() == CSV.read_bytes()


def test_the_table_has_the_figures_of_the_csv():
    rows = PAGE.partition("|---|\n")[2].partition("\n\n")[0].splitlines()
    assert rows and rows == [headline.table_row(row.split(" | ")[1]) for row in rows]


def test_a_stale_figure_is_updated():
    row = headline.table_row("sum 2^30 f32 normal")
    assert headline.with_current_figures(PAGE.replace(row, row.replace(".", ".0"))) == PAGE


def test_the_table_has_every_row_that_misses_its_target():
    failing = {each.work for each in results.read(CSV) if each.verdict not in ("met", "")}
    assert failing == set(re.findall(r"^\| [RHSMNW]\d+ \| (.*?) \|.*\*\*", PAGE, re.MULTILINE))


def test_the_chart_has_the_figures_of_the_csv():
    labels, ratios = zip(*headline.labels_and_ratios())
    texts = re.findall(r">([^<]+)</text>", text_of("docs/headline.svg"))
    assert [text for text in texts if "against" in text] == list(labels)
    assert [text for text in texts if "×" in text] == list(map(headline.caption, ratios))
    assert f"from {min(ratios):.2f} to {max(ratios):.0f} times]" in text_of("README.md")
