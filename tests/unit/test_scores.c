/* The matrix of scores and the list of events stay bounded, and come back from the store. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/anomaly/events.h"
#include "lib/anomaly/usual.h"
#include "lib/store/store.h"
#include "tests/unit/scratch.h"

#define SLICE_NS INT64_C(100000000)
#define ROWS 3

static struct anomaly_log *log_of_rows(void)
{
    struct anomaly_log *log = anomaly_log_create(SLICE_NS, 5);
    for (int32_t rank = 0; rank < ROWS; rank++)
        g_array_append_val(log->rows, ((struct anomaly_row){rank, "host"}));
    return log;
}

/* Every tenth slice, row 1 loses as many microseconds as the slice's number, and is abnormal for
 * three. Row 2 is not judged. */
static void add_slices(struct anomaly_log *log, struct events *events, int64_t first, int64_t end)
{
    for (int64_t slice = first; slice < end; slice++) {
        struct score_cell cells[ROWS] = {score_cell_blank(), score_cell_blank(),
                                         score_cell_blank()};
        cells[0].score = 2.99f;
        cells[1].score = slice % 10 < 3 ? 7.5f : 2.99f;
        if (slice % 10 == 0) {
            cells[1].lost_s = (float)slice / 1e6f;
            cells[1].paths[0] = (struct path_share){0, cells[1].lost_s};
        }
        scores_append(log, slice * SLICE_NS, (slice + 1) * SLICE_NS, cells);
        events_take(events, slice * SLICE_NS, (slice + 1) * SLICE_NS, 0, cells);
    }
}

static void assert_has_all_of(const struct anomaly_log *log, int64_t slices)
{
    double lost_s = 0;
    int64_t end_ns = 0;
    assert_in_range(log->columns->len, 1, 4096 + 16);
    for (guint i = 0; i < log->columns->len; i++) {
        struct score_cell cells[ROWS];
        scores_unpack(log, score_column_at(log, i), NULL, cells);
        assert_int_equal(score_column_at(log, i)->start_ns, end_ns);
        assert_true(cells[0].score > 2.9f && cells[0].score < SCORE_NOTABLE);
        assert_true(isnan(cells[2].score));
        end_ns = score_column_at(log, i)->end_ns;
        lost_s += cells[1].lost_s;
    }
    const double count = (double)slices / 10;
    assert_int_equal(end_ns, slices * SLICE_NS);
    assert_float_equal(lost_s, count * (count - 1) / 2 / 1e5, 0.01);
    assert_in_range(log->events->len, 1, ANOMALIES_MAX);
    assert_int_equal(log->events->len + log->omitted_events, slices / 10);
    for (guint i = 0; i < log->events->len;
         i++) { /* the largest are kept, and they are the latest */
        assert_int_equal(anomaly_at(log, i)->start_ns,
                         (slices - 10 * (int64_t)(log->events->len - i)) * SLICE_NS);
        assert_int_equal(anomaly_at(log, i)->rows->len, 1);
    }
}

static void a_long_job_is_bounded_and_the_store_follows_it(void **state G_GNUC_UNUSED)
{
    struct error err;
    g_autofree char *dir = g_dir_make_tmp("perfd-scores-XXXXXX", NULL);
    struct job *job = job_create();
    struct store *store = store_open(dir, &err);
    struct anomaly_log *log = log_of_rows();
    struct events *events = events_create(log);
    for (int64_t slices = 3000; slices <= 30000; slices += 3000) {
        add_slices(log, events, slices - 3000, slices);
        anomaly_log_unref(job->anomalies);
        job->anomalies = anomaly_log_copy(log);
        assert_true(store_write(store, job, &err));
        struct job *read = store_read(dir, &err);
        assert_non_null(read);
        assert_has_all_of(read->anomalies, slices);
        assert_int_equal(read->anomalies->columns->len, log->columns->len);
        job_destroy(read);
    }
    events_destroy(events);
    anomaly_log_unref(log);
    store_close(store);
    job_destroy(job);
    assert_int_equal(remove_tree(dir), 0);
}

static void damaged_columns_name_no_path_that_the_job_lacks(void **state G_GNUC_UNUSED)
{
    struct job *job = job_create();
    struct anomaly_log *log = log_of_rows();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        uint8_t bytes[40];
        struct score_cell cells[ROWS];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)g_rand_int_range(random, 0, round % 2 ? 4 : 256);
        g_autoptr(GBytes) packed = g_bytes_new(bytes, (size_t)round % sizeof bytes);
        scores_unpack(log, &(struct score_column){.cells = packed}, &job->lists, cells);
        for (int row = 0; row < ROWS; row++) {
            assert_int_equal(cells[row].site, NO_INDEX);
            assert_true(cells[row].paths[0].path == 0 || cells[row].paths[0].path == NO_INDEX);
        }
    }
    anomaly_log_unref(log);
    job_destroy(job);
}

static void the_median_has_half_of_the_values_on_each_side(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (uint32_t round = 0; round < 2000; round++) {
        float values[30];
        const uint32_t count = 1 + round % 30;
        for (uint32_t i = 0; i < count; i++)
            values[i] = (float)g_rand_int_range(random, 0, 8);
        const float median = lower_median(values, count);
        uint32_t below = 0, above = 0;
        for (uint32_t i = 0; i < count; i++) {
            below += values[i] < median;
            above += values[i] > median;
        }
        assert_true(below <= (count - 1) / 2 && above <= count / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_job_is_bounded_and_the_store_follows_it),
        cmocka_unit_test(damaged_columns_name_no_path_that_the_job_lacks),
        cmocka_unit_test(the_median_has_half_of_the_values_on_each_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
