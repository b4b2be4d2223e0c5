"""Exact, repeatable scatters and reductions for PyTorch. docs/pytorch.md is the manual."""

# Each of these enters its kernels in the table.
from . import _embeddings, _grid_sample, _histograms, _index_put, _resampling  # noqa: F401
from ._functions import (
    gather,
    index_add,
    index_select,
    mean,
    nanmean,
    nansum,
    norm,
    scatter_add,
    scatter_reduce,
    segment_reduce,
    sum,
    vecdot,
)
from ._mode import NotExact, check, disable, enable, exact, is_enabled
from ._random import rand, randint, randn
from ._report import Report, report
from ._tensors import BadIndex, Refused

__all__ = [
    "BadIndex",
    "NotExact",
    "Refused",
    "Report",
    "check",
    "disable",
    "enable",
    "exact",
    "gather",
    "index_add",
    "index_select",
    "is_enabled",
    "mean",
    "nanmean",
    "nansum",
    "norm",
    "rand",
    "randint",
    "randn",
    "report",
    "scatter_add",
    "scatter_reduce",
    "segment_reduce",
    "sum",
    "vecdot",
]
