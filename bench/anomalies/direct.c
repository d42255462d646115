/* direct trace|live RANKS SECONDS SHAPE SEED [FAULT...]: gives a simulated run to the detector with
 * no trace or daemon between them, which is several times as fast. It prints a line with the labels
 * and one with the anomalies. This is for tuning; the published figures come through perfctl. */
#include <stdio.h>

#include "lib/anomaly/detector.h"
#include "lib/anomaly/grid.h"
#include "lib/anomaly/periodic.h"
#include "slicer.h"

enum {
    FIRST_FAULT = 6
};

static void print_event(const struct anomaly *event)
{
    const struct path *path = slicer_path(event->path);
    printf(
        "{\"start_s\": %g, \"end_s\": %g, \"detected_s\": %g, \"score\": %g, \"path\": [\"%s\"], "
        "\"ranks\": [",
        (double)event->start_ns / 1e9, (double)event->end_ns / 1e9,
        (double)event->detected_ns / 1e9, event->score, path ? path->region->name : "");
    for (guint i = 0; i < event->rows->len; i++)
        printf("%s%u", i ? ", " : "", g_array_index(event->rows, uint32_t, i));
    printf("]}");
}

static void print_events(const struct anomaly_log *log)
{
    g_autofree int64_t *periods_ns = events_periods_ns(log);
    printf("{\"anomalies\": [");
    for (guint i = 0, count = 0; i < log->events->len; i++) {
        if (periods_ns[i])
            continue;
        fputs(count++ ? ", " : "", stdout);
        print_event(anomaly_at(log, i));
    }
    puts("]}");
}

int main(int argc, char **argv)
{
    static struct run run;
    if (argc < FIRST_FAULT || !program_play(&run, argv + 2, argv + FIRST_FAULT))
        return 2;
    faults_print(&run);
    struct anomaly_log *log = anomaly_log_create(SLICE_DEFAULT_NS, SCORE_ABNORMAL);
    struct detector *detector = detector_create(comparer_create(), log);
    slicer_walk(&run, strcmp(argv[1], "live") == 0, detector_take, detector);
    detector_finish(detector);
    detector_destroy(detector);
    print_events(log);
    anomaly_log_unref(log);
    return 0;
}
