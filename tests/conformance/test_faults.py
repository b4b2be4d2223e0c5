"""The quick tier catches each planted fault, and for the right reason."""

import re

import pytest
from conformance_runs import assert_all_pass, first_failure

# The slot, the first word of its cases' names, and its output.
OPERATIONS = [
    ("fill", "fill", "array"),
    ("copy", "copy", "destination"),
    ("reduce", "sum", "result"),
    ("reduce", "max", "result"),
    ("histogram", "histogram", "counts"),
    ("scatter", "scatter", "table"),
    ("gather", "gather", "values"),
]
DIFFERS = r": element \d+ is .+ \(0x[0-9a-f]+\), expected .+ \(0x[0-9a-f]+\)$"


def test_control_passes():
    assert_all_pass()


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
        ("reduce:sums-in-float", "sum", "result" + DIFFERS),
        ("reduce:sums-in-double", "sum", "result" + DIFFERS),
        ("reduce:flushes-subnormals", "sum", "result" + DIFFERS),
        ("reduce:flushes-subnormals", "max", "result" + DIFFERS),
        ("reduce:last-tie-wins", "argmin", "result" + DIFFERS),
        ("reduce:last-tie-wins", "argmax", "result" + DIFFERS),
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
            "scatter:ignores-bad-index",
            "scatter/literal/i32-negative-index",
            "the fault record is {kind 0, count 0, position -1}, "
            "expected {kind 1, count 1, position 5}",
        ),
    ],
)
def test_literal_answers_catch(fault, case, reason):
    assert first_failure(fault, "--filter", case) == reason
