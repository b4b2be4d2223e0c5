"""Works out the right answers to scatters with PyTorch.

An answer holds only the rows that an index names, so its size does not grow with the table.
"""

import itertools
import math
from dataclasses import dataclass

import torch
from torch import Tensor

from workloads.answers import CHUNK

LIMB_BITS = 32  # 2^29 digits then sum within HEAD_BITS.
HEAD_BITS = 62


def same_bits(left: Tensor, right: Tensor) -> bool:
    as_integer = {2: torch.int16, 4: torch.int32, 8: torch.int64}[left.element_size()]
    return bool(torch.equal(left.view(as_integer), right.view(as_integer)))


def pairs_match(table: Tensor, index: Tensor, values: Tensor) -> bool:
    """Tests that table[index] equals values."""
    pieces = zip(index.split(CHUNK), values.split(CHUNK))
    return all(same_bits(table[some], expected) for some, expected in pieces)


@dataclass
class Answer:
    """Describes what a scatter leaves in a table that was filled with `old`."""

    named: Tensor
    rows: Tensor
    old: int

    def matches(self, table: Tensor) -> bool:
        """This check overwrites the table, which may be too large to copy."""
        if not pairs_match(table, self.named, self.rows):
            return False
        table[self.named] = self.old
        return all(bool((chunk == self.old).all()) for chunk in table.view(-1).split(CHUNK))


def last_wins(index: Tensor, values: Tensor, old: int) -> Answer:
    # This sorts, because PyTorch's atomic maximum is a retry loop, which equal indices stall.
    ordered, positions = index.sort(stable=True)
    named, counts = ordered.unique_consecutive(return_counts=True)
    return Answer(named, values[positions[counts.cumsum(0) - 1]], old)


def maxima(index: Tensor, values: Tensor, old: int) -> Answer:
    named, slot = index.unique(return_inverse=True)
    rows = values.new_full((len(named), *values.shape[1:]), old)
    slots = slot.view(-1, *[1] * (values.dim() - 1)).expand_as(values)
    return Answer(named, rows.scatter_reduce_(0, slots, values, "amax"), old)


def wrapped_sums(index: Tensor, values: Tensor, old: int) -> Answer:
    named, slot = index.unique(return_inverse=True)
    rows = torch.full((len(named),), old).index_add_(0, slot, values.long())
    return Answer(named, rows.to(values.dtype), old)


def rounded_sums(index: Tensor, values: Tensor, old: int) -> Answer:
    """The values must be finite multiples of 2^-900. Limb k counts in 2^(top - k * LIMB_BITS)."""
    named, slot = index.unique(return_inverse=True)
    olds = values.new_full((len(named), *values.shape[1:]), old)
    top = math.frexp(max(float(values.abs().max()), abs(old)))[1] - LIMB_BITS
    step = max(1, CHUNK // values[0].numel())
    limbs: list[Tensor] = []
    for where, terms in ((torch.arange(len(named)), olds), (slot, values)):
        for some, chunk in zip(where.split(step), terms.split(step)):
            rest = chunk.double() * math.ldexp(1, -top)
            for k in itertools.count():
                if k == len(limbs):
                    limbs.append(torch.zeros_like(olds, dtype=torch.int64))
                limbs[k].index_add_(0, some, rest.long())
                if not rest.frac_().mul_(2**LIMB_BITS).any():
                    break
    return Answer(named, round_limbs(limbs, top, values.dtype), old)


def carried(limbs: list[Tensor]) -> list[Tensor]:
    """Propagates carries, so that every limb but the first is in [0, 2^LIMB_BITS)."""
    result = list(limbs)
    for k in range(len(result) - 1, 0, -1):
        result[k - 1] = result[k - 1] + (result[k] >> LIMB_BITS)
        result[k] = result[k] & (2**LIMB_BITS - 1)
    return result


def bit_length(numbers: Tensor) -> Tensor:
    """The length is one too high after 54 leading ones, but those round up either way."""
    return torch.frexp(numbers.double()).exponent.long()


def round_limbs(limbs: list[Tensor], top: int, dtype: torch.dtype) -> Tensor:
    """Rounds to nearest even. A subnormal sum is exact, so it needs no case of its own."""
    sign = torch.where(carried(limbs)[0] < 0, -1, 1)
    head, *lower = carried([limb * sign for limb in limbs])
    exponent = torch.full_like(head, top)
    for limb in lower:
        taken = (HEAD_BITS - bit_length(head)).clamp_(0, LIMB_BITS)
        left = LIMB_BITS - taken
        # The last bit of a full head is a sticky bit: it is set if any dropped bit was.
        head = (head << taken) | (limb >> left) | ((limb >> left << left) != limb)
        exponent -= taken

    precision = 1 - round(math.log2(torch.finfo(dtype).eps))
    dropped = (bit_length(head) - precision).clamp_(min=0)
    kept = head >> dropped
    twice_rest = (head - (kept << dropped)) * 2
    kept += twice_rest + (kept & 1) > (torch.ones_like(head) << dropped)
    unit = ((exponent + dropped + 1023) << 52).view(torch.float64)
    return ((kept * sign).double() * unit).to(dtype)
