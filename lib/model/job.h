/* The one model: live reports and the store fill it, and every analysis is a function of it.
 *
 * A job belongs to one thread. job_snapshot gives another thread a view that never changes, at the
 * cost of a pointer for each process and definition; a process is copied only when it is edited
 * while a snapshot holds it. */
#ifndef PERFD_MODEL_JOB_H
#define PERFD_MODEL_JOB_H

#include "lib/model/process.h"

enum job_state {
    JOB_RUNNING,
    JOB_FINISHED,
    JOB_FAILED,
    JOB_KILLED,
    JOB_IMPORTED,
};

/* What another tool's profile does not say. */
enum job_lack {
    LACKS_HISTORY = 1, /* it has only totals: no slices, messages, open calls or system counters */
    LACKS_TIME = 2,
    LACKS_PATHS = 4, /* some or all nodes are NODE_UNPLACED */
    LACKS_RANKS = 8, /* its one process is the sum of `size` ranks */
};

/* A filter that processes started with, or a version that the user has set since. */
struct job_filter {
    uint32_t version;  /* 0 for the former, of which a job may have several */
    const char *name;  /* of its file, or NULL */
    const char *ranks; /* that it is for, as a rank set; NULL for all */
    int64_t set_ns;    /* 0 with version 0 */
    GBytes *text;      /* empty for no filter */
};

/* One pattern of a `perfctl lines on` or `off`. Those of one command share a version. */
struct line_switch {
    uint32_t version;
    const char *pattern;
    bool is_on;
    int64_t set_ns;
};

/* A `perfctl trace start` or `stop`. Times are since the epoch. */
struct trace_switch {
    uint32_t version;
    const char *ranks; /* that it is for, as a rank set; NULL for all */
    bool is_on;
    bool waits;      /* threads wait for the daemon rather than drop events */
    int64_t keep_ns; /* of the flight recorder; 0 keeps all */
    int64_t stop_ns; /* or 0 */
    int64_t set_ns;
};

/* Strings belong to the definitions. */
struct job {
    const char *id;
    const char *token; /* with `uid`, what the job's processes know it by */
    uid_t uid;
    const char *host; /* of its daemon */
    const char *command;
    const char *directory; /* the experiment directory; "" when the daemon keeps it to itself */
    enum job_state state;
    uint32_t lacks;            /* enum job_lack */
    int64_t start_ns;          /* since the epoch */
    int64_t epoch_ns;          /* of a live job: its time less the monotonic clock; not stored */
    int64_t saved_ns;          /* when the store was written; 0 in a live job */
    GArray *settings;          /* struct metadatum: the options of `perfctl run` */
    GPtrArray *warnings;       /* const char *: the daemon's; processes have their own */
    GArray *filters;           /* struct job_filter; only added to, and versions above 0 ascend */
    GArray *line_switches;     /* struct line_switch; only added to */
    GArray *trace_switches;    /* struct trace_switch; only added to, and versions ascend */
    uint16_t trace_flushes;    /* counts those that this daemon has ordered; not stored */
    uint64_t spool_events;     /* ever written to the spool */
    uint64_t spool_given_up;   /* events that reached the daemon, which could not write them */
    uint64_t spool_bytes;      /* on disk now */
    uint32_t counters_version; /* of the latest `perfctl counters set`, or 0 */
    const char *counters;      /* what that chose; this and the next may be NULL */
    const char *counter_regions;
    struct anomaly_log *anomalies; /* a reference; NULL if it has not been scored */
    GArray *hosts;                 /* struct host; see hosts.h */
    GPtrArray *processes;
    uint32_t long_histories; /* history.c's; not stored */
    struct definitions *definitions;
    struct definition_lists lists;
    uint64_t revision; /* counts edits */
    bool is_snapshot;
};

struct job *job_create(void);
struct job *job_snapshot(const struct job *job);
void job_destroy(struct job *job);

/* `text` among the job's definitions; NULL stays NULL. Not for a snapshot. */
const char *job_text(struct job *job, const char *text);

/* Takes the caller's reference, and returns the process's index. */
uint32_t job_add_process(struct job *job, struct process *process);

/* The process at `index`, no longer shared with a snapshot, and stamped with a new revision. */
struct process *job_edit_process(struct job *job, uint32_t index);

/* Takes the reference to its text, and returns its index. */
uint32_t job_add_filter(struct job *job, struct job_filter filter);

static inline const struct job_filter *job_filter_at(const struct job *job, uint32_t index)
{
    return &g_array_index(job->filters, struct job_filter, index);
}

void job_add_line_switch(struct job *job, struct line_switch change);

static inline const struct line_switch *job_line_switch_at(const struct job *job, uint32_t index)
{
    return &g_array_index(job->line_switches, struct line_switch, index);
}

void job_add_trace_switch(struct job *job, struct trace_switch change);

static inline const struct trace_switch *job_trace_switch_at(const struct job *job, uint32_t index)
{
    return &g_array_index(job->trace_switches, struct trace_switch, index);
}

void job_choose_counters(struct job *job, uint32_t version, const char *counters,
                         const char *regions);

/* Adds the warning unless the job has it already. */
void job_warn(struct job *job, const char *text);

/* The processes whose figures count, in order of arrival: those with events and their forked
 * descendants or, in a job that has no events, all but the runners.
 * Free the array with g_ptr_array_unref. */
GPtrArray *job_measured(const struct job *job);

static inline bool job_has_wall_time(const struct job *job)
{
    return !(job->lacks & (LACKS_TIME | LACKS_RANKS));
}

/* A live job keeps the wall clock's time as it ran when the daemon took the job up, so setting the
 * clock disturbs nothing. Any other goes by the wall clock. */
int64_t job_now_ns(const struct job *job);

/* By how much the wall clock has been set forward since then. */
int64_t job_clock_step_ns(const struct job *job);

/* The time of the job's latest report or ending. */
int64_t job_latest_ns(const struct job *job);

/* A process that vanished did so at some time before its next report was due. This is the latest,
 * which puts a crash before the kills that the launcher answers it with. */
int64_t process_end_ns(const struct process *process);

/* Set `state` from how the processes ended: running while any runs, else by the first to end badly.
 * A runner whose command succeeded makes it finished. */
void job_settle(struct job *job);

/* The runner whose ending stands for the job: the first whose command failed, else one that
 * vanished, else any. NULL in a job that has none. */
const struct process *job_deciding_runner(const struct job *job);

/* For a job read from disk that no daemon serves: mark the processes that have gone since it was
 * written as vanished, settle it, and warn if it still runs. On another host, only an old
 * `saved_ns` can tell. */
void job_notice_deaths(struct job *job);

const char *job_state_name(enum job_state state);
enum job_state job_state_named(const char *name);

#endif
