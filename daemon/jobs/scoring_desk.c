#include "daemon/jobs/scoring_desk.h"

#include "lib/anomaly/detector.h"
#include "lib/anomaly/grid.h"
#include "lib/anomaly/learned/learned.h"

#define BACKLOG_BYTES_MAX ((size_t)32 << 20)

struct desk {
    GMutex tray; /* for the next four, and held only for an instant */
    GPtrArray *readings;
    size_t bytes;
    struct anomaly_log *results;
    struct model *new_model;

    GMutex work; /* for the rest */
    struct anomaly_log *log;
    struct detector *detector;
    struct grid *grid;
    struct model *model;
    struct model_fit fit;
    uint64_t told_revision;
    int64_t epoch_ns; /* the job's */
};

/* Processes report when the monotonic clock reaches a multiple of their slice. */
static int64_t origin_of(const struct anomaly_log *log, int64_t epoch_ns)
{
    if (log->columns->len)
        return score_column_at(log, log->columns->len - 1)->end_ns;
    return MAX(epoch_ns, 0) % log->slice_ns;
}

static void take_graph(void *context, const struct graph *graph)
{
    detector_take(((struct desk *)context)->detector, graph);
}

struct desk *desk_create(const struct anomaly_log *earlier, int64_t slice_ns, int64_t epoch_ns)
{
    struct desk *desk = g_new0(struct desk, 1);
    g_mutex_init(&desk->tray);
    g_mutex_init(&desk->work);
    desk->epoch_ns = epoch_ns;
    desk->readings = g_ptr_array_new();
    desk->log = earlier ? anomaly_log_copy(earlier) : anomaly_log_create(slice_ns, SCORE_ABNORMAL);
    desk->detector = detector_create(comparer_create(), desk->log);
    desk->grid = grid_create(origin_of(desk->log, epoch_ns), desk->log->slice_ns, take_graph, desk);
    for (guint i = 0; i < desk->log->rows->len; i++)
        grid_reserve(desk->grid, anomaly_row_at(desk->log, i)->rank,
                     anomaly_row_at(desk->log, i)->host);
    desk->results = anomaly_log_copy(desk->log);
    return desk;
}

void desk_destroy(struct desk *desk)
{
    g_ptr_array_set_free_func(desk->readings, g_free);
    g_ptr_array_unref(desk->readings);
    grid_destroy(desk->grid);
    detector_destroy(desk->detector);
    model_destroy(desk->model);
    model_destroy(desk->new_model);
    anomaly_log_unref(desk->log);
    anomaly_log_unref(desk->results);
    g_mutex_clear(&desk->tray);
    g_mutex_clear(&desk->work);
    g_free(desk);
}

void desk_use_model(struct desk *desk, struct model *model)
{
    g_autoptr(GMutexLocker) tray G_GNUC_UNUSED = g_mutex_locker_new(&desk->tray);
    desk->new_model = model;
}

static void take_model(struct desk *desk)
{
    g_mutex_lock(&desk->tray);
    struct model *model = g_steal_pointer(&desk->new_model);
    g_mutex_unlock(&desk->tray);
    desk->model = model ? model : desk->model;
    if (!model || model->slice_ns != desk->log->slice_ns)
        return;
    detector_finish(desk->detector);
    detector_destroy(desk->detector);
    desk->detector = detector_create(learned_create(model, &desk->fit), desk->log);
}

void desk_leave(struct desk *desk, struct reading *reading)
{
    g_autoptr(GMutexLocker) tray G_GNUC_UNUSED = g_mutex_locker_new(&desk->tray);
    if (desk->bytes > BACKLOG_BYTES_MAX && !reading->is_last) {
        g_free(reading);
        return;
    }
    desk->bytes += reading_size(reading);
    g_ptr_array_add(desk->readings, reading);
}

static GPtrArray *take_readings(struct desk *desk)
{
    g_autoptr(GMutexLocker) tray G_GNUC_UNUSED = g_mutex_locker_new(&desk->tray);
    GPtrArray *readings = desk->readings;
    desk->readings = g_ptr_array_new();
    desk->bytes = 0;
    return readings;
}

static struct anomaly_log *exchange_results(struct desk *desk, struct anomaly_log *results)
{
    g_autoptr(GMutexLocker) tray G_GNUC_UNUSED = g_mutex_locker_new(&desk->tray);
    struct anomaly_log *before = desk->results;
    desk->results = results;
    return before;
}

void desk_work(struct desk *desk, bool finishes)
{
    g_autoptr(GMutexLocker) work G_GNUC_UNUSED = g_mutex_locker_new(&desk->work);
    take_model(desk);
    g_autoptr(GPtrArray) readings = take_readings(desk);
    for (guint i = 0; i < readings->len; i++)
        grid_add(desk->grid, readings->pdata[i]);
    detector_set_time(desk->detector, desk->epoch_ns + g_get_monotonic_time() * 1000);
    if (finishes) {
        grid_flush(desk->grid);
        detector_finish(desk->detector);
    } else {
        grid_advance(desk->grid);
    }
    if (desk->log->revision != desk->told_revision)
        anomaly_log_unref(exchange_results(desk, anomaly_log_copy(desk->log)));
    desk->told_revision = desk->log->revision;
}

struct anomaly_log *desk_collect(struct desk *desk)
{
    return exchange_results(desk, NULL);
}
