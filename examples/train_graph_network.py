"""Trains a PyTorch Geometric model twice, without and then with spanwide, and compares the weights.

On a GPU, PyTorch's scatters race, and its two runs end apart. With spanwide they end equal.
"""

import argparse
import hashlib

import torch
import torch.nn.functional as F
from torch_geometric.nn.models import GAT

import spanwide.torch

FEATURES, CLASSES = 32, 4


def train(nodes: int, steps: int, device: str) -> tuple[float, str]:
    """Gives the last loss, and a digest of the weights."""
    torch.manual_seed(0)
    labels = torch.randint(CLASSES, (nodes,))
    features = torch.randn(nodes, FEATURES) + F.one_hot(labels, FEATURES)
    # A few nodes get most of the edges, as in a real graph.
    edges = (nodes * torch.rand(2, 10 * nodes) ** torch.tensor([[1], [4]])).long()
    labels, features, edges = (each.to(device) for each in (labels, features, edges))
    model = GAT(FEATURES, 64, num_layers=3, out_channels=CLASSES).to(device)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(steps):
        optimizer.zero_grad()
        loss = F.cross_entropy(model(features, edges), labels, reduction="none").mean()
        loss.backward()
        optimizer.step()
    weights = b"".join(each.numpy(force=True).tobytes() for each in model.parameters())
    return loss.item(), hashlib.sha256(weights).hexdigest()[:16]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=20_000)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    options = parser.parse_args()
    if min(options.nodes, options.steps) < 1:
        parser.error("--nodes and --steps must be at least 1")

    def train_twice(name: str) -> None:
        runs = [train(options.nodes, options.steps, options.device) for _ in range(2)]
        for loss, digest in runs:
            print(f"{name}: loss {loss:.6f}, weights {digest}")
        print(f"{name}: the weights {'are equal' if runs[0] == runs[1] else 'differ'}")

    train_twice("PyTorch")
    spanwide.torch.enable(strict=True)
    train_twice("spanwide")
    print(spanwide.torch.report())


if __name__ == "__main__":
    main()
