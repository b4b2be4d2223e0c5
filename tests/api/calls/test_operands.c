/* The rules for arrays and options, on every operand of every operation. */
#include "tests/api/calls/operations.h"

/* The call is refused with these words, before anything is queued or allocated. */
static void assert_refused(const request *call, sw_status status, const char *name,
                           const char *detail) {
    const spy_state before = spy;
    ASSERT_REFUSED(submit(call), status, name, detail);
    ck_assert_int_eq(spy.launches, before.launches);
    ck_assert_int_eq(spy.allocs, before.allocs);
}

/* This is assert_refused with operand `i` replaced. */
static void refuse_array(request call, int i, sw_array array, sw_status status,
                         const char *detail) {
    call.arrays[i] = array;
    assert_refused(&call, status, call.operands[i].name, detail);
}

static sw_array moved(sw_array array, int64_t bytes) {
    array.data = (char *)array.data + bytes;
    return array;
}

START_TEST(the_plain_call_works_and_never_waits) {
    const request call = new_request(_i);
    const int64_t waits = spy.waits;
    ASSERT_OK(submit(&call));
    ck_assert_int_eq(spy.waits, waits);
    assert_done(&call);
}
END_TEST

START_TEST(a_malformed_array_is_refused) {
    request call = new_request(_i);
    for (int i = 0; i < call.operand_count; i++) {
        const sw_array good = call.arrays[i];
        const struct {
            sw_array array;
            sw_status status;
            const char *detail;
        } rows[] = {
            {{good.data, test_device, (sw_type)0, 1, {1}, {1}}, SW_ERROR_ARGUMENT, "type"},
            {{good.data, test_device, (sw_type)16, 1, {1}, {1}}, SW_ERROR_ARGUMENT, "16"},
            {{good.data, test_device, good.type, 9, {1}, {1}}, SW_ERROR_ARGUMENT, "9"},
            {{good.data, test_device, good.type, -1, {1}, {1}}, SW_ERROR_ARGUMENT, "-1"},
            {{good.data, test_device, good.type, 1, {-3}, {1}}, SW_ERROR_ARGUMENT, "-3"},
            {{good.data, test_device, good.type, 2, {0, -3}, {1, 1}}, SW_ERROR_ARGUMENT, "-3"},
            {{NULL, test_device, good.type, 1, {good.shape[0]}, {1}}, SW_ERROR_ARGUMENT, "NULL"},
            {moved(good, 4), SW_ERROR_ARGUMENT, "align"},
            {{good.data, test_device, good.type, 1, {4}, {POW2(61)}}, SW_ERROR_SIZE_OVERFLOW, ""},
            {{good.data, test_device, good.type, 2, {POW2(32), POW2(32)}, {0, 0}},
             SW_ERROR_SIZE_OVERFLOW,
             "4294967296"},
        };
        for (int row = 0; row < LENGTH(rows); row++) {
            refuse_array(call, i, rows[row].array, rows[row].status, rows[row].detail);
        }
    }
    call.stream = NULL;
    assert_refused(&call, SW_ERROR_ARGUMENT, "stream", "NULL");
    assert_not_done(&call);
}
END_TEST

START_TEST(an_array_on_another_device_is_refused) {
    sw_device *others[] = {NULL, open_device("cpu_ref"), open_device("spy:1")};
    const request call = new_request(_i);
    for (int other = 0; other < LENGTH(others); other++) {
        request all_moved = call;
        for (int i = 0; i < call.operand_count; i++) {
            all_moved.arrays[i].device = others[other];
            if (_i != COPY) {
                refuse_array(call, i, all_moved.arrays[i], SW_ERROR_ARGUMENT, "");
            }
        }
        assert_refused(&all_moved, SW_ERROR_ARGUMENT, "device", "spy:0");
        sw_close(others[other]);
    }
    assert_not_done(&call);
}
END_TEST

START_TEST(another_handle_to_the_same_device_is_accepted) {
    sw_device *again = open_device("spy:0");
    request call = new_request(_i);
    call.arrays[0].device = again;
    ASSERT_OK(submit(&call));
    assert_done(&call);
    sw_close(again);
}
END_TEST

START_TEST(an_output_is_neither_broadcast_nor_reversed) {
    const request call = new_request(_i);
    for (int i = 0; i < call.operand_count; i++) {
        if (call.operands[i].is_output && call.operands[i].length > 1) {
            sw_array array = call.arrays[i];
            array.strides[0] = 0;
            refuse_array(call, i, array, SW_ERROR_ARGUMENT, "stride");
            array.strides[0] = -1;
            refuse_array(call, i, moved(array, 8 * (array.shape[0] - 1)), SW_ERROR_ARGUMENT, "-1");
        }
    }
    assert_not_done(&call);
}
END_TEST

START_TEST(an_output_meets_no_other_operand) {
    const request call = new_request(_i);
    for (int i = 0; i < call.operand_count; i++) {
        for (int j = 0; call.operands[i].is_output && j < call.operand_count; j++) {
            /* One array slides over the other, from its last element on the other's first to its
             * first on the other's last. */
            for (int64_t at = 1 - call.operands[i].length; j != i && at < call.operands[j].length;
                 at++) {
                sw_array output = call.arrays[i];
                output.data = (int64_t *)call.arrays[j].data + at;
                refuse_array(call, i, output, SW_ERROR_ARGUMENT, call.operands[j].name);
            }
        }
    }
    assert_not_done(&call);
}
END_TEST

START_TEST(a_workspace_or_fault_record_meets_no_operand) {
    spy.scratch = (sw_scratch){64, 64};
    request call = new_request(_i);
    for (int i = 0; i < call.operand_count; i++) {
        call.resources = (sw_resources){.workspace = call.arrays[i].data, .workspace_bytes = 64};
        assert_refused(&call, SW_ERROR_ARGUMENT, "workspace", call.operands[i].name);
        call.resources = (sw_resources){.fault = call.arrays[i].data};
        assert_refused(&call, SW_ERROR_ARGUMENT, "fault", call.operands[i].name);
    }
    const sw_array spare = new_vector(test_stream, SW_U8, 256, NULL);
    call.resources = (sw_resources){spare.data, 64, moved(spare, 56).data, NULL};
    assert_refused(&call, SW_ERROR_ARGUMENT, "workspace", "fault");
    call.resources = (sw_resources){.fault = moved(spare, 4).data};
    assert_refused(&call, SW_ERROR_ARGUMENT, "fault", "align");
    call.resources = (sw_resources){.workspace = moved(spare, 8).data, .workspace_bytes = 64};
    assert_refused(&call, SW_ERROR_ARGUMENT, "workspace", "16");
    free_array(test_stream, &spare);
    assert_not_done(&call);
}
END_TEST

START_TEST(each_operation_takes_only_its_own_flags) {
    const uint32_t own[WITH_OPTIONS] = {SW_SKIP_NAN, SW_SKIP_NAN, SW_CLOSED,
                                        SW_UNIQUE | SW_ALL_OR_NOTHING | SW_FROM_END,
                                        SW_UNIQUE | SW_ALL_OR_NOTHING | SW_FROM_END};
    sw_scratch scratch;
    request call = new_request(_i);
    for (call.flags = 1; call.flags != 0; call.flags <<= 1) {
        call.resources.query = call.flags & own[_i] ? &scratch : NULL;
        if (call.flags & own[_i]) {
            ASSERT_OK(submit(&call));
        } else {
            assert_refused(&call, SW_ERROR_ARGUMENT, "flags", "");
        }
    }
    assert_not_done(&call);
}
END_TEST

START_TEST(longer_options_work_if_their_new_bytes_are_zero) {
    request call = new_request(_i);
    call.size_change = 16;
    call.newer_byte = 1;
    assert_refused(&call, SW_ERROR_UNSUPPORTED, "options", "");
    call.size_change = 8;
    ASSERT_OK(submit(&call));
    assert_done(&call);
}
END_TEST

void add_tests(TCase *tests) {
    use_spy(tests);
    tcase_add_loop_test(tests, the_plain_call_works_and_never_waits, 0, OPERATIONS);
    tcase_add_loop_test(tests, a_malformed_array_is_refused, 0, OPERATIONS);
    tcase_add_loop_test(tests, an_array_on_another_device_is_refused, 0, OPERATIONS);
    tcase_add_loop_test(tests, another_handle_to_the_same_device_is_accepted, 0, OPERATIONS);
    tcase_add_loop_test(tests, an_output_is_neither_broadcast_nor_reversed, SEGMENTS, OPERATIONS);
    tcase_add_loop_test(tests, an_output_meets_no_other_operand, 0, FILL);
    tcase_add_loop_test(tests, an_output_meets_no_other_operand, COPY, OPERATIONS);
    tcase_add_loop_test(tests, a_workspace_or_fault_record_meets_no_operand, 0, WITH_OPTIONS);
    tcase_add_loop_test(tests, each_operation_takes_only_its_own_flags, 0, WITH_OPTIONS);
    tcase_add_loop_test(tests, longer_options_work_if_their_new_bytes_are_zero, 0, WITH_OPTIONS);
}
