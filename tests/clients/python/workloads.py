"""One call of each kind, for tests that compare a device's bits with the reference's."""

import numpy as np

import spanwide as sw

rng = np.random.default_rng(1)
# Types that every framework has by default.
INPUTS = {
    "x": (rng.standard_normal((60, 50)) * 10.0 ** rng.integers(-3, 4, (60, 50))).astype("float32"),
    "w": rng.standard_normal((60, 50)).astype("float32"),
    "line": rng.standard_normal(3000).astype("float32"),
    "index": rng.integers(0, 50, 60).astype("int32"),
    "offsets": np.array([0, 1, 1, 700, 3000], "int32"),
    "edges": np.array([-5, -1, 0, 0.5, 9], "float32"),
    "pixels": rng.integers(0, 256, (500, 3)).astype("uint8"),
    "places": rng.integers(-50, 50, (60, 50)).astype("int32"),
}


def scattered(combine):
    def run(w, index, x):
        table = sw.asarray(w, copy=True)
        sw.scatter(table, index, x, combine)
        return table

    return run


def scattered_along_rows(w, places, x):
    table = sw.asarray(w, copy=True)
    sw.scatter_along_axis(table, places, x, "add", from_end=True)
    return table


def accumulated(line):
    chunk = sw.asarray(line)
    total = sw.Accumulator.reduction("norm", "float32", device=chunk.device)
    total.update(chunk)
    total.merge(sw.Accumulator.frombytes(total.tobytes(), "cpu_ref"))
    return total.result()


def drawn(line):
    return sw.Generator(5, device=sw.asarray(line).device).standard_normal(1001, "float32")


def copied(x):
    source = sw.asarray(x)
    target = sw.full((2, 50, 60), 1.5, "float32", device=source.device)
    sw.copyto(target, source.transpose())
    return target


# Each takes the inputs that its parameters name.
WORKLOADS = {
    "sum": lambda x: sw.sum(x),
    "mean": lambda x: sw.mean(x, axis=0, dtype="float64"),
    "nanargmax": lambda x: sw.nanargmax(x, axis=1),
    "minmax": lambda x: sw.minmax(x),
    "segments": lambda line, offsets: sw.reduce_segments("sum", line, offsets),
    "segments_of_rows": lambda x: sw.reduce_segments("mean", x, [1, 2, 2, 40, 61], base=1),
    "histogram": lambda x: sw.histogram(x, 37),
    "weighted": lambda x, edges, w: sw.histogram(x, edges, weights=w),
    "host_edges": lambda x: sw.histogram(x, np.array([-1.0, 0, 2])),
    "joint": lambda x, w: sw.histogram2d(x, w, (4, 5)),
    "columns": lambda pixels: sw.histogramdd(pixels, 3)[0],
    "channels": lambda pixels: sw.channel_counts(pixels, [sw.Bins(8, 0, 256)] * 3)[2],
    "bincount": lambda index: sw.bincount(index),
    "take": lambda x, index: sw.take(x, index, axis=1),
    "take_list": lambda x: sw.take(x, [5, 2999]),
    **{f"scatter_{how}": scattered(how) for how in ("replace", "add", "min", "max")},
    "take_along": lambda x, places: sw.take_along_axis(x, places, 0, from_end=True),
    "scatter_along": scattered_along_rows,
    "accumulator": accumulated,
    "random": drawn,
    "copy": copied,
}


def run(name, place):
    """The results of a workload on inputs that `place` has made from NumPy's."""
    work = WORKLOADS[name]
    names = work.__code__.co_varnames[: work.__code__.co_argcount]
    results = work(*(place(INPUTS[each]) for each in names))
    return results if isinstance(results, tuple) else (results,)


def bits(results):
    return [(each.dtype, each.shape, each.tobytes()) for each in results]


def reference(name):
    return bits(run(name, lambda array: sw.asarray(array, device="cpu_ref")))
