/* These tests run the CUDA backend inside a program that resets its device, pins memory, captures graphs or reloads
 * plug-ins. */
#include "tests/gpu/emulated/forked.h"
#include "tests/gpu/mocked/cuda_driver.h"

#include <malloc.h>

enum { N = 100000 };

static int numbers[N];
static impel_policy p;

static void start(void)
{
    mock_start();
    mock_install_nvrtc("cuda/lib64/libnvrtc.so.13");
    mock_set_variable("CUDA_PATH", "cuda");
    for (int i = 0; i < N; i++)
        numbers[i] = i;
}

static impel_vector *new_vector(void)
{
    impel_vector *v = NULL;
    p = impel_cuda();
    expect_ok(impel_vector_from(p, impel_span(numbers, N), &v));
    return v;
}

static impel_stream *new_stream(void)
{
    impel_stream *stream = NULL;
    expect_ok(impel_stream_new(p, &stream));
    return stream;
}

/* It uses a kernel, state, scratch, a result buffer and an event. */
static void use_everything(void)
{
    int sum = 0;
    p = impel_cuda();
    expect_ok(impel_inclusive_scan(p, impel_span(numbers, N), impel_span(numbers, N), impel_plus));
    expect_ok(impel_reduce(impel_async(p, NULL), impel_indices(N), impel_into(&sum), impel_val(0), impel_plus));
    expect_ok(impel_synchronize(p));
}

START_TEST(calls_work_after_each_reset)
{
    use_everything();
    const int modules = mock_count(MOCK_MODULE), allocations = mock_count(MOCK_DEVICE_MEMORY);
    for (int round = 0; round < 3; round++) {
        mock_reset();
        use_everything();
        ck_assert(mock_count(MOCK_MODULE) == modules && mock_count(MOCK_DEVICE_MEMORY) == allocations);
    }
    mock_reset();
    expect_ok(impel_trim(p));
    expect_ok(impel_synchronize(p));
}
END_TEST

static void queue_short_calls(const impel_vector *v, int count)
{
    const impel_range few = impel_slice(impel_vector_range(v), 0, 100);
    for (int call = 0; call < count; call++)
        expect_ok(impel_transform(impel_async(p, NULL), few, few, impel_negate));
}

START_TEST(the_driver_is_asked_about_queued_calls_in_batches)
{
    enum { CALLS = 1600 };
    impel_vector *v = new_vector();
    queue_short_calls(v, CALLS);
    ck_assert(mock.queries > 0 && mock.queries < CALLS / 3);
    expect_ok(impel_synchronize(p));
    impel_vector_free(v);
}
END_TEST

START_TEST(what_a_reset_destroyed_is_refused_and_can_be_freed)
{
    impel_vector *old = new_vector();
    impel_stream *stream = new_stream();
    impel_event *queued = NULL;
    mock.work_is_unfinished = true;
    expect_ok(impel_fill(impel_async(impel_with_stream(p, stream), &queued), impel_vector_range(old), impel_val(1)));
    mock_reset();
    impel_vector *fresh = new_vector();
    expect_error(impel_event_wait(queued), IMPEL_E_DEVICE, "reset");
    expect_error(impel_fill(p, impel_vector_range(old), impel_val(1)), IMPEL_E_DEVICE, "reset");
    expect_error(impel_copy(impel_serial(), impel_vector_range(old), impel_span(numbers, N)), IMPEL_E_DEVICE, "reset");
    expect_error(impel_fill(impel_with_stream(p, stream), impel_vector_range(fresh), impel_val(1)), IMPEL_E_DEVICE,
                 "reset");
    expect_error(impel_synchronize(impel_with_stream(p, stream)), IMPEL_E_DEVICE, "reset");
    impel_event_release(queued);
    impel_vector_free(old);
    expect_ok(impel_stream_free(stream));
    ck_assert_int_eq(mock_count(MOCK_DEVICE_MEMORY), 1);
    impel_vector_free(fresh);
    ck_assert_int_eq(mock_count(MOCK_DEVICE_MEMORY), 0);
}
END_TEST

START_TEST(a_reset_fails_the_calls_that_were_only_seen_to_be_over)
{
    enum { CALLS = 14 };
    impel_vector *v = new_vector();
    impel_event *events[CALLS];
    for (int k = 0; k < CALLS; k++)
        expect_ok(impel_fill(impel_async(p, &events[k]), impel_vector_range(v), impel_val(k)));
    expect_ok(impel_event_wait(events[0]));
    mock_reset();
    for (int k = 1; k < CALLS; k++)
        expect_error(impel_event_wait(events[k]), IMPEL_E_DEVICE, "reset");
    for (int k = 0; k < CALLS; k++)
        impel_event_release(events[k]);
    impel_vector_free(v);
}
END_TEST

/* These are the pinned quarters of the array. Each is registered by itself. */
static const unsigned quarters[] = {0x1, 0x3, 0x8, 0x9, 0xb, 0xf};

START_TEST(an_array_is_used_in_place_only_if_all_of_it_is_pinned)
{
    impel_vector *v = new_vector();
    for (size_t k = 0; k < 4; k++)
        if (quarters[_i] >> k & 1)
            mock_register(numbers + k * N / 4, sizeof numbers / 4);
    const impel_range array = impel_span(numbers, N);
    const impel_status expected = quarters[_i] == 0xf ? IMPEL_OK : IMPEL_E_ARGUMENT;
    expect_error(impel_transform(impel_without_staging(p), array, array, impel_negate), expected, "");
    expect_error(impel_fill(impel_without_staging(p), impel_reversed(array), impel_val(1)), expected, "");
    expect_ok(impel_transform(p, array, array, impel_negate));
    memset(numbers, 0, sizeof numbers);
    expect_ok(impel_copy(p, impel_vector_range(v), array));
    int wrong = 0;
    for (int i = 0; i < N; i++)
        wrong += numbers[i] != i;
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(the_default_stream_is_refused_while_a_blocking_stream_captures)
{
    const impel_range r = impel_vector_range(new_vector());
    impel_stream *capturing = new_stream(), *other = new_stream();
    impel_vector *v = NULL;
    mock.capturing = impel_stream_native(capturing);
    expect_error(impel_fill(p, r, impel_val(1)), IMPEL_E_UNSUPPORTED, "default stream");
    expect_error(impel_vector_new(p, impel_type_of(int), 9, &v), IMPEL_E_UNSUPPORTED, "default stream");
    expect_error(impel_copy(impel_serial(), r, impel_span(numbers, N)), IMPEL_E_UNSUPPORTED, "default stream");
    expect_error(impel_synchronize(p), IMPEL_E_UNSUPPORTED, "default stream");
    expect_error(impel_synchronize(impel_with_stream(p, capturing)), IMPEL_E_UNSUPPORTED, "capturing");
    expect_ok(impel_fill(impel_with_stream(p, other), r, impel_val(1)));
    ck_assert(!mock.capture_is_invalid);
    mock.capturing = NULL;
    expect_ok(impel_fill(p, r, impel_val(1)));
}
END_TEST

START_TEST(the_calls_of_a_graph_share_scratch_that_lasts_as_long_as_the_graph)
{
    const impel_range r = impel_vector_range(new_vector());
    impel_stream *stream = new_stream();
    for (int graph = 0; graph < 3; graph++) {
        mock.capturing = impel_stream_native(stream);
        for (int call = 0; call < 10; call++)
            expect_ok(impel_inclusive_scan(impel_with_stream(p, stream), r, r, impel_plus));
        mock.capturing = NULL;
        if (graph == 0)
            expect_ok(impel_trim(p));
        ck_assert_int_eq(mock_count(MOCK_DEVICE_MEMORY), 2);
        mock_destroy_graphs();
    }
    expect_ok(impel_trim(p));
    ck_assert_int_eq(mock_count(MOCK_DEVICE_MEMORY), 1);
}
END_TEST

START_TEST(memory_that_the_graph_allocates_is_the_devices)
{
    p = impel_cuda();
    impel_stream *stream = new_stream();
    mock.capturing = impel_stream_native(stream);
    mock.graph_memory = (char *)numbers;
    expect_ok(impel_fill(impel_with_stream(p, stream), impel_span(numbers + 1000, 24), impel_val(1)));
    expect_error(impel_fill(impel_with_stream(p, stream), impel_span(numbers + 1024, 24), impel_val(1)),
                 IMPEL_E_UNSUPPORTED, "staging");
}
END_TEST

START_TEST(a_stream_of_another_context_is_named)
{
    const impel_range r = impel_vector_range(new_vector());
    impel_stream *stream = NULL;
    expect_ok(impel_stream_wrap(p, mock_foreign_stream(), &stream));
    expect_error(impel_fill(impel_with_stream(p, stream), r, impel_val(1)), IMPEL_E_ARGUMENT, "another CUDA context");
    expect_ok(impel_fill(p, r, impel_val(1)));
}
END_TEST

START_TEST(a_wait_only_polls_where_managed_access_is_concurrent)
{
    mock.concurrent_managed_access = _i;
    const impel_range r = impel_vector_range(new_vector());
    mock.synchronizations = 0;
    expect_ok(impel_fill(p, r, impel_val(1)));
    ck_assert_int_eq(mock.synchronizations, !mock.concurrent_managed_access);
}
END_TEST

IMPEL_FUNCTION(int, twice, (int x), { return 2 * x; });

START_TEST(a_function_that_is_loaded_again_keeps_its_kernel)
{
    const impel_range r = impel_vector_range(new_vector());
    size_t warm = 0;
    for (int reload = 0; reload < 400; reload++) {
        /* A plug-in that has just been loaded has no identities yet. */
        *twice.definition_->identity = 0;
        expect_ok(impel_transform(p, r, r, twice));
        warm = reload == 100 ? mallinfo2().uordblks : warm;
    }
    ck_assert_int_eq(mock.loads, 1);
    ck_assert_uint_le(mallinfo2().uordblks, warm + 8192);
}
END_TEST

/* Returns whether the call had to load its kernel. Each operation has another. */
static bool loads(impel_policy with, impel_range r, impel_fn operation)
{
    const int before = mock.loads;
    expect_ok(impel_transform(with, impel_zip(r, r), r, operation));
    return mock.loads > before;
}

START_TEST(the_least_recently_used_kernel_that_nothing_needs_is_unloaded)
{
    setenv("IMPEL_GPU_TUNE", "loaded_kernels=2", true);
    const impel_range r = impel_vector_range(new_vector());
    ck_assert(loads(p, r, impel_plus) && loads(p, r, impel_minus) && !loads(p, r, impel_plus));
    ck_assert(loads(p, r, impel_bit_and) && !loads(p, r, impel_plus) && loads(p, r, impel_minus));
    ck_assert_int_eq(mock_count(MOCK_MODULE), 2);

    impel_stream *stream = new_stream();
    const impel_policy queued = impel_async(impel_with_stream(p, stream), NULL);
    mock.work_is_unfinished = true;
    ck_assert(loads(queued, r, impel_bit_or) && loads(queued, r, impel_bit_xor) && loads(queued, r, impel_maximum));
    ck_assert_int_eq(mock_count(MOCK_MODULE), 3);
    expect_ok(impel_synchronize(queued));

    mock.capturing = impel_stream_native(stream);
    ck_assert(loads(queued, r, impel_minimum));
    mock.capturing = NULL;
    ck_assert(loads(p, r, impel_plus) && loads(p, r, impel_minus) && !loads(p, r, impel_minimum));
    ck_assert_int_eq(mock_count(MOCK_MODULE), 2);
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("cuda");
    tcase_add_checked_fixture(tests, start, mock_stop);
    tcase_add_test(tests, calls_work_after_each_reset);
    tcase_add_test(tests, the_driver_is_asked_about_queued_calls_in_batches);
    tcase_add_test(tests, what_a_reset_destroyed_is_refused_and_can_be_freed);
    tcase_add_loop_test(tests, an_array_is_used_in_place_only_if_all_of_it_is_pinned, 0,
                        sizeof quarters / sizeof *quarters);
    tcase_add_test(tests, a_reset_fails_the_calls_that_were_only_seen_to_be_over);
    tcase_add_test(tests, the_default_stream_is_refused_while_a_blocking_stream_captures);
    tcase_add_test(tests, the_calls_of_a_graph_share_scratch_that_lasts_as_long_as_the_graph);
    tcase_add_test(tests, memory_that_the_graph_allocates_is_the_devices);
    tcase_add_test(tests, a_stream_of_another_context_is_named);
    tcase_add_loop_test(tests, a_wait_only_polls_where_managed_access_is_concurrent, 0, 2);
    tcase_add_test(tests, a_function_that_is_loaded_again_keeps_its_kernel);
    tcase_add_test(tests, the_least_recently_used_kernel_that_nothing_needs_is_unloaded);
    return run_forked("CUDA over a mock driver", tests);
}
