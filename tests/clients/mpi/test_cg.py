"""examples/cg.c prints what the same steps give in rational arithmetic, wherever it runs."""

import os
import struct
import subprocess
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

SIDE = 5


def printed(*words, backend="cpu"):
    environment = {**os.environ, "SPANWIDE_BACKEND": backend}
    return subprocess.check_output(words, env=environment, text=True)


def dot(one, other):
    return float(sum(Fraction(a) * Fraction(b) for a, b in zip(one, other)))


def multiply_add(a, x, y):
    return [dot((a, 1), pair) for pair in zip(x, y)]


def laplacian(values):
    cube = dict(zip(product(range(SIDE), repeat=3), values))
    steps = [step for step in product((-1, 0, 1), repeat=3) if sum(map(abs, step)) <= 1]
    weights = [-1 if any(step) else 6 for step in steps]
    return [
        dot(weights, [cube.get((z + k, y + j, x + i), 0) for k, j, i in steps]) for z, y, x in cube
    ]


@cache
def expected():
    drawn = printed(
        os.environ["SPANWIDE_COMMAND"],
        *f"random uniform --seed 0 --dtype f64 --shape {SIDE**3}".split(),
    )
    direction = residual = [float(word) for word in drawn.split()]
    solution, iterations = [0.0] * SIDE**3, 0
    first = squares = dot(residual, residual)
    while squares / first > 1e-20:
        bent = laplacian(direction)
        step = squares / dot(direction, bent)
        solution = multiply_add(step, direction, solution)
        residual = multiply_add(-step, bent, residual)
        before, squares = squares, dot(residual, residual)
        direction, iterations = multiply_add(squares / before, direction, residual), iterations + 1
    assert laplacian(solution) == pytest.approx([float(word) for word in drawn.split()], abs=1e-9)
    bits = struct.unpack(f"{SIDE**3}Q", struct.pack(f"{SIDE**3}d", *solution))
    return iterations, squares, sum(each * (2 * i + 1) for i, each in enumerate(bits)) % 2**64


def outcome(*words, backend="cpu"):
    iterations, *_, squares, _, checksum = printed(*words, str(SIDE), backend=backend).split()
    return int(iterations), float.fromhex(squares.rstrip(",")), int(checksum, 16)


@pytest.mark.parametrize("backend", os.environ["BACKENDS"].split())
def test_on_each_backend(backend):
    assert outcome(os.environ["CG"], backend=backend) == expected()


@pytest.mark.parametrize("ranks", "123")
def test_on_ranks(ranks):
    assert outcome(os.environ["MPIEXEC"], "-n", ranks, os.environ["CG_ON_RANKS"]) == expected()
