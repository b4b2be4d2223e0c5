"""spanwide dot, and reduce var, std and count."""

import numpy as np
import pytest
from harness import assert_same_bits, error, printed, reported, save, save_raw, written

buffers = pytest.mark.parametrize("buffer", ["16", "4MiB"])


@buffers
@pytest.mark.parametrize(
    "a, b, expected",
    [
        ([1 + 2**-30, -1], [1 - 2**-30, 1], -(2**-60)),
        ([1e200, 1e200, 1], [1e200, -1e200, 1], 1),
        ([2**-600] * 3, [2**-475] * 3, 2**-1073),
        ([0, 1], [np.inf, 1], np.nan),
        ([], [], 0),
        (3, 5, 15),
    ],
)
def test_dots(a, b, expected, buffer):
    found = written("dot", save(a, "a.npy", float), save(b, "b.npy", float), "--buffer", buffer)
    assert_same_bits(found, np.array(expected, float))


@buffers
@pytest.mark.parametrize("axis", [0, -1])
def test_dots_along_an_axis(axis, buffer):
    a, b = np.random.default_rng(0).integers(-4000, 4000, (2, 6, 7))
    save(a, "a.npy", "f4"), save_raw(b.astype("f4"))
    options = "--dtype", "f32", "--out-dtype", "f64", "--axis", axis, "--buffer", buffer, "--check"
    assert_same_bits(written("dot", "a.npy", "x.bin", *options), (a * b).sum(axis).astype(float))


@pytest.mark.parametrize("files", [("-", "x.npy"), ("x.npy", "-")])
def test_either_operand_may_be_a_pipe(files):
    x = np.arange(100.0)
    arguments = "dot", *files, "--dtype", "f64", "--buffer", "256"
    save(x)
    assert printed(*arguments, input=x.tobytes()) == "328350"
    for other in x[1:], np.append(x, 1):
        assert "a dot needs one shape" in error(*arguments, input=other.tobytes())


def test_the_report_of_a_dot():
    report = reported("dot", save([[1, 2], [3, 4]], dtype="f2"), "x.npy", "--axis", "1")
    assert (report["result"], report["axes"], report["b"]["dtype"]) == ([5, 25], [1], "f16")
    assert reported("dot", "x.npy", "x.npy", "-o", "out.npy")["result"] == 30


@buffers
@pytest.mark.parametrize(
    "values, line, expected",
    [
        (1e9 + np.array([4, 7, 13, 16]), "var", "22.5"),
        (1e9 + np.array([4, 7, np.nan, 13, 16]), "var --ddof 1 --skip-nan", "30"),
        ([-1e308, 1e308], "var", "inf"),
        ([-1e308, 1e308], "std", "1e+308"),
        ([2**62, 2**62 + 2, 2**62 + 4], "std --ddof 1", "2"),
        ([1, 2, 3], "var --ddof 3", "nan"),
        ([1, np.nan, np.inf, -0.0], "count", "3"),
        ([[1, np.nan], [2, 3], [4, np.nan]], "count --axis 0", "3\n1"),
        ([], "count", "0"),
    ],
)
def test_variances_and_counts(values, line, expected, buffer):
    assert printed("reduce", *line.split(), save(values), "--buffer", buffer) == expected


@pytest.mark.parametrize(
    "line, status, cause",
    [
        ("dot x.npy", 2, "A B"),
        ("dot x.npy x.npy --out-dtype i64", 2, "float type"),
        ("dot x.npy x.npy --axis 1", 2, "out of range"),
        ("dot x.npy i.npy", 1, "x.npy holds f64 and i.npy holds i64"),
        ("dot i.npy i.npy", 1, "one float type"),
        ("dot x.npy long.npy", 1, "long.npy: it has shape (3,), but x.npy has (2,)"),
        ("reduce sum x.npy --ddof 1", 2, "for var and std"),
        ("reduce var x.npy --ddof -1", 2, "--ddof"),
        ("reduce count x.npy --out-dtype f32", 2, "can only be i64"),
    ],
)
def test_refusals(line, status, cause):
    save([1.0, 2]), save([1, 2], "i.npy"), save([1.0, 2, 3], "long.npy")
    assert cause in error(*line.split(), status=status)
