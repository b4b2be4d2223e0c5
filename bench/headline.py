#!/usr/bin/env python3
"""Draws the README's chart from the table in docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"

# What the bar says, the table's row, and the peer in it.
BARS = [
    ("Sum, correctly rounded", "sum 2^30 f32 normal", "CUB"),
    ("Sums of segments of 32", "sum 2^28 f32 segments of 32", "CUB"),
    ("Histogram, 4,096 bins", "2^30 f32 in 4096 bins even", "PyTorch"),
    ("Histogram, 2^20 bins", "2^30 i32 in 1048576 bins even", "PyTorch"),
    ("Scatter, ascending", "scatter 2^30 ascending, local", "cuSPARSE"),
    ("Scatter, in random order", "scatter 2^30 random", "cuSPARSE"),
    ("Scatter-add, deterministic", "add 2^28 f32 into 2^28", "PyTorch"),
    ("Embedding gradient", "add 2^20 x 768 bf16 into 50257 Zipf", "`embedding_dense_backward`"),
    ("Transposing copy", "transposing copy 2^30 f32", "PyTorch"),
    ("Uniform random fill", "uniform 2^30 f32", "cuRAND"),
    ("Normal random fill", "normal 2^30 f32", "cuRAND"),
]


def labels_and_ratios() -> list[tuple[str, float]]:
    lines = (DOCS / "performance.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if line.startswith("|")]
    bars = []
    for label, work, peer in BARS:
        ours, peers = next(row[3:5] for row in rows if row[2] == work)
        theirs = dict(re.findall(r"([^, ][^,]*) ([0-9.]+)", peers))[peer]
        library = "PyTorch" if peer.startswith("`") else peer
        bars.append((f"{label}, against {library}", float(theirs) / float(ours)))
    return bars


def caption(ratio: float) -> str:
    return f"{ratio:.3g}×"


def main() -> None:
    # Imported here, so that the tests can compare the chart with the table without Matplotlib.
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    labels, ratios = zip(*labels_and_ratios())
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "spanwide"})
    figure = Figure(figsize=(8.5, 3.8), layout="constrained")
    panel = figure.subplots()
    colours = ["#0072b2" if ratio >= 1 else "#e69f00" for ratio in ratios]
    bars = panel.barh(labels, [ratio - 1 for ratio in ratios], left=1, color=colours)
    panel.bar_label(bars, [caption(ratio) for ratio in ratios], padding=3)
    panel.set(xscale="log", xlim=(0.55, 45), xlabel="spanwide's speed over the peer's, on an H200")
    panel.set_xticks([1, 2, 4, 8, 16, 32], ["1", "2", "4", "8", "16", "32"])
    panel.axvline(1, color="black", linewidth=1)
    panel.minorticks_off()
    panel.invert_yaxis()
    figure.savefig(DOCS / "headline.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
