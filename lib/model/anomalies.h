/* What scoring has found in a job: its events, and its scores by rank and time. It refers to paths
 * and sites by their ids in the job's lists. Times are since the epoch. */
#ifndef PERFD_MODEL_ANOMALIES_H
#define PERFD_MODEL_ANOMALIES_H

#include "lib/model/process.h"

enum anomaly_cause {
    CAUSE_UNKNOWN,
    CAUSE_CPU,  /* it was taken away */
    CAUSE_WORK, /* the same calls took longer, and nothing else tells why */
    CAUSE_IO,
    CAUSE_NETWORK,
    CAUSE_STOPPED,
    CAUSE_COUNT
};

/* A row of the scores, and the node of that index in each graph. */
struct anomaly_row {
    int32_t rank;     /* or NO_RANK */
    const char *host; /* belongs to the job's definitions */
};

struct anomaly {
    int64_t start_ns;
    int64_t end_ns;
    int64_t detected_ns; /* when it was first known; in a replay, when it could have been */
    double score;        /* of its highest cell */
    double lost_s;       /* by its first row */
    double usual_s;      /* what that row's slowed work usually takes */
    uint32_t path;       /* or NO_INDEX */
    uint32_t waiting;    /* the most rows that waited for it at one time */
    enum anomaly_cause cause;
    bool is_open;    /* it may yet grow */
    bool is_lasting; /* it went on until it counted as usual, so its end is unknown */
    GArray *rows;    /* uint32_t; the one that lost most is first. Replaced, never edited. */
    uint64_t revision;
};

/* Columns ascend in time, with gaps where no rank reported. See lib/model/scores.h. */
struct score_column {
    int64_t start_ns;
    int64_t end_ns;
    GBytes *cells;
    uint64_t revision;
};

struct anomaly_log {
    int64_t slice_ns;
    double threshold;      /* of `events` */
    uint64_t cells;        /* one for each rank in each slice of its life */
    uint64_t judged_cells; /* those that have a score */
    uint64_t judged_slices;
    uint64_t omitted_events; /* the smallest, past ANOMALIES_MAX */
    GArray *rows;            /* struct anomaly_row; only added to */
    GArray *events;          /* struct anomaly, in the order in which they were found */
    GArray *columns;         /* struct score_column */
    uint64_t revision;       /* counts edits, apart from the job's count */
};

#define ANOMALIES_MAX 1000

/* A log that a job holds never changes: edit a copy. anomaly_log_unref accepts NULL. */
struct anomaly_log *anomaly_log_create(int64_t slice_ns, double threshold);
struct anomaly_log *anomaly_log_copy(const struct anomaly_log *log);
struct anomaly_log *anomaly_log_ref(struct anomaly_log *log);
void anomaly_log_unref(struct anomaly_log *log);

static inline struct anomaly_row *anomaly_row_at(const struct anomaly_log *log, uint32_t index)
{
    return &g_array_index(log->rows, struct anomaly_row, index);
}

static inline struct anomaly *anomaly_at(const struct anomaly_log *log, uint32_t index)
{
    return &g_array_index(log->events, struct anomaly, index);
}

static inline struct score_column *score_column_at(const struct anomaly_log *log, uint32_t index)
{
    return &g_array_index(log->columns, struct score_column, index);
}

/* "unknown", "cpu", "work", "io", "network", "stopped". */
const char *anomaly_cause_name(enum anomaly_cause cause);

#endif
