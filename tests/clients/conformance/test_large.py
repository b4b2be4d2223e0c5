"""The large tier catches the faults that show only past 2^31 and 2^32. It needs 8.3 GiB."""

import pytest
from conformance_runs import assert_all_pass, first_failure

LARGE = ("--tier", "large", "--no-skips", "--filter")


def test_control_passes():
    more = ["--filter", "scatter/large/bf16-far*", "--filter", "copy/large/u8-2p32+512"]
    assert_all_pass(*LARGE, "*/u8-far*", *more)


@pytest.mark.parametrize("wrap", ["wraps-2p31", "wraps-2p32"])
@pytest.mark.parametrize(
    "slot, op, output",
    [
        ("fill", "fill", "array"),
        ("copy", "copy", "destination"),
        ("reduce", "sum", "result"),
        ("histogram", "histogram", "counts"),
        ("scatter", "scatter", "table"),
        ("gather", "gather", "values"),
        ("random", "random", "array"),
    ],
)
def test_wrapped_offset(slot, op, output, wrap):
    reason = first_failure(f"{slot}:{wrap}", *LARGE, f"{op}/large/u8-far")
    assert reason.startswith(f"{output}: element ")


@pytest.mark.parametrize("wrap", ["wraps-2p31", "wraps-2p32"])
@pytest.mark.parametrize("case", ["u8-far-add", "u8-far-min", "u8-far-max-many", "bf16-far-add"])
def test_wrapped_index_of_a_combining_scatter(case, wrap):
    reason = first_failure(f"scatter:{wrap}", *LARGE, f"scatter/large/{case}")
    assert reason.startswith("table: element ")


@pytest.mark.parametrize("wrap", ["wraps-2p31", "wraps-2p32"])
def test_wrapped_start_of_a_row(wrap):
    reason = first_failure(f"axes:{wrap}", *LARGE, "sum/large/u8-far-rows")
    assert reason.startswith(f"result: element {1 if wrap == 'wraps-2p31' else 2} is ")


def test_wrapped_position_in_a_dense_array():
    reason = first_failure("copy:wraps-2p32", *LARGE, "copy/large/u8-2p32+512")
    assert reason.startswith(f"destination: element {2**32} is ")


def test_32_bit_count_of_keys():
    reason = first_failure("keys:wraps-2p32", *LARGE, "count/large/f16-keys-2p32+512")
    assert reason.startswith("result: element 0 is 512 ")


def test_32_bit_counters():
    reason = first_failure(
        "histogram:32-bit-counters", *LARGE, "histogram/large/u8-2p32+512-broadcast"
    )
    assert reason == (
        "counts: element 5 is 512 (0x0000000000000200), expected 4294967808 (0x0000000100000200)"
    )


@pytest.mark.parametrize(
    "slot, case",
    [
        ("dot", "dot/large/f16-2p32+512-broadcast"),
        ("moment", "var/large/u8-2p32+512"),
        ("moment", "count/large/u8-2p32+512-broadcast"),
    ],
)
def test_32_bit_count_of_a_dot_or_a_moment(slot, case):
    assert first_failure(f"{slot}:wraps-2p32", *LARGE, case).startswith("result: element 0 ")
