/* One process of a job, as of its latest report. All strings belong to the job's definitions.
 * Times of nodes are in the process's own ticks: multiply by `seconds_per_tick`. */
#ifndef PERFD_MODEL_PROCESS_H
#define PERFD_MODEL_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

#include "lib/model/definitions.h"

#define NO_INDEX UINT32_MAX
#define NO_RANK (-1)

/* Of a node from another tool's profile. */
enum node_flag {
    NODE_STATED = 1,    /* its exclusive time is `own_ticks`, whatever its children have */
    NODE_UNCOUNTED = 2, /* its calls are unknown */
    NODE_UNTIMED = 4,   /* its times are unknown */
    NODE_UNPLACED = 8,  /* its callers are unknown: it hangs below the root */
    NODE_REPEATED = 16, /* a part of what another node has as its own, so no total includes it */
    NODE_SAMPLED = 32,  /* an estimate; always repeated */
};

/* One thread's totals for one call path. Inclusive time is closed_ticks + open_ticks. Exclusive
 * time is that less the children's, which in a live report can fall a few microseconds below 0. */
struct node {
    const struct path *path;
    uint32_t parent;       /* index of an earlier node; NO_INDEX for node 0, the thread's root */
    uint32_t first_value;  /* index into thread.values, or NO_INDEX */
    bool was_thinned;      /* in a window: the whole run's time, and so this, is an estimate */
    uint32_t flags;        /* enum node_flag */
    uint64_t calls;        /* entries, an open one included */
    uint64_t timed_calls;  /* fewer than `calls` when the time is an estimate */
    uint64_t closed_ticks; /* of the calls that have ended */
    uint64_t open_ticks;   /* of the call on the stack, up to the report */
    uint64_t min_ticks;    /* of one ended call; greater than max_ticks when that is unknown */
    uint64_t max_ticks;
    uint64_t own_ticks; /* with NODE_STATED */
    uint64_t revision;  /* of the job, when this or one of its values last changed */
};

/* One metric column of a node: the node's own amount, without its children's. */
struct value {
    const struct metric *metric;
    double amount;
    uint32_t next; /* the node's next value, or NO_INDEX */
    /* A chosen counter is known only where and when it was read. Its amount is that of
     * `read_ticks`, which include the time of children that were not read. */
    bool is_counter;
    bool is_estimated;
    bool is_stated; /* by another tool's profile: it has `inclusive`, and is unknown elsewhere */
    uint64_t read_ticks;
    double inclusive;
};

/* A code address at which samples found a thread, or a caller of such code, while `node` was its
 * innermost open call. The site is one byte past the instruction's start, like a return address. */
struct spot {
    uint32_t node;
    uint32_t caller; /* index of an earlier spot of the same node, or NO_INDEX */
    const struct site *site;
    uint64_t samples; /* that ended here */
    uint64_t cpu_ns;  /* that they stand for */
    uint64_t revision;
};

/* Point-to-point traffic from a thread to a rank of its process's MPI_COMM_WORLD. */
struct pair {
    int32_t peer;
    uint64_t messages;
    uint64_t bytes;
    uint64_t revision;
};

/* One thing that the innermost open call waits for. */
struct wait {
    enum wire_operation operation;
    int32_t peer;             /* world rank, WIRE_ANY or WIRE_NONE */
    int32_t tag;              /* or WIRE_ANY or WIRE_NONE */
    uint32_t count;           /* the argument of a broadcast or a reduction; else 0 */
    uint64_t comm_id;         /* the same on every member; 0 when unknown */
    uint64_t collective;      /* counts the communicator's collectives from 1; 0 when it is none */
    const char *comm_name;    /* or NULL */
    const char *comm_members; /* world ranks in order: "0-3,8,10-20:2"; or NULL */
    const char *posted_by;    /* the function that began a non-blocking collective, or NULL */
};

/* The latest call that waited or polled, as of a report that did not find the thread in one. */
struct last_wait {
    uint32_t node; /* 0 for none. Nothing has checked it against the thread's nodes. */
    uint32_t total;
    struct wait first;
};

struct thread {
    pid_t tid;
    const char *name;
    GArray *nodes;       /* struct node; two may share a path, and then they add up */
    GArray *values;      /* struct value */
    GArray *pairs;       /* struct pair, sorted by peer */
    GArray *spots;       /* struct spot */
    GArray *stack;       /* uint32_t node indexes, root first; empty once the thread has ended. In
                          * a process that has ended, it is where the thread was last seen. */
    GArray *waits;       /* struct wait */
    uint32_t wait_total; /* more than waits->len when the list is cut short */
    struct last_wait last_wait;
    uint64_t revision;
};

/* `value` is the latest sample; the other four describe all samples, unless it is cumulative. */
struct counter {
    const struct metric *metric;
    enum wire_counter_kind kind;
    double value;
    uint64_t samples;
    double sum;
    double min;
    double max;
    /* Of a chosen one, whose `value` is its total and means nothing while `counted_ns` is 0. */
    uint64_t counted_ns;
    enum wire_scope scope;
    bool is_on;
    bool is_estimated;
    bool is_partial;     /* some threads, or its end, were left out */
    const char *trouble; /* why it is unavailable, estimated or partial, or NULL */
};

struct metadatum {
    const char *key;
    const char *value;
};

struct warning {
    const char *key;  /* the kind of trouble */
    const char *text; /* its first occurrence */
    uint64_t count;
};

/* The time for which a process had one version of the filter. Times are since the epoch. */
struct filter_term {
    uint32_t version;
    uint32_t filter; /* index into job.filters; NO_INDEX for none, or one that the job never had */
    int64_t applied_ns;
    bool is_off;         /* global_start or global_stop has recording off */
    int64_t first_on_ns; /* or 0, as is the next */
    int64_t last_off_ns;
    int64_t total_off_ns; /* for how long it has been off, in the earlier terms too */
};

struct rule_hits {
    uint32_t rule;
    uint64_t calls;
};

/* A name of which a filter has dropped calls. Several of a process may have one region. */
struct filtered_name {
    uint32_t index; /* the client's */
    const struct region *region;
    int64_t since_ns;
    uint64_t calls; /* that were not recorded; 0 when they were not counted either */
    bool is_past;   /* in a window: all of them came before it */
    uint64_t revision;
};

/* Of all threads. Recursion counts once in the times. */
struct line_total {
    uint32_t listing;
    uint32_t line; /* one of the listing's, or 0 for the whole function */
    uint64_t hits;
    uint64_t ticks;
    uint64_t mpi_ticks;
    uint64_t revision;
};

struct process_trace {
    uint32_t version; /* of the latest order that it has applied; see trace_use.h */
    bool is_on;
    int64_t keep_ns;  /* of the flight recorder; 0 keeps all */
    uint64_t events;  /* lost ones included */
    uint64_t dropped; /* by the process */
};

/* What the kernel has said of a process whose reports are overdue. */
enum halt {
    HALT_NONE,
    HALT_SIGNAL, /* SIGSTOP or Ctrl-Z */
    HALT_DEBUGGER,
    HALT_COUNT
};

struct process {
    uint64_t id;        /* random; new after each fork and exec */
    uint64_t parent_id; /* of the process that forked this one, or 0 */
    bool is_runner;     /* a `perfctl run` or, with a parent, its command; it has no threads */
    const char *host;
    const char *cpu; /* the kind of its host, as from cpu_description; NULL when unknown */
    pid_t pid;
    uint64_t birth; /* see procfs_stat; 0 when unknown */
    const char *command;
    /* Each is NULL when unknown; docs/wire-protocol.md has their forms. */
    const char *binding;
    const char *scheduler_ids; /* see lib/wire/scheduler.h; NULL outside a batch system */
    const struct passage *modules, *environment;
    const char *step; /* the launch, and so the MPI_COMM_WORLD, that it belongs to; or "" */
    int32_t rank;     /* or NO_RANK; a forked worker has its parent's */
    int32_t size;     /* of that world; 0 when unknown */
    bool uses_mpi;
    bool is_thread_multiple; /* MPI lets several of its threads call it at once */
    bool has_bystanders;     /* threads that the program started, and that have not called MPI */
    bool is_parked;          /* no thread outside MPI can wake before one in MPI has returned */
    enum halt halt;
    const char *clock; /* "tsc" or "monotonic" */
    double seconds_per_tick;
    int64_t start_ns;  /* since the epoch */
    int64_t latest_ns; /* the latest report: start_ns plus the monotonic time gone by */
    int64_t slice_ns;  /* time between reports */
    enum wire_ending ending;
    int status; /* see enum wire_ending */
    uint64_t sequence;
    uint64_t dropped_events;  /* calls that are in no row, not even the overflow row */
    GPtrArray *threads;       /* struct thread; 0 is the first thread of the process */
    GArray *counters;         /* struct counter */
    GArray *metadata;         /* struct metadatum */
    GArray *warnings;         /* struct warning */
    GArray *slices;           /* struct slice, oldest first; see history.h */
    uint32_t first_filter;    /* index into job.filters of the one it started with, or NO_INDEX */
    uint32_t refused_version; /* the latest that it could not apply, or 0 */
    const char *refusal;      /* why, or NULL */
    GArray *filter_terms;     /* struct filter_term, oldest first */
    GArray *hits;             /* struct rule_hits of the latest term, by rule */
    GArray *filtered;         /* struct filtered_name, by index */
    GArray *lines;            /* struct line_total, by listing and line */
    uint32_t lines_version;   /* of the latest switch that it has applied, or 0 */
    bool measures_lines;      /* it would, if asked */
    struct process_trace trace;
    uint32_t counters_version; /* of the latest choice that it has applied, or 0 */
    size_t history_bytes;      /* history.c's, and 0 while the history is short; not stored */
    uint64_t hits_revision;
    uint64_t revision;
    gatomicrefcount references;
};

/* Processes are counted references, so that a snapshot can share those that have not changed. */
struct process *process_create(uint64_t id);
struct process *process_ref(struct process *process);
void process_unref(struct process *process);
bool process_is_shared(struct process *process);
struct process *process_copy(const struct process *process);

struct thread *process_add_thread(struct process *process);

/* Each finds or adds one. The pointer holds until the next of its type is added. */
struct counter *process_counter(struct process *process, const struct metric *metric,
                                enum wire_counter_kind kind);
struct value *thread_value(struct thread *thread, uint32_t node, const struct metric *metric);
struct pair *thread_pair(struct thread *thread, int32_t peer);
struct rule_hits *process_hits(struct process *process, uint32_t rule);
struct filtered_name *process_filtered(struct process *process, uint32_t index);
struct line_total *process_line(struct process *process, uint32_t listing, uint32_t line);

/* The latest, or NULL if the process has never had a filter. */
struct filter_term *process_filter_term(const struct process *process);

/* Returns the new node's index. */
uint32_t thread_add_node(struct thread *thread, uint32_t parent, const struct path *path);

/* One of the counters that every process samples, such as WIRE_CPU_S. NULL when it is unknown. */
const struct counter *process_system_counter(const struct process *process, const char *name);

/* Whether it used MPI or perfd's API, unlike a helper program that only had the library loaded.
 * Calls of a wrapped library do not count, since any `cat` in a job script makes them. */
bool process_has_events(const struct process *process);

/* "running", "exited", "signalled", "aborted", "execed", "vanished". */
const char *ending_name(enum wire_ending ending);

/* "none", "signal", "debugger". */
const char *halt_name(enum halt halt);

/* "send", "receive", "collective", "one_sided", "file". */
const char *operation_name(enum wire_operation operation);

/* "cumulative", "gauge", "sampled", "chosen". */
const char *counter_kind_name(enum wire_counter_kind kind);

/* "thread", "process", "host". */
const char *counter_scope_name(enum wire_scope scope);

static inline struct node *thread_node(const struct thread *thread, uint32_t index)
{
    return &g_array_index(thread->nodes, struct node, index);
}

static inline struct spot *thread_spot(const struct thread *thread, uint32_t index)
{
    return &g_array_index(thread->spots, struct spot, index);
}

static inline bool node_is_estimated(const struct node *node)
{
    return node->timed_calls < node->calls || node->was_thinned || node->flags & NODE_SAMPLED;
}

/* Whether it makes its parent's exclusive time an estimate. */
static inline bool node_blurs_parent(const struct node *node)
{
    return node_is_estimated(node) && !(node->flags & NODE_STATED);
}

static inline uint64_t node_ticks(const struct node *node)
{
    return node->closed_ticks + node->open_ticks;
}

#endif
