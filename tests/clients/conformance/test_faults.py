"""The quick tier catches each planted fault, and for the right reason."""

import platform
import re
from pathlib import Path

import pytest
from conformance_runs import assert_all_pass, first_failure
from released import changed_groups

# The slot, the first word of its cases' names, and its output.
OPERATIONS = [
    ("fill", "fill", "array"),
    ("copy", "copy", "destination"),
    ("reduce", "sum", "result"),
    ("reduce", "max", "result"),
    ("histogram", "histogram", "counts"),
    ("scatter", "scatter", "table"),
    ("gather", "gather", "values"),
    ("random", "random", "array"),
]
DIFFERS = r": element \d+ is .+ \(0x[0-9a-f]+\), expected .+ \(0x[0-9a-f]+\)$"


def test_control_passes_with_the_released_digests():
    digests = {name: case["digest"] for name, case in assert_all_pass().items()}
    assert changed_groups("quick", digests) == []


@pytest.mark.parametrize("slot, op, output", OPERATIONS)
@pytest.mark.parametrize(
    "fault, reason",
    [
        ("drops-tail", DIFFERS),
        ("past-the-end", ": guard byte 1 past the end is 0x00"),
        ("before-the-start", ": guard byte 1 before the start is 0x00"),
    ],
)
def test_fault_of_any_operation(slot, op, output, fault, reason):
    found = first_failure(f"{slot}:{fault}", "--filter", f"{op}/quick-lengths-*")
    assert re.match(output + reason, found)


# Each must be caught by the generated cases alone, which reach far more kinds of input than the
# literal ones do.
@pytest.mark.parametrize(
    "fault, op, reason",
    [
        ("alloc:misaligned", "alloc", "the allocation is at"),
        ("reduce:flushes-subnormals", "sum", "result" + DIFFERS),
        ("reduce:flushes-subnormals", "max", "result" + DIFFERS),
        ("reduce:ignores-skip-nan", "min", "result" + DIFFERS),
        ("reduce:changes-input", "sum", "input" + DIFFERS),
        ("reduce:overruns-least-scratch", "sum", "workspace: guard byte 1 past the end"),
        ("reduce:trusts-zeroed-scratch", "argmax", "result" + DIFFERS),
        ("histogram:levels-in-sample-type", "histogram", "counts" + DIFFERS),
        ("histogram:estimates-bins", "histogram", "counts" + DIFFERS),
        ("histogram:never-closed", "histogram", "counts" + DIFFERS),
        ("scatter:first-wins", "scatter", "table" + DIFFERS),
        ("scatter:ignores-base", "scatter", "table" + DIFFERS),
        ("scatter:loses-index-sign", "scatter", "table" + DIFFERS),
        ("gather:loses-index-sign", "gather", "values" + DIFFERS),
        ("scatter:ignores-bad-index", "scatter", r"the fault record is \{kind 0, .*\{kind 1"),
        ("gather:ignores-bad-index", "gather", r"the fault record is \{kind 0, .*\{kind 1"),
        ("gather:ignores-ticket", "gather", r"the fault record is \{kind 1, .*\{kind 1"),
    ],
)
def test_generated_cases_catch(fault, op, reason):
    assert re.match(reason, first_failure(fault, "--filter", f"{op}/quick-*"))


# A backend may go wrong in whole arrays, along axes or in segments alone.
@pytest.mark.parametrize("slot", ["reduce", "axes", "segments"])
@pytest.mark.parametrize(
    "fault, op",
    [
        ("sums-in-float", "sum"),
        ("sums-in-double", "sum"),
        ("divides-rounded-sum", "mean"),
        ("counts-skipped-nans", "mean"),
        ("rounds-squares", "sumsq"),
        ("roots-rounded-sum", "norm2"),
        ("last-tie-wins", "argmin"),
        ("last-tie-wins", "argmax"),
    ],
)
def test_wrong_result_of_any_reduction(slot, fault, op):
    found = first_failure(f"{slot}:{fault}", "--filter", f"{op}/quick-*")
    assert re.match("result" + DIFFERS, found)


@pytest.mark.parametrize(
    "fault, cases, reason",
    [
        ("axes:past-the-end", "sum/quick-axis-columns-*", ": guard byte 1 past the end"),
        ("axes:before-the-start", "sum/quick-axis-rows-*", ": guard byte 1 before the start"),
        ("axes:drops-tail", "sum/quick-axis-rows-*", DIFFERS),
        ("axes:drops-tail", "sum/quick-axis-columns-*", DIFFERS),
        ("segments:past-the-end", "sum/quick-segment-*", ": guard byte 1 past the end"),
        ("segments:positions-from-array-start", "argmax/quick-segment-*", DIFFERS),
        ("segments:empty-is-zero", "min/quick-segment-*", DIFFERS),
        ("segments:empty-is-zero", "mean/quick-segment-*", DIFFERS),
        ("segments:clamps-offsets", "sum/quick-segment-*", DIFFERS),
    ],
)
def test_fault_of_axes_or_segments(fault, cases, reason):
    assert re.match("result" + reason, first_failure(fault, "--filter", cases))


@pytest.mark.parametrize(
    "fault, reason",
    [
        ("ignores-base", "result" + DIFFERS),
        ("reads-first-column", "result" + DIFFERS),
        ("positions-from-array-start", "result" + DIFFERS),
        ("sums-in-double", "result" + DIFFERS),
        ("faults-in-each-column", r"the fault record is \{kind 3, .*\{kind 3"),
    ],
)
def test_fault_of_segments_of_rows(fault, reason):
    assert re.match(reason, first_failure(f"segments:{fault}", "--filter", "*/quick-row-segment-*"))


def test_ignored_bad_offset():
    found = first_failure("segments:ignores-bad-offset", "--filter", "*/quick-segment-faults-*")
    assert re.match(r"the fault record is \{kind 0, .*\{kind 3", found)


@pytest.mark.parametrize(
    "fault, group, reason",
    [
        ("histogram:never-closed", "edges-types", "counts" + DIFFERS),
        ("histogram:ignores-accumulate", "edges-types", "counts" + DIFFERS),
        ("histogram:ignores-accumulate", "weights-patterns", "counts" + DIFFERS),
        ("histogram:ignores-accumulate", "bincount", "counts" + DIFFERS),
        ("histogram:16-bit-counters", "sweep", "counts" + DIFFERS),
        ("histogram:rows-share-outside", "rows-sizes", "outside" + DIFFERS),
        ("histogram:rows-share-weights", "rows-axes", "counts" + DIFFERS),
        ("histogram:variables-share-closed", "joint", "counts" + DIFFERS),
        ("histogram:last-variable-decides", "joint", "outside" + DIFFERS),
        ("edges:rounded-to-f64", "edges-exact", "counts" + DIFFERS),
        ("edges:rounded-to-f32", "edges-exact", "counts" + DIFFERS),
        ("edges:clears-when-bad", "edges-bad", "counts" + DIFFERS),
        ("edges:clears-outside-when-bad", "edges-bad", "outside" + DIFFERS),
        ("edges:counts-one-bad", "edges-bad", r"the fault record is \{kind 4, count 1,"),
        ("edges:unchecked-without-samples", "edges-bad", r"the fault .*\{kind 0, .*\{kind 4"),
        ("weights:sums-in-double", "weights-patterns", "counts" + DIFFERS),
        ("weights:rounds-before-adding", "weights-roundings", "counts" + DIFFERS),
        ("weights:rewrites-empty-bins", "weights", r"counts: element \d+ is nan \(0x7fc00000\)"),
        ("weights:overflows-in-silence", "weights-old", r"the fault .*\{kind 0, .*\{kind 2"),
        ("weights:overflow-position-in-row", "weights-overflows", r"the fault record is \{kind 2"),
        ("channels:ignores-inactive", "channels", r"counts of channel \d+" + DIFFERS),
        ("channels:ignores-pitch", "channels", r"counts of channel \d+" + DIFFERS),
        ("channels:stops-at-bad-edges", "channels", r"counts of channel \d+" + DIFFERS),
    ],
)
def test_generated_histograms_catch(fault, group, reason):
    assert re.match(reason, first_failure(fault, "--filter", f"histogram/quick-{group}-*"))


@pytest.mark.parametrize(
    "fault, group, reason",
    [
        ("add:rounds-each-addition", "combine-types", DIFFERS),
        ("add:rounds-each-addition", "combine-rows", DIFFERS),
        ("add:rounds-each-addition", "embedding", DIFFERS),
        ("add:rounds-each-piece", "pieces", DIFFERS),
        ("add:sums-in-double", "combine-sums", DIFFERS),
        ("add:sums-in-double", "sorted-runs", DIFFERS),
        ("add:sums-in-double", "embedding", DIFFERS),
        ("add:starts-from-plus-zero", "combine-old", r": element \d+ is 0 .*, expected -0 "),
        ("add:rewrites-unnamed-nans", "combine-old", r": element \d+ is nan .*, expected -?nan "),
        ("add:saturates", "combine-types", DIFFERS),
        ("extremes:zeros-are-equal", "combine-extremes", r": element \d+ is -?0 .*, expected -?0 "),
        ("extremes:keeps-payloads", "combine-extremes", r": element \d+ is -?nan .*, expected nan"),
        ("extremes:skips-nans", "combine-extremes", r": element \d+ is [^n]+, expected nan "),
        ("extremes:u64-is-signed", "combine-types", DIFFERS),
        ("combine:unique-replaces", "combine-types", DIFFERS),
        ("scatter:ignores-base", "combine-indices", DIFFERS),
    ],
)
def test_generated_combining_scatters_catch(fault, group, reason):
    assert re.match("table" + reason, first_failure(fault, "--filter", f"scatter/quick-{group}-*"))


@pytest.mark.parametrize("op, output", [("scatter", "table"), ("gather", "values")])
@pytest.mark.parametrize(
    "fault, group, reason",
    [
        ("ignored", "all-or-nothing", "OUTPUT" + DIFFERS),
        ("piece-by-piece", "pieces", "OUTPUT" + DIFFERS),
        ("counts-one", "all-or-nothing", r"the fault record is \{kind 1, count 1,"),
    ],
)
def test_fault_of_all_or_nothing(op, output, fault, group, reason):
    found = first_failure(f"all-or-nothing:{fault}", "--filter", f"{op}/quick-{group}-*")
    assert re.match(reason.replace("OUTPUT", output), found)


@pytest.mark.parametrize("op, output", [("scatter", "table"), ("gather", "values")])
@pytest.mark.parametrize(
    "fault, group, reason",
    [
        ("ignores-from-end", "from-end", "OUTPUT" + DIFFERS),
        ("stays-in-first-batch", "along-dense", "OUTPUT" + DIFFERS),
        ("stays-in-first-batch", "along-layouts", "OUTPUT" + DIFFERS),
        ("counts-broadcast-index-once", "along", r"the fault record is \{kind 1"),
        ("gives-position-of-item", "along", r"the fault record is \{kind 1"),
    ],
)
def test_fault_along_an_axis_or_from_the_end(op, output, fault, group, reason):
    found = first_failure(f"{op}:{fault}", "--filter", f"{op}/quick-{group}-*")
    assert re.match(reason.replace("OUTPUT", output), found)


@pytest.mark.parametrize(
    "fault, cases, reason",
    [
        ("transpose:drops-ragged-tiles", "copy/quick-transpose-sides-*", DIFFERS),
        ("transpose:drops-ragged-tiles", "copy/quick-transpose-alignments-*", DIFFERS),
        ("transpose:drops-ragged-tiles", "copy/quick-seed1-transpose-*", DIFFERS),
        ("transpose:drops-ragged-tiles", "copy/scaled/*-transposed-*", DIFFERS),
        ("transpose:one-batch-axis", "copy/quick-transpose-axes-*", DIFFERS),
        ("transpose:ignores-pitch", "copy/quick-transpose-layouts-*", DIFFERS),
        ("pinned:maps-start-of-block", "copy/quick-pinned-*.pinned.bits/*", DIFFERS),
        ("pinned:maps-start-of-block", "copy/quick-pinned-*.pinned", ": guard byte"),
        ("pinned:maps-start-of-block", "copy/scaled/*-pinned", DIFFERS),
    ],
)
def test_fault_of_a_copy(fault, cases, reason):
    assert re.match("destination" + reason, first_failure(fault, "--filter", cases))


@pytest.mark.parametrize("cases", ["alloc/quick-zeroed-*", "alloc/scaled/*-zeroed"])
def test_recycled_block_is_not_cleared(cases):
    found = first_failure("zeroed:trusts-the-pool", "--filter", cases)
    assert found == "bytes read back: element 0 is 209 (0xd1), expected 0 (0x00)"


@pytest.mark.parametrize(
    "fault, cases, reason",
    [
        ("32-bit-offset", "quick-offsets-*", "array" + DIFFERS),
        ("32-bit-offset", "quick-seed1-*", "array" + DIFFERS),
        ("no-carry", "quick-offsets-*", "array" + DIFFERS),
        ("62-bit-blocks", "quick-offsets-*/integers*", "array" + DIFFERS),
        ("62-bit-blocks", "quick-offsets-*/f64.*/normal/*", "array" + DIFFERS),
        ("62-bit-blocks", "literal/i32-integers-across-2p62", "array: element 2 is "),
        ("62-bit-blocks", "scaled/f64-normal-across-2p63", "array" + DIFFERS),
        ("32-bit-seed", "quick-keys-*", "array" + DIFFERS),
        ("32-bit-sequence", "quick-keys-*", "array" + DIFFERS),
        ("32-bit-sequence", "literal/*-philox-pi", "array" + DIFFERS),
        ("starts-at-a-block", "quick-alignments-*", "array" + DIFFERS),
        ("starts-at-a-block", "quick-splits-*", "array" + DIFFERS),
        ("numbers-by-address", "quick-layouts-*.transposed*", "array" + DIFFERS),
        ("numbers-by-address", "quick-layouts-*.padded*", "array" + DIFFERS),
        ("numbers-by-address", "scaled/u8-bits-padded", "array" + DIFFERS),
        ("14-bit-positions", "quick-long-*", "array: element 16384 is "),
        ("14-bit-positions", "scaled/u8-integers-*", "array: element 16384 is "),
        ("14-bit-positions", "midsize/f32-normal-*", "array" + DIFFERS),
        ("whole-pairs", "quick-lengths-*/f32.1[+/]*", "array: guard byte 1 past the end"),
        ("whole-pairs", "quick-lengths-*/f32.15[+/]*", "array: guard byte 1 past the end"),
        ("whole-pairs", "scaled/f32-normal-2p31+1", "array: guard byte 1 past the end"),
        ("integers-from-half-a-block", "quick-bounds-*", "array" + DIFFERS),
        ("ignores-counter", "quick-counters-*", "array" + DIFFERS),
        ("never-advances", "quick-counters-*", "counter" + DIFFERS),
        ("never-advances", "scaled/*-advance", "counter" + DIFFERS),
        ("always-advances", "quick-counters-*", "counter" + DIFFERS),
        ("advances-at-a-fault", "quick-limits-*", "counter" + DIFFERS),
        ("counter-wraps", "quick-limits-*", "array" + DIFFERS),
        ("hides-fault", "quick-limits-*", r"the fault record is \{kind 0, .*\{kind 5"),
        ("hides-fault", "quick-limits-*,record", r"the fault record is \{kind 0, .*\{kind 5"),
    ],
)
def test_fault_of_a_random_fill(fault, cases, reason):
    tier = "full" if cases.startswith("midsize") else "quick"  # listing `full` takes a while
    found = first_failure(f"random:{fault}", "--tier", tier, "--filter", f"random/{cases}")
    assert re.match(reason, found)


@pytest.mark.skipif(
    platform.machine() == "x86_64" and "fma" not in Path("/proc/cpuinfo").read_text().split(),
    reason="this processor has no fused multiply-add",
)
def test_fused_normal_recipe():
    found = first_failure("random:fused", "--filter", "random/quick-lengths-*")
    assert re.match("array" + DIFFERS, found)


@pytest.mark.parametrize(
    "fault, case, reason",
    [
        (
            "reduce:sums-in-float",
            "sum/literal/f32-above-tie",
            "result: element 0 is 16777216 (0x4b800000), expected 16777218 (0x4b800001)",
        ),
        (
            "scatter:first-wins",
            "scatter/literal/f16-last-wins",
            "table: element 1 is 12 (0x4a00), expected 14 (0x4b00)",
        ),
        (
            "add:rounds-each-addition",
            "scatter/literal/f16-add-rounds-once",
            "table: element 0 is 2048 (0x6800), expected 2050 (0x6801)",
        ),
        (
            "scatter:ignores-bad-index",
            "scatter/literal/i32-negative-index",
            "the fault record is {kind 0, count 0, position -1}, "
            "expected {kind 1, count 1, position 5}",
        ),
    ],
)
def test_literal_answers_catch(fault, case, reason):
    assert first_failure(fault, "--filter", case) == reason


@pytest.mark.parametrize(
    "fault, cases, reason",
    [
        ("local-positions", "argmin/quick-*", "result" + DIFFERS),
        ("keeps-the-first-tie", "argmax/*", "result" + DIFFERS),
        ("leaves-a-carry", "sum/quick-*", "the results are right, but the accumulator's words"),
    ],
)
def test_fault_of_an_accumulator(fault, cases, reason):
    assert re.match(reason, first_failure(f"accumulate:{fault}", "--filter", f"chunked-{cases}"))


# The generated, the literal and the scaled cases each catch it alone.
@pytest.mark.parametrize("group", ["quick-booleans-*", "literal/bool*", "scaled/bool*"])
@pytest.mark.parametrize(
    "fault, op, output",
    [
        ("reduces-bytes", "sum", "result"),
        ("reduces-bytes", "argmax", "result"),
        ("bins-bytes", "histogram", "counts"),
        ("weighs-bytes", "histogram", "counts"),
        ("combines-bytes", "scatter", "table"),
    ],
)
def test_fault_of_booleans(fault, op, output, group):
    assert re.match(output + DIFFERS, first_failure(f"bool:{fault}", "--filter", f"{op}/{group}"))


@pytest.mark.parametrize(
    "fault, cases",
    [
        ("reads-lowest-bit", "sum/quick-booleans-*"),
        ("reads-lowest-bit", "max/literal/bool"),
        ("reads-lowest-bit", "sum/scaled/bool*"),
        ("reduces-bytes-in-parts", "sum/quick-booleans-*/axes*"),
        ("reduces-bytes-in-parts", "minmax/literal/bool-segments"),
    ],
)
def test_fault_of_a_reduction_of_booleans(fault, cases):
    assert re.match("result" + DIFFERS, first_failure(f"bool:{fault}", "--filter", cases))


@pytest.mark.parametrize(
    "fault, cases, reason",
    [
        ("adds-in-f64", "quick-*", "result" + DIFFERS),
        ("adds-in-f64", "literal/*", "result" + DIFFERS),
        ("adds-in-f64", "scaled/*", "result" + DIFFERS),
        ("never-exclusive", "quick-*", "result" + DIFFERS),
        ("ignores-base", "quick-segments-*", "result"),
        ("drops-last-offset", "quick-segments-*", "result"),
        ("counts-faults-by-line", "literal/*", "the fault record is"),
        ("14-bit-length", "scaled/*", "result" + DIFFERS),
    ],
)
def test_fault_of_a_scan(fault, cases, reason):
    assert re.match(reason, first_failure(f"scan:{fault}", "--filter", f"scan/{cases}"))


@pytest.mark.parametrize(
    "fault, cases, reason",
    [
        ("drops-tail", "*/quick-key-lengths-*", "(result|value)" + DIFFERS),
        ("ignores-base", "*/quick-key-types-*", "result" + DIFFERS),
        ("narrows-keys", "*/quick-key-faults-*", "result" + DIFFERS),
        ("hides-faults", "*/quick-key-faults-*", "the fault record is"),
        ("ignores-ddof", "var/quick-key-*", "result" + DIFFERS),
        ("ignores-skip-nan", "mean/literal/keys-skip-nan", "result" + DIFFERS),
        ("ignores-skip-nan", "*/quick-key-patterns-*", "result" + DIFFERS),
        ("positions-in-groups", "argmin/quick-key-*", "result" + DIFFERS),
        ("wraps-2p14", "argmax/scaled/u8-keys-*", "result" + DIFFERS),
        ("wraps-2p14", "max/scaled/u8-keys-*", "result" + DIFFERS),
    ],
)
def test_fault_of_a_reduction_by_key(fault, cases, reason):
    assert re.match(reason, first_failure(f"keys:{fault}", "--filter", cases))


@pytest.mark.parametrize(
    "fault, cases",
    [
        ("dot:drops-tail", "dot/quick-dot-lengths-*"),
        ("dot:rounds-products", "dot/quick-dot-lengths-*"),
        ("dot:rounds-products", "dot/literal/f64-keeps-low-bits"),
        ("dot:reuses-factors", "dot/quick-dot-segments-*"),
        ("dot:wraps-2p14", "dot/scaled/*"),
        ("moment:drops-tail", "std/quick-moment-lengths-*"),
        ("moment:drops-tail", "count/quick-moment-lengths-*"),
        ("moment:ignores-ddof", "std/quick-moment-*"),
        ("moment:ignores-skip-nan", "var/quick-moment-*"),
        ("moment:subtracts-rounded-sums", "var/quick-moment-large-means-*"),
        ("moment:subtracts-rounded-sums", "var/literal/f64-large-mean"),
        ("moment:wraps-2p14", "var/scaled/*"),
        ("moment:wraps-2p14", "count/scaled/*"),
        ("accumulate:forgets-the-factor", "chunked-dot/literal/*"),
        ("accumulate:ignores-ddof", "chunked-var/literal/*"),
    ],
)
def test_fault_of_a_dot_or_a_moment(fault, cases):
    assert re.match("(result|value)" + DIFFERS, first_failure(fault, "--filter", cases))


@pytest.mark.parametrize(
    "fault, cases",
    [
        ("sparse:adds-old-last", "sparse/literal/*"),
        ("sparse:ignores-old", "sparse/quick-types-*"),
        ("sparse:ignores-weights", "sparse/quick-widths-*"),
        ("sparse:ignores-base", "sparse/quick-segments-*"),
        ("sparse:14-bit-slots", "sparse/scaled/*"),
        ("sparse:14-bit-entries", "sparse/scaled/*"),
        ("sparse:14-bit-segments", "sparse/scaled/*"),
        ("fma:unfused", "fma/quick-lengths-*"),
        ("fma:in-f64", "fma/literal/f32-rounds-once"),
        ("fma:14-bit-count", "fma/scaled/*"),
    ],
)
def test_fault_of_a_sparse_product_or_a_multiply_add(fault, cases):
    assert re.match("result" + DIFFERS, first_failure(fault, "--filter", cases))
