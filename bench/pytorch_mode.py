"""Times spanwide.torch beside PyTorch's default and deterministic modes, and prints a table.

A time is the median over rounds of many steps, from the host, with the GPU waited for at each
round's ends. Beside it stands the number of different results in five runs.
"""

import argparse
import contextlib
import os
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch_geometric.nn import GATConv, GCNConv

import spanwide.torch

Step = Callable[[], list[torch.Tensor]]
NODES, EDGES, WIDTH = 169_343, 1_166_243, 128


class Row(NamedTuple):
    id: str
    work: str
    make: Callable[[float], Step]  # It takes the share of the full size.
    target: float | None  # It is our least speed over the default's.
    steps: int = 5


def small_sum(_: float) -> Step:
    x = torch.randn(1000)
    return lambda: [x.sum()]


def small_index_add(_: float) -> Step:
    table, index, rows = torch.zeros(100, 16), torch.randint(100, (1000,)), torch.randn(1000, 16)
    return lambda: [table.index_add_(0, index, rows)]


def graph_step(layer: Any, is_skewed: bool, share: float) -> Step:
    nodes, count = int(NODES * share), int(EDGES * share)
    edges = torch.randint(nodes, (2, count))
    if is_skewed:  # The k-th most popular node gets about 1 / k of the first one's edges.
        edges[1] = torch.randperm(nodes)[(nodes ** torch.rand(count).double()).long() - 1]
    features, labels = torch.randn(nodes, WIDTH), torch.randint(WIDTH, (nodes,))
    layers = torch.nn.ModuleList(layer(WIDTH, WIDTH) for _ in range(3))

    def step() -> list[torch.Tensor]:
        x = layers[0](features, edges)
        for each in layers[1:]:
            x = each(x.relu(), edges)
        return list(torch.autograd.grad(F.cross_entropy(x, labels), layers.parameters()))

    return step


def grid_step(is_learned: bool, share: float) -> Step:
    """A learned grid is rough, and has a gradient too. The other is an affine warp."""
    side = max(int(256 * share**0.5), 2)
    images = torch.randn(16, 64, side, side, requires_grad=True)
    warps = torch.eye(2, 3) + 0.1 * torch.randn(16, 2, 3)
    grid = F.affine_grid(warps, images.shape, align_corners=False)
    grid = (grid + 0.1 * torch.randn_like(grid)).requires_grad_() if is_learned else grid

    def step() -> list[torch.Tensor]:
        loss = F.grid_sample(images, grid, align_corners=False).square().mean()
        return list(torch.autograd.grad(loss, [images, grid][: 1 + is_learned]))

    return step


def interpolation_step(share: float) -> Step:
    side = max(int(128 * share**0.5), 2)
    images = torch.randn(16, 64, side, side, requires_grad=True)

    def step() -> list[torch.Tensor]:
        loss = F.interpolate(images, scale_factor=2, mode="bilinear").square().mean()
        return list(torch.autograd.grad(loss, images))

    return step


ROWS = [
    Row("P2", "`sum` of 1,000", small_sum, 0.5, 2000),
    Row("P2", "`index_add_` of 1,000 rows of 16", small_index_add, 0.5, 2000),
    Row("P3", "`GCNConv`, skewed graph", partial(graph_step, GCNConv, True), 1.2),
    Row("P3", "`GATConv`, skewed graph", partial(graph_step, GATConv, True), 1.2),
    Row("P3", "`GCNConv`, even graph", partial(graph_step, GCNConv, False), None),
    Row("P3", "`GATConv`, even graph", partial(graph_step, GATConv, False), None),
    Row("P4", "`grid_sample`, affine grid", partial(grid_step, False), 0.5),
    Row("P4", "`grid_sample`, learned grid", partial(grid_step, True), 0.5),
    Row("P4", "Bilinear `interpolate`", interpolation_step, 0.5),
]


@contextlib.contextmanager
def deterministic() -> Iterator[None]:
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def measure(row: Row, options: argparse.Namespace) -> tuple[float, int, list[torch.Tensor]]:
    """Gives a step's milliseconds, the number of different results, and one of them."""
    results = set()
    for _ in range(5):
        torch.manual_seed(0)
        # Only this context makes the tensors: a default device would slow each later call.
        with torch.device(options.device):
            step = row.make(options.share)
        result = step()
        results.add(hash(b"".join(each.numpy(force=True).tobytes() for each in result)))
    kept = [each.clone() for each in result]
    wait, times = torch.get_device_module(options.device).synchronize, []
    for _ in range(options.rounds):
        wait()
        start = time.perf_counter()
        for _ in range(row.steps):
            step()
        wait()
        times.append((time.perf_counter() - start) / row.steps * 1e3)
    return statistics.median(times), len(results), kept


def cell(milliseconds: float, results: int, *_: object) -> str:
    time = f"{milliseconds * 1e3:.1f} us" if milliseconds < 1 else f"{milliseconds:.1f} ms"
    return f"{time} ({results})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--share", type=float, default=1, help="of the graph and the images")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # The deterministic mode needs it.
    print("| # | Step | Default | Deterministic | spanwide | Speed | Target |")
    print("|---|---|---|---|---|---|---|")
    for row in ROWS:
        default = measure(row, options)
        try:
            with deterministic():
                careful = cell(*measure(row, options))
        except RuntimeError as error:
            if "deterministic implementation" not in str(error):
                raise
            careful = "raises"
        with spanwide.torch.exact(strict=True):
            ours = measure(row, options)
        for mine, theirs in zip(ours[2], default[2]):
            if not (mine - theirs).norm() <= 1e-2 * theirs.norm() + 1e-7:
                raise SystemExit(f"{row.work}: the result is far from PyTorch's")
        if ours[1] > 1:
            raise SystemExit(f"{row.work}: the result does not repeat")
        speed = default[0] / ours[0]
        target = f"{row.target}{', missed' * (speed < row.target)}" if row.target else ""
        cells = [row.id, row.work, cell(*default), careful, cell(*ours), f"{speed:.2f}", target]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
