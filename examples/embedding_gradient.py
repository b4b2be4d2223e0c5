"""Compares how many distinct embedding gradients spanwide and other libraries give for one batch.

Each row of the gradient is the sum of the upstream rows of its token. spanwide rounds that sum
once, so its order cannot matter. The others round after each term, and a GPU's atomics choose a
new order on each run. It needs NumPy, and PyTorch for the comparison with that.
"""

import argparse
import hashlib
import importlib.util
from collections.abc import Callable
from typing import Any

import numpy as np

import spanwide as sw

Host = np.ndarray[Any, Any]
Method = Callable[[Host, Host], Host]  # It maps tokens and upstream rows to the gradient.


def make_batch(vocabulary: int, tokens: int, width: int) -> tuple[Host, Host]:
    """As in text, a token's frequency falls with its rank."""
    draw = sw.Generator(seed=0)
    shifts = np.asarray(draw.integers(vocabulary.bit_length(), size=tokens))
    ranks = np.asarray(draw.integers(vocabulary, size=tokens)) >> shifts
    return ranks, np.asarray(draw.standard_normal((tokens, width), "float32"))


def plain_methods(shape: tuple[int, int], device: sw.Device) -> dict[str, Method]:
    def with_spanwide(tokens: Host, upstream: Host) -> Host:
        gradient = sw.zeros(shape, "float32", device=device)
        index, rows = sw.asarray(tokens, device=device), sw.asarray(upstream, device=device)
        sw.scatter(gradient, index, rows, "add")
        return np.asarray(gradient.to_device("host"))

    def with_numpy(tokens: Host, upstream: Host) -> Host:
        gradient = np.zeros(shape, np.float32)
        np.add.at(gradient, tokens, upstream)
        return gradient

    return {"spanwide": with_spanwide, "NumPy add.at": with_numpy}


def torch_methods(shape: tuple[int, int], device: sw.Device) -> dict[str, Method]:
    import torch

    from spanwide.torch import exact

    place = torch.from_dlpack(sw.zeros(1, device=device)).device
    if place.type == "cuda":
        torch.cuda.set_device(place)  # PyTorch only lends tensors of its current GPU.

    def method(lookup: Callable[[Any, Any], Any] | None) -> Method:
        def run(tokens: Host, upstream: Host) -> Host:
            index, rows = torch.from_numpy(tokens).to(place), torch.from_numpy(upstream).to(place)
            table = torch.zeros(shape, device=place, requires_grad=lookup is not None)
            if lookup is None:
                return np.asarray(table.index_add_(0, index, rows).cpu().numpy())
            lookup(table, index).backward(rows)
            return np.asarray(table.grad.cpu().numpy())

        return run

    return {
        "spanwide in autograd": exact()(method(torch.embedding)),
        "PyTorch index_add_": method(None),
        "PyTorch embedding": method(torch.embedding),
    }


def digest(gradient: Host) -> str:
    return hashlib.sha256(gradient.data).hexdigest()[:16]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="such as cuda or cpu; by default, SPANWIDE_BACKEND's")
    parser.add_argument("--vocabulary", type=positive, default=50257)
    parser.add_argument("--width", type=positive, default=256)
    parser.add_argument("--tokens", type=positive, default=16384)
    parser.add_argument("--runs", type=positive, default=5)
    options = parser.parse_args()

    device, shape = sw.Device(options.device), (options.vocabulary, options.width)
    tokens, upstream = make_batch(options.vocabulary, options.tokens, options.width)
    print(f"{options.tokens} tokens into {shape[0]} x {shape[1]} float32, on {device}")
    methods = plain_methods(shape, device)
    if importlib.util.find_spec("torch"):
        methods |= torch_methods(shape, device)
    else:
        print("PyTorch is not installed, so there is no comparison with it")

    exact = plain_methods(shape, sw.Device("cpu_ref"))["spanwide"](tokens, upstream)
    orders = [np.random.default_rng(run).permutation(tokens.size) for run in range(options.runs)]
    print(
        f"Distinct gradients from {options.runs} repeats, and from as many shuffles of the batch:"
    )
    print(f"{'method':22}{'repeats':>8}{'shuffles':>10}{'misrounded':>12}  sha256")
    for name, method in methods.items():
        first = method(tokens, upstream)
        repeats = {digest(first)} | {digest(method(tokens, upstream)) for _ in orders[1:]}
        shuffles = {digest(method(tokens[order], upstream[order])) for order in orders}
        misrounded = np.count_nonzero(first != exact)
        print(f"{name:22}{len(repeats):8}{len(shuffles):10}{misrounded:12}  {digest(first)}")


if __name__ == "__main__":
    main()
