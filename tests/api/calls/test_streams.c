/* The library's streams, the host's, and capture. */
#include "tests/api/calls/operations.h"
#include "tests/support/racing.h"

static sw_stream *wrap(spy_stream *native) {
    sw_stream *stream = NULL;
    ASSERT_OK(sw_stream_wrap(test_device, native, &stream));
    return stream;
}

START_TEST(work_goes_to_the_stream_that_was_named) {
    request call = new_request(_i);
    ASSERT_OK(sw_stream_create(test_device, &call.stream));
    ck_assert_ptr_ne(sw_stream_native(call.stream), sw_stream_native(test_stream));
    ASSERT_OK(submit(&call));
    ck_assert_ptr_eq(spy.last_stream, sw_stream_native(call.stream));
    const int64_t waits = spy.waits;
    ASSERT_OK(sw_sync(call.stream, NULL));
    ck_assert_int_gt(spy.waits, waits);
    sw_stream_destroy(call.stream);
    assert_done(&call);
}
END_TEST

START_TEST(default_and_wrapped_streams_are_not_destroyed) {
    spy_stream native = {0};
    sw_stream *stream = wrap(&native);
    ck_assert_ptr_eq(sw_stream_native(stream), &native);
    sw_stream_destroy(stream);
    sw_stream_destroy(test_stream);
    ck_assert_int_eq(spy.streams, 1);
    assert_device_works(test_device);
}
END_TEST

START_TEST(every_operation_can_be_captured_without_an_allocation) {
    const sw_array block = new_vector(test_stream, SW_U8, 512, NULL);
    spy_stream native = {0};
    spy.scratch = (sw_scratch){256, 256};
    request call = new_request(_i);
    call.stream = wrap(&native);
    call.resources = (sw_resources){block.data, 256, (void *)((char *)block.data + 256), NULL};
    const int64_t allocs = spy.allocs;
    native.captured = 1;
    ASSERT_OK(submit(&call));
    native.captured = 0;
    ck_assert_int_eq(spy.allocs, allocs);
    ck_assert_ptr_eq(spy.last_stream, &native);
    sw_stream_destroy(call.stream);
    free_array(test_stream, &block);
    assert_done(&call);
}
END_TEST

START_TEST(what_waits_is_refused_in_a_capture) {
    sw_device *others[] = {NULL, open_device("cpu_ref"), open_device("spy:1")};
    const sw_array mine = new_vector(test_stream, SW_I32, 2, (int32_t[]){1, 2});
    int32_t host[] = {3, 4};
    spy_stream native = {0};
    sw_stream *stream = wrap(&native);
    native.captured = 1;
    ASSERT_REFUSED(sw_upload(stream, &mine, host), SW_ERROR_CAPTURE, "capture");
    ASSERT_REFUSED(sw_download(stream, host, &mine), SW_ERROR_CAPTURE, "capture");
    ASSERT_REFUSED(sw_sync(stream, NULL), SW_ERROR_CAPTURE, "capture");
    for (int i = 0; i < LENGTH(others); i++) {
        const sw_array theirs = wrapped(others[i], host, SW_I32, SHAPE(2));
        ASSERT_STATUS(sw_copy(stream, &mine, &theirs), SW_ERROR_CAPTURE);
        ASSERT_STATUS(sw_copy(stream, &theirs, &mine), SW_ERROR_CAPTURE);
        sw_close(others[i]);
    }
    native.captured = 0;
    ck_assert(host[0] == 3 && host[1] == 4);
    ck_assert(holds(stream, &mine, (int32_t[]){1, 2}));
    free_array(stream, &mine);
    sw_stream_destroy(stream);
}
END_TEST

START_TEST(a_copy_is_refused_if_the_other_devices_stream_is_captured) {
    sw_device *other = open_device("spy:1");
    const sw_array mine = new_vector(test_stream, SW_I8, 1, &(int8_t){1});
    const sw_array theirs = new_vector(sw_default_stream(other), SW_I8, 1, &(int8_t){2});
    spy_stream *native = sw_stream_native(sw_default_stream(other));
    native->captured = 1;
    ASSERT_STATUS(sw_copy(test_stream, &mine, &theirs), SW_ERROR_CAPTURE);
    ASSERT_STATUS(sw_copy(test_stream, &theirs, &mine), SW_ERROR_CAPTURE);
    native->captured = 0;
    free_array(test_stream, &mine);
    free_array(sw_default_stream(other), &theirs);
    sw_close(other);
}
END_TEST

START_TEST(a_stream_is_wrapped_in_a_capture_without_a_call_on_it) {
    spy_stream native = {.captured = 1};
    sw_stream *stream = wrap(&native);
    ck_assert_ptr_eq(sw_stream_native(stream), &native);
    ck_assert_ptr_ne(spy.last_stream, &native);
    ck_assert_int_eq(spy.streams, 1);
    native.captured = 0;
    ASSERT_OK(sw_sync(stream, NULL));
    sw_stream_destroy(stream);
    ck_assert_int_eq(spy.streams, 1);
}
END_TEST

START_TEST(the_fault_record_shows_what_a_wait_will_report) {
    sw_device *device = open_device("cpu_ref");
    sw_stream *stream = sw_default_stream(device);
    const sw_array index = new_vector(stream, SW_I16, 3, (int16_t[]){0, 7, 9});
    const sw_array values = new_vector(stream, SW_I16, 3, NULL);
    const sw_fault *record = sw_stream_fault_record(stream);
    ck_assert_uint_eq(record->count, 0);
    ASSERT_OK(sw_gather(stream, &values, &index, &index, NULL));
    ASSERT_FAULT(*record, SW_FAULT_INDEX, 2, 1);
    ASSERT_STATUS(sw_sync(stream, NULL), SW_ERROR_FAULT);
    ck_assert_uint_eq(record->count, 0);
    ck_assert_ptr_null(sw_stream_fault_record(NULL));
    free_array(stream, &index);
    free_array(stream, &values);
    sw_close(device);
}
END_TEST

static void *fault_on_a_stream_of_its_own(void *device) {
    sw_stream *stream = NULL;
    ASSERT_OK(sw_stream_create(device, &stream));
    ck_assert_ptr_null(sw_stream_native(stream));
    for (int64_t length = 1; length < 200; length++) {
        const sw_array index = new_vector(stream, SW_I16, length, NULL);
        const sw_array values = new_vector(stream, SW_I16, length, NULL);
        sw_fault fault;
        ASSERT_OK(sw_fill(stream, &index, &(int16_t){-1}));
        ASSERT_OK(sw_gather(stream, &values, &index, &index, NULL));
        ASSERT_REFUSED(sw_sync(stream, &fault), SW_ERROR_FAULT, "gather");
        ASSERT_FAULT(fault, SW_FAULT_INDEX, (uint64_t)length, 0);
        free_array(stream, &index);
        free_array(stream, &values);
    }
    sw_stream_destroy(stream);
    return NULL;
}

START_TEST(threads_share_a_device_that_has_no_streams) {
    sw_device *device = open_device("cpu_ref");
    run_in_threads(fault_on_a_stream_of_its_own, device, 0, 4);
    sw_close(device);
}
END_TEST

static sw_status fail_to_wait(const sw_call *call) {
    *call->why = (sw_reason){"the device is lost"};
    return SW_ERROR_DEVICE;
}

START_TEST(a_wait_for_the_whole_device_is_the_backends) {
    ASSERT_REFUSED(sw_device_sync(NULL), SW_ERROR_ARGUMENT, "device");
    ASSERT_REFUSED(sw_device_sync(test_device), SW_ERROR_UNSUPPORTED, "whole device");
    sw_backend table = spy_table();
    table.device_wait = fail_to_wait;
    sw_device *device = open_variant(table);
    ASSERT_REFUSED(sw_device_sync(device), SW_ERROR_DEVICE, "the device is lost");
    sw_close(device);
    device = open_device("cpu_ref");
    ASSERT_OK(sw_device_sync(device));
    sw_close(device);
}
END_TEST

void add_tests(TCase *tests) {
    use_spy(tests);
    tcase_add_loop_test(tests, work_goes_to_the_stream_that_was_named, 0, OPERATIONS);
    tcase_add_test(tests, default_and_wrapped_streams_are_not_destroyed);
    tcase_add_loop_test(tests, every_operation_can_be_captured_without_an_allocation, 0,
                        OPERATIONS);
    tcase_add_test(tests, what_waits_is_refused_in_a_capture);
    tcase_add_test(tests, a_copy_is_refused_if_the_other_devices_stream_is_captured);
    tcase_add_test(tests, a_stream_is_wrapped_in_a_capture_without_a_call_on_it);
    tcase_add_test(tests, the_fault_record_shows_what_a_wait_will_report);
    tcase_add_test(tests, threads_share_a_device_that_has_no_streams);
    tcase_add_test(tests, a_wait_for_the_whole_device_is_the_backends);
}
