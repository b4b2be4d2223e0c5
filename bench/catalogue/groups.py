"""Lists the groups of rows that are judged together, by their geometric mean and their worst."""

import math
from dataclasses import dataclass, replace
from random import Random
from typing import Callable, Iterable, Iterator

from workloads.base import USUAL

from catalogue import real_shapes
from catalogue.cases import Bincount, Case, HostileScatter, HostileSum, Indexing, Reduction
from catalogue.rows import Row

FLOATS = ("bf16", "f32", "f64")


@dataclass
class Group:
    id: str
    name: str
    rows: list[Row]
    mean_target: float  # A target is 0 if the group has none.
    worst_target: float
    against: str = "PyTorch default"


def length_near(random: Random, power: float) -> int:
    """Half of the lengths are powers of two, as in models, and the others are arbitrary."""
    return round(math.pow(2, round(power) if random.random() < 0.5 else power))


def drawn_reduction(random: Random) -> Reduction:
    rank = random.randint(1, 4)
    shape: tuple[int, ...] = (1,)
    while min(shape) < 2 or not 2**14 <= math.prod(shape) <= 2**27:
        power = random.uniform(14, 27)
        cuts = sorted([0, power, *(random.uniform(0, power) for _ in range(rank - 1))])
        shape = tuple(length_near(random, end - start) for start, end in zip(cuts, cuts[1:]))
    mask = random.randrange(1, 2**rank)
    axes = tuple(axis for axis in range(rank) if mask >> axis & 1)
    op = random.choice(("sum", "mean", "norm2", "max"))
    return Reduction(op, random.choice(FLOATS), shape, axes)


def drawn_scatter(random: Random) -> Indexing:
    width = length_near(random, random.uniform(0, 10))
    count = min(math.ceil(2 ** random.uniform(14, 26) / width), 2**26 // width)
    # The table has from a 256th to twice as many rows as there are indices.
    slots = max(16, round(count * 2 ** random.uniform(-8, 1)))
    op, pattern = random.choice(("add", "max")), random.choice(("random", "sorted", "zipf"))
    return Indexing(op, random.choice(FLOATS), count, width, slots, pattern)


def sums_by_slot(type: str) -> Iterator[Case]:
    for power in range(17, 22):
        yield Indexing("add", type, 2**26, 1, 2**power)
        yield Bincount(type, 2**26, 2**power)


def short_gathers() -> Iterator[Case]:
    for type in FLOATS:
        for width in (2, 3, 4, 5, 8, 12, 16):
            yield Indexing("gather", type, 3 * 2**24 // width, width, 2**18)


def hostile_cases() -> Iterator[Case]:
    shapes = (
        ((2**26,), 0),
        ((2**14, 2**12), 1),
        ((2**12, 2**14), 0),
        ((2**20, 64), 1),
        ((2**24, 4), 1),
    )
    for type in FLOATS:
        for shape, axis in shapes:
            for data in ("tie", "near tie", "cancelling", "outlier"):
                yield HostileSum(type, shape, axis, data)
        for data in ("equal", "outlier", "spread"):
            yield HostileScatter(type, 2**24, 2**17, data)


def all_groups(seed: int, count: int, most: int) -> list[Group]:
    """W2 and W3 each draw `count` shapes. Arrays of more than `most` elements are cut down."""

    def drawn(draw: Callable[[Random], Case]) -> list[Case]:
        random = Random(seed)
        return [draw(random) for _ in range(count)]

    def group(id: str, name: str, cases: Iterable[Case], mean: float, worst: float) -> Group:
        return Group(id, name, [case.row(id, most) for case in cases], mean, worst)

    return [
        group("W1", "real reductions", real_shapes.reductions(), 1.2, 0.7),
        group("W2", "drawn reductions", drawn(drawn_reduction), 1.1, 0.6),
        group("W3", "drawn scatters", drawn(drawn_scatter), 0.9, 0.35),
        group("W4", "f32 sums by slot", sums_by_slot("f32"), 0.8, 0.8),
        group("W4", "f64 sums by slot", sums_by_slot("f64"), 0.45, 0.45),
        group("W5", "gathers of short rows", short_gathers(), 0.95, 0.95),
        group("W6", "real scatters", real_shapes.scatters(), 0, 0),
        group("W7", "real histograms", real_shapes.histograms(), 0, 0),
        group("W8", "real gathers", real_shapes.gathers(), 0, 0),
        replace(group("W9", "hostile data", hostile_cases(), 0, 0.1), against=USUAL),
        group("W10", "indexing along an axis", real_shapes.along_axes(), 0, 0),
        group("W11", "segments of rows", real_shapes.row_segments(), 0, 0),
    ]
