#!/usr/bin/env python3
"""Updates the README's chart, and the table in docs/performance.md, from docs/performance.csv."""

import re
from pathlib import Path

from measuring import results

DOCS = Path(__file__).resolve().parent.parent / "docs"
RESULTS = {result.work: result for result in results.read(DOCS / "performance.csv")}
TABLE_ROW = re.compile(r"^\| [RHSMNW]\d+ \| (.*?) \|.*", re.MULTILINE)

# Each bar has a label, the work of a row, and one of that row's peers.
BARS = [
    ("Sum, correctly rounded", "sum 2^30 f32 normal", "CUB"),
    ("Sums of segments of 32", "sum 2^28 f32 segments of 32", "CUB"),
    ("Histogram, 4,096 bins", "2^30 f32 in 4096 bins even", "PyTorch"),
    ("Histogram, 2^20 bins", "2^30 i32 in 1048576 bins even", "PyTorch"),
    ("Scatter, ascending", "scatter 2^30 ascending, local", "cuSPARSE"),
    ("Scatter, in random order", "scatter 2^30 random", "cuSPARSE"),
    ("Scatter-add, deterministic", "add 2^28 f32 into 2^28", "PyTorch"),
    ("Embedding gradient", "add 2^20 x 768 bf16 into 50257 Zipf", "embedding_dense_backward"),
    ("Dot product", "dot 2^28 f32", "PyTorch"),
    ("Sparse product", "CSR 2^22 rows of 27 f32", "cuSPARSE"),
    ("Scan, correctly rounded", "scan 2^28 f32", "CUB"),
    ("Transposing copy", "transposing copy 2^30 f32", "PyTorch"),
    ("Uniform random fill", "uniform 2^30 f32", "cuRAND"),
    ("Normal random fill", "normal 2^30 f32", "cuRAND"),
]
# Each of these has a label and a group, whose mean and worst row each get a bar.
GROUPS = [
    ("Reductions of real shapes", "real reductions"),
    ("Scatters of real shapes", "real scatters"),
]


def labels_and_ratios() -> list[tuple[str, float]]:
    bars = []
    for label, work, peer in BARS:
        ms = RESULTS[work].milliseconds
        library = "PyTorch" if peer == "embedding_dense_backward" else peer
        bars.append((f"{label}, against {library}", float(ms[peer]) / float(ms["spanwide"])))
    for label, group in GROUPS:
        for figure in ("geometric mean", "worst"):
            ratio = float(RESULTS[f"{group}, {figure}"].ratio)
            bars.append((f"{label}, {figure}, against PyTorch", ratio))
    return bars


def table_row(work: str) -> str:
    result = RESULTS[work]
    peers = dict(result.milliseconds)
    ours = peers.pop("spanwide", "")  # A group's mean and worst have no times.
    ratio = f"{result.ratio} x {result.against}"
    if result.verdict == "missed":
        ratio = f"**{ratio}**"
    peers_text = ", ".join(map(" ".join, peers.items()))
    return f"| {result.row} | {work} | {ours} | {peers_text} | {ratio} |"


def with_current_figures(page: str) -> str:
    """The page chooses its rows by their work, and the rest of each comes from the CSV."""
    return TABLE_ROW.sub(lambda row: table_row(row[1]), page)


def caption(ratio: float) -> str:
    return f"{ratio:.3g}×"


def draw_chart() -> None:
    # The tests import this module on machines without Matplotlib.
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    labels, ratios = zip(*labels_and_ratios())
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "spanwide"})
    figure = Figure(figsize=(9.5, 5.6), layout="constrained")
    panel = figure.subplots()
    colours = ["#0072b2" if ratio >= 1 else "#e69f00" for ratio in ratios]
    bars = panel.barh(labels, [ratio - 1 for ratio in ratios], left=1, color=colours)
    panel.bar_label(bars, [caption(ratio) for ratio in ratios], padding=3)
    panel.set(xscale="log", xlim=(0.18, 45), xlabel="spanwide's speed over the peer's, on an H200")
    panel.set_xticks([1 / 4, 1, 4, 16], ["1/4", "1", "4", "16"])
    panel.axvline(1, color="black", linewidth=1)
    panel.minorticks_off()
    panel.invert_yaxis()
    figure.savefig(DOCS / "headline.svg", metadata={"Date": None})


def main() -> None:
    page = DOCS / "performance.md"
    page.write_text(with_current_figures(page.read_text(encoding="utf-8")), encoding="utf-8")
    draw_chart()


if __name__ == "__main__":
    main()
