"""Writes the stored exports again, from docs/accumulators.md alone."""

import math
import struct
from fractions import Fraction
from pathlib import Path

import pytest

PRIME = 2**61 - 1
SUM, ARGMIN, MINMAX, MEAN, NORM2, VAR, COUNT = 1, 4, 6, 7, 9, 10, 12
I8, I16, U8, U64, F32, F64 = 1, 2, 5, 8, 11, 12
SKIP_NAN, CLOSED, PRODUCTS = 1, 2, 0x100
INTEGER, FLOAT = 1, 2


def checksum(start, words):
    for word in words:
        start = (start * 0x13C6EF372FE94F82 + word) % PRIME
    return start


def signed(bits):
    return (bits + 2**63) % 2**64 - 2**63


def export(state, op, kind, flags=0, axes=1, shape=(-1,), offsets=(), variables=(), edges=()):
    spec = [op, kind, flags, axes, len(shape), *shape, *[0] * (8 - len(shape))]
    spec += [len(offsets), len(variables), *sum(variables, []), *offsets, *edges]
    magic = int.from_bytes(b"\x89SWACC\r\n", "little")
    head = [magic, 1, 4 + len(spec) + 1, len(state), *spec]
    head.append(checksum(1, head))
    check = checksum(head[-1], state)
    words = [*head, 1, *state, check % 2**32, check >> 32]
    return struct.pack(f"<{len(words)}q", *words)


def sum_cell(terms, unit, limbs, counts=False, power=1):
    total = sum(Fraction(term) ** power for term in terms if math.isfinite(term))
    whole = total / Fraction(2) ** unit
    assert whole.denominator == 1
    digits = [int(whole) >> 32 * i & 2**32 - 1 for i in range(limbs - 1)]
    return [
        len(terms) if counts else int(len(terms) > 0),
        int(any(term != 0 or math.copysign(1, term) > 0 for term in terms)),
        int(any(math.isnan(term) or term == math.inf for term in terms)),
        int(any(math.isnan(term) or term == -math.inf for term in terms)),
        *digits,
        -1 if total < 0 else 0,
    ]


def f64_bits(value):
    return struct.unpack("<q", struct.pack("<d", value))[0]


MINUS_ZERO_RANK = 2**31 - 1  # of f32
TIMES = [1e9 + each for each in (4, 7, 13, 16)]

EXPORTS = {
    "sum_of_f32": export(sum_cell([2.0**100, -3 * 2.0**100, 2.0**-149], -149, 12), SUM, F32),
    "means_of_columns": export(
        sum_cell([-32768, -5, 7], 0, 4, counts=True) + sum_cell([1, 2, 3], 0, 4, counts=True),
        MEAN,
        I16,
        shape=(-1, 2),
    ),
    "norm_of_f64": export(
        sum_cell([3 * 2.0**1000, -4 * 2.0**1000], -2148, 135, power=2), NORM2, F64, SKIP_NAN
    ),
    "dot_of_f32": export(
        sum_cell([2.0**200, -(2.0**200), -3 * 2.0**-298], -298, 21), SUM, F32, PRODUCTS
    ),
    "variance_of_f64": export(
        sum_cell(TIMES, -1074, 69, counts=True) + sum_cell(TIMES, -2148, 135, power=2),
        VAR,
        F64,
        SKIP_NAN,
    ),
    "count_of_f32": export(sum_cell([-2, math.inf], -149, 12, counts=True), COUNT, F32),
    "argmin_of_segments": export(
        [1, 2**32 - 1 - MINUS_ZERO_RANK, 2**63 - 1 - 1, *[0, 0, 0], *[1, 0, 0]],
        ARGMIN,
        F32,
        SKIP_NAN,
        shape=(6,),
        offsets=(1, 4, 4, 5),
    ),
    "minmax_of_i8": export([1, 255 - (128 - 3), 128 + 100], MINMAX, I8),
    "weights_in_edges": export(
        sum((sum_cell(bin, -149, 12) for bin in ([-0.0], [math.nan], [0.5, 2])), []) + [0, 1, 0],
        0,
        F32,
        variables=[[U8, 3, CLOSED, I16, 0, 0, 0, 0, 0]],
        edges=(0xFFFF, 1, 2, 3),
    ),
    "joint_counts": export(
        [0, 1, 2, 0, *[0, 0, 1]],
        0,
        0,
        variables=[
            [U64, 2, 0, 0, INTEGER, signed(2**64 - 2), -1, 0, 1],
            [F64, 2, 0, 0, FLOAT, 0, 0, f64_bits(1), 0],
        ],
    ),
}
STORED = Path(__file__).parent / "format-1"


@pytest.mark.parametrize("path", sorted(STORED.iterdir()), ids=lambda path: path.stem)
def test_stored_file_is_what_the_manual_says(path):
    assert path.read_bytes() == EXPORTS[path.stem]


def test_every_export_is_stored():
    assert {path.stem for path in STORED.iterdir()} == set(EXPORTS)
