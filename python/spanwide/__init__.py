"""Array primitives that give the same bits on every backend, for any array with DLPack."""

from . import _native
from ._accumulator import Accumulator
from ._arguments import AxisError
from ._array import Array
from ._bins import Bins, Edges
from ._counting import Counts, bin_counts, channel_counts, joint_counts
from ._creation import asarray, copyto, empty, from_dlpack, frombuffer, full, zeros
from ._device import Device, MemoryStats, build_summary
from ._groups import reduce_by_key
from ._histograms import bincount, histogram, histogram2d, histogramdd
from ._indexing import scatter, scatter_along_axis, take, take_along_axis
from ._moments import count, dot_segments, nanstd, nanvar, std, var, vecdot
from ._products import fma, sparse_matmul
from ._random import Generator
from ._reductions import (
    argmax,
    argmax_and_max,
    argmin,
    argmin_and_min,
    max,
    mean,
    min,
    minmax,
    nanargmax,
    nanargmin,
    nanmax,
    nanmean,
    nanmin,
    nannorm,
    nansum,
    nansumsq,
    norm,
    reduce_segments,
    sum,
    sumsq,
)
from ._scans import cummax, cummin, cumsum

_native.connect()

__version__: str = _native.version

__all__ = [
    "Accumulator",
    "Array",
    "AxisError",
    "Bins",
    "Counts",
    "Device",
    "Edges",
    "Generator",
    "MemoryStats",
    "argmax",
    "argmax_and_max",
    "argmin",
    "argmin_and_min",
    "asarray",
    "bin_counts",
    "bincount",
    "build_summary",
    "channel_counts",
    "copyto",
    "count",
    "cummax",
    "cummin",
    "cumsum",
    "dot_segments",
    "empty",
    "fma",
    "from_dlpack",
    "frombuffer",
    "full",
    "histogram",
    "histogram2d",
    "histogramdd",
    "joint_counts",
    "max",
    "mean",
    "min",
    "minmax",
    "nanargmax",
    "nanargmin",
    "nanmax",
    "nanmean",
    "nanmin",
    "nannorm",
    "nanstd",
    "nansum",
    "nansumsq",
    "nanvar",
    "norm",
    "reduce_by_key",
    "reduce_segments",
    "scatter",
    "scatter_along_axis",
    "sparse_matmul",
    "std",
    "sum",
    "sumsq",
    "take",
    "take_along_axis",
    "var",
    "vecdot",
    "zeros",
]
