/* The library inside a host's capture, and beside one. */
#include "tests/api/host/gpu/host.h"
#include "tests/support/racing.h"

#include <stdlib.h>

/* In this strictest mode, an unsafe call on any thread invalidates the capture. */
static void begin_capture(const sw_stream *stream) {
    ASSERT_GPU(GPU(StreamBeginCapture)(sw_stream_native(stream), GPU(StreamCaptureModeGlobal)));
}

static void assert_capture_survived(const sw_stream *stream, const char *what) {
    enum GPU(StreamCaptureStatus) status = GPU(StreamCaptureStatusNone);
    ASSERT_GPU(GPU(StreamIsCapturing)(sw_stream_native(stream), &status));
    ck_assert_msg(status == GPU(StreamCaptureStatusActive), "%s broke the capture", what);
}

static void launch_capture(const sw_stream *stream) {
    captured_graph graph;
    ASSERT_GPU(end_capture(sw_stream_native(stream), &graph));
    ASSERT_GPU(GPU(GraphLaunch)(graph.executable, sw_stream_native(stream)));
}

static captured_graph recording;

static void replay(const workload *work) {
    ASSERT_GPU(GPU(GraphLaunch)(recording.executable, sw_stream_native(work->stream)));
}

/* Most kernels have not run before the capture, so it must also survive their loading. */
static void record_and_replay(bool own_resources) {
    sw_device *device = open_device(NULL);
    workload work = workload_on(device, wrap_new_stream(device), GPU_ROWS);
    workload_prepare(&work, own_resources);
    begin_capture(work.stream);
    workload_queue(&work);
    ASSERT_GPU(end_capture(sw_stream_native(work.stream), &recording));
    workload_check_rounds(&work, replay);
    ASSERT_GPU(GPU(GraphExecDestroy)(recording.executable));
    workload_free(&work);
    ck_assert_uint_eq(stats_of(device).in_use, 0);
}

START_TEST(every_operation_replays_with_a_workspace_and_no_allocation) {
    record_and_replay(true);
    ck_assert_uint_eq(recording.other_nodes, 0);
}
END_TEST

START_TEST(every_operation_replays_without_a_workspace) {
    record_and_replay(false);
    ck_assert_int_eq(recording.other_nodes == 0, uses_plain_pool());
}
END_TEST

START_TEST(what_would_wait_is_refused_and_leaves_the_capture_valid) {
    sw_device *device = open_device(NULL);
    sw_stream *stream = wrap_new_stream(device);
    sw_stream *branch = sw_default_stream(device);
    sw_event *event = NULL;
    ASSERT_OK(sw_event_create(device, &event));
    int32_t pageable = 1;
    const sw_array first = new_vector(stream, SW_I32, 1, &pageable);
    const sw_array second = new_vector(stream, SW_I32, 1, &pageable);
    ASSERT_OK(sw_sync(branch, NULL));

    begin_capture(stream);
    ASSERT_OK(sw_fill(stream, &first, &(int32_t){2}));
    ASSERT_OK(sw_event_record(stream, event));
    ASSERT_REFUSED(sw_upload(stream, &first, &pageable), SW_ERROR_CAPTURE, "pageable");
    ASSERT_REFUSED(sw_download(stream, &pageable, &first), SW_ERROR_CAPTURE, "download");
    ASSERT_REFUSED(sw_sync(stream, NULL), SW_ERROR_CAPTURE, "captured");
    ASSERT_REFUSED(sw_event_sync(event), SW_ERROR_CAPTURE, "capture");
    assert_capture_survived(stream, "a refused call");
    sw_stream *late = NULL;
    ASSERT_OK(sw_stream_wrap(device, sw_stream_native(stream), &late));
    ASSERT_OK(sw_fill(late, &second, &(int32_t){3}));
    assert_capture_survived(stream, "wrapping it");

    /* An event brings another stream into the capture, and takes it out again. */
    ASSERT_OK(sw_stream_wait_event(branch, event));
    ASSERT_OK(sw_copy(branch, &second, &first));
    ASSERT_OK(sw_event_record(branch, event));
    ASSERT_OK(sw_stream_wait_event(stream, event));
    launch_capture(stream);
    ck_assert(holds(stream, &second, &(int32_t){2}));
}
END_TEST

typedef struct neighbour {
    sw_device *device;
    const sw_stream *captured;
    workload expected;
} neighbour;

#define BESIDE_CAPTURE(self, action)                                                               \
    do {                                                                                           \
        action;                                                                                    \
        assert_capture_survived((self)->captured, #action);                                        \
    } while (0)

static void *work_beside_capture(void *item) {
    const neighbour *self = item;
    sw_device *device = self->device;
    sw_stream *stream = NULL;
    sw_event *event = NULL;
    BESIDE_CAPTURE(self, MUST(sw_stream_create(device, &stream)));
    BESIDE_CAPTURE(self, MUST(sw_event_create(device, &event)));
    workload work = workload_on(device, stream, GPU_ROWS);
    BESIDE_CAPTURE(self, MUST(workload_allocate(&work)));
    BESIDE_CAPTURE(self, workload_run(&work, 0));
    assert_same_results(&work, &self->expected);
    BESIDE_CAPTURE(self, MUST(sw_event_record(stream, event)));
    BESIDE_CAPTURE(self, MUST(sw_event_sync(event)));
    BESIDE_CAPTURE(self, MUST(sw_trace_flush()));
    BESIDE_CAPTURE(self, info_of(device));
    BESIDE_CAPTURE(self, stats_of(device));
    BESIDE_CAPTURE(self, MUST(sw_memory_trim(device, 0)));
    BESIDE_CAPTURE(self, sw_event_destroy(event));
    BESIDE_CAPTURE(self, workload_free(&work));
    BESIDE_CAPTURE(self, sw_stream_destroy(stream));
    return NULL;
}

START_TEST(another_threads_work_leaves_a_capture_valid) {
    neighbour other = {.expected = expected_of(GPU_ROWS, false, 0)};
    start_tracing();
    other.device = open_device(NULL);
    sw_stream *stream = wrap_new_stream(other.device);
    other.captured = stream;
    const sw_array array = new_vector(stream, SW_I32, 1, &(int32_t){1});

    begin_capture(stream);
    ASSERT_OK(sw_fill(stream, &array, &(int32_t){2}));
    run_in_threads(work_beside_capture, &other, sizeof other, 1);
    launch_capture(stream);
    ck_assert(holds(stream, &array, &(int32_t){2}));

    char *trace = read_trace();
    ck_assert_int_eq(count_in(trace, "\"untimed\":\"captured\""), 1);
    ck_assert_int_eq(count_in(trace, "\"untimed\""), 1);
    free(trace);
    free(other.expected.fetched);
}
END_TEST

void add_graph_tests(TCase *tests) {
    tcase_add_test(tests, every_operation_replays_with_a_workspace_and_no_allocation);
    tcase_add_test(tests, every_operation_replays_without_a_workspace);
    tcase_add_test(tests, what_would_wait_is_refused_and_leaves_the_capture_valid);
    tcase_add_test(tests, another_threads_work_leaves_a_capture_valid);
}
