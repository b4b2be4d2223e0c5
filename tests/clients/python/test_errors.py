"""Bad input gives the usual exception, which names the cause, and harms no later call."""

import numpy as np
import pytest

import spanwide as sw

a = np.arange(6.0).reshape(2, 3)
loop = []
loop.append(loop)

REFUSALS = [
    (sw.AxisError, "axis 2", lambda: sw.sum(a, 2)),
    (sw.AxisError, "axis 0", lambda: sw.scatter(np.zeros(()), [0], 1)),
    (ValueError, "twice", lambda: sw.sum(a, (0, -2))),
    (TypeError, "float", lambda: sw.sum(a, 1.0)),
    (TypeError, "a str is not an array", lambda: sw.sum("abc")),
    (TypeError, "NoneType", lambda: sw.sum(None)),
    (TypeError, "complex128", lambda: sw.sum([1j])),
    (TypeError, "is int64, not float64", lambda: sw.sum([1], dtype=float)),
    (TypeError, "is float64, not float32", lambda: sw.max(a, out=np.zeros((), "float32"))),
    (TypeError, "dtype is 'f3'", lambda: sw.sum(a, dtype="f3")),
    (TypeError, "datetime64", lambda: sw.sum(np.datetime64("2020-01-01"))),
    (TypeError, "datetime64", lambda: sw.sum(np.zeros(2, "M8[s]"))),
    (TypeError, "timedelta64", lambda: sw.sum(np.timedelta64(1, "ns"))),
    (TypeError, "timedelta64", lambda: sw.sum([np.timedelta64(1, "ns"), 0.5])),
    (TypeError, "complex128", lambda: sw.histogram([1j], 2, (0, 1))),
    (TypeError, "complex128", lambda: sw.histogram([1], [0, 1j])),
    (TypeError, "complex128", lambda: sw.channel_counts([1j], [sw.Bins(1, 0, 1)])),
    (TypeError, "complex128", lambda: sw.scatter(a + 0j, [0], 1, "add")),
    (TypeError, "complex128", lambda: sw.Accumulator.reduction("sum", complex)),
    (TypeError, "indices is bool", lambda: sw.scatter(a, [False, True], 9)),
    (TypeError, "indices is bool", lambda: sw.take(a, [np.True_])),
    (TypeError, "offsets is float64", lambda: sw.reduce_segments("sum", [1], a[0])),
    (TypeError, "32 bits", lambda: sw.reduce_segments("sum", [1], np.int16([0, 1]))),
    (TypeError, "offsets is bool", lambda: sw.Accumulator.reduction("sum", int, offsets=[True])),
    (TypeError, "takes float32", lambda: sw.Accumulator.reduction("sum", "f4").update(a)),
    (TypeError, "no int32 values", lambda: sw.Generator(1).random(2, "int32")),
    (TypeError, "no float32 values", lambda: sw.Generator(1).integers(2, dtype="float32")),
    (TypeError, "are object", lambda: sw.sum(a.astype(object))),
    (TypeError, "mask", lambda: sw.sum(np.ma.masked_equal(a, 1))),
    (ValueError, "ndim is 9", lambda: sw.sum(np.zeros((1,) * 9))),
    (ValueError, "differ in length", lambda: sw.sum([[1], [1, 2]])),
    (ValueError, "different depths", lambda: sw.sum([1, [2]])),
    (ValueError, "nested more than 8", lambda: sw.sum(loop)),
    (OverflowError, "overflow", lambda: sw.sum([2**62, 2**62])),
    (OverflowError, "fit uint8", lambda: sw.full(1, 256, "uint8")),
    (ValueError, "out has shape", lambda: sw.sum(a, 0, out=np.zeros(2))),
    (ValueError, "read-only", lambda: sw.sum(a, 0, out=np.frombuffer(bytes(24)))),
    (ValueError, "overlaps", lambda: sw.sum(a, 0, out=a[0])),
    (ValueError, "strides", lambda: sw.sum(a, 0, out=np.zeros(3)[::-1])),
    (TypeError, "cannot be a list", lambda: sw.scatter([1, 2], [0], 1)),
    (ValueError, "only NaNs", lambda: sw.nanargmax([[1], [np.nan]], 1)),
    (ValueError, "offsets descend", lambda: sw.reduce_segments("sum", [1, 2], [0, 3])),
    (ValueError, "offsets has shape", lambda: sw.reduce_segments("sum", [1, 2], [])),
    (ValueError, "leave the input", lambda: sw.reduce_segments("sum", a, [0, 1], base=1)),
    (ValueError, "base is -1", lambda: sw.reduce_segments("sum", a, [0, 1], base=-1)),
    (ValueError, "input has no axes", lambda: sw.reduce_segments("sum", 1.0, [0, 1])),
    (ValueError, "op is 'prod'", lambda: sw.reduce_segments("prod", [1], [0, 1])),
    (ValueError, "bins is 0", lambda: sw.histogram(a, 0)),
    (TypeError, "'auto'", lambda: sw.histogram(a, "auto")),
    (ValueError, "samples' range", lambda: sw.histogram([1, np.nan])),
    (ValueError, "must not descend", lambda: sw.histogram(a, 2, (1, 0))),
    (ValueError, "an edge is NaN or below", lambda: sw.histogram(a, [0, 2, 1])),
    (ValueError, "an edge is NaN or below", lambda: sw.histogram(a, np.array([0, 2, 1]))),
    (ValueError, "one axis of 2 or more", lambda: sw.histogram(a, np.zeros(1))),
    (ValueError, "one axis of 2 or more", lambda: sw.histogram(a, sw.zeros((2, 2)))),
    (TypeError, "complex128", lambda: sw.histogram(a, np.array([0, 1j]))),
    (ValueError, "weights", lambda: sw.histogram(a, 2, None, [1.0])),
    (IndexError, "a key names none of the 2", lambda: sw.reduce_by_key("sum", [1, 2], [0, -1], 2)),
    (ValueError, "at most 3", lambda: sw.histogramdd(np.zeros((2, 4)))),
    (TypeError, "Bins or Edges", lambda: sw.bin_counts(a, 3)),
    (ValueError, "hi is", lambda: sw.bin_counts([1], sw.Bins(2, 0, 2**64 + 1))),
    (ValueError, "17 channels", lambda: sw.channel_counts(np.zeros(17), [None] * 17)),
    (ValueError, "negative", lambda: sw.bincount([1, -1])),
    (TypeError, "must have integers", lambda: sw.bincount(a[0])),
    (MemoryError, "out of memory", lambda: sw.bincount([2**55])),
    (MemoryError, "out of memory", lambda: sw.empty(2**55)),
    (ValueError, "overflows", lambda: sw.empty((2**40, 2**40))),
    (ValueError, "64 bits", lambda: sw.empty(2**64)),
    (ValueError, "negative", lambda: sw.empty(-1)),
    (TypeError, "must have integers", lambda: sw.take(a, np.array([True]))),
    (ValueError, "mode is 'clip'", lambda: sw.take(a, [0], mode="clip")),
    (TypeError, "nothing converts", lambda: sw.scatter(a, [0], np.zeros(3, "float32"))),
    (ValueError, "same number of axes", lambda: sw.take_along_axis(a, [0])),
    (ValueError, "indices has .3, 1., which", lambda: sw.take_along_axis(a, [[0]] * 3)),
    (ValueError, "do not match", lambda: sw.scatter_along_axis(a[:1], [[0], [0]], 1)),
    (ValueError, "cannot be broadcast", lambda: sw.scatter_along_axis(a, [[0]], a[0].copy())),
    (sw.AxisError, "axis -1", lambda: sw.take_along_axis(1.0, 0)),
    (ValueError, "from_end needs base 0", lambda: sw.take(a, [1], base=1, from_end=True)),
    (ValueError, "base is 2", lambda: sw.take(a, [1], base=2)),
    (ValueError, "one of replace, add, min, max", lambda: sw.scatter(a, [0], 1, "mul")),
    (ValueError, "9 axes", lambda: sw.take(np.zeros((1,) * 8), [[0]], 0)),
    (TypeError, "add_to has None", lambda: sw.bin_counts(a, sw.Bins(1, 0, 1), add_to=(a, None))),
    (ValueError, "two bounds", lambda: sw.histogram(a, 2, (0, 1, 2))),
    (TypeError, "not converted", lambda: sw.asarray(a, "int8")),
    (ValueError, "copy is False", lambda: sw.asarray([1], copy=False)),
    (ValueError, "whole elements", lambda: sw.frombuffer(b"abc", "int16")),
    (ValueError, "seed is -1", lambda: sw.Generator(-1)),
    (ValueError, "hi", lambda: sw.Generator(1).integers(300, dtype="uint8")),
    (ValueError, "not one number", lambda: bool(sw.asarray(a))),
    (RuntimeError, "libspanwide-nothing.so", lambda: sw.Device("nothing")),
    (BufferError, "type 8", lambda: sw.zeros(1).__dlpack__(dl_device=(8, 0))),
]


@pytest.mark.parametrize("kind, words, call", REFUSALS, ids=[words for _, words, _ in REFUSALS])
def test_refusal(kind, words, call):
    with pytest.raises(kind, match=words):
        call()
    assert sw.sum(a) == 15


def test_the_memory_limit_is_a_memory_error():
    device = sw.Device("cpu_ref")
    device.set_memory_limit(device.memory_stats().in_use + 4096)
    try:
        for _ in range(3):
            assert sw.zeros(500, device=device).size == 500
        with pytest.raises(MemoryError, match="limit"):
            sw.zeros(600, device=device)
    finally:
        device.set_memory_limit(None)
    assert device.memory_stats().limit is None
