/* One slice of a job as a graph: ranks are nodes, with what they did in it, and messages are edges.
 * Graphs never change. Their paths and sites are the job's definitions. */
#ifndef PERFD_ANOMALY_GRAPH_H
#define PERFD_ANOMALY_GRAPH_H

#include "lib/model/changes.h"
#include "lib/model/process.h"

/* A call path's part in the rank's time. */
enum call_role {
    ROLE_WORK,
    ROLE_IO,
    ROLE_PEER,       /* MPI between two ranks */
    ROLE_POLL,       /* MPI_Test and its like, whose calls grow with the wait */
    ROLE_COLLECTIVE, /* all other MPI */
    ROLE_IDLE,       /* a thread waits for the rank's other threads */
};

enum call_role call_role_of(const struct region *region);

static inline bool role_waits(enum call_role role)
{
    return role == ROLE_PEER || role == ROLE_POLL || role == ROLE_COLLECTIVE;
}

/* Whatever a process has reported, a graph's figures are not negative and their sums finite. */
static inline float graph_amount(double amount)
{
    return (float)CLAMP(amount, 0, 1e18);
}

/* The parent's own time just before each entry of a call, earlier slices' too. */
struct graph_lead {
    float seconds;
    float count; /* those entries, less ones that came in a burst with the call before */
};

/* Summed over the rank's threads. (root) is that of the first thread and of those that call MPI. */
struct graph_call {
    const struct path *path;
    float seconds;    /* in the path itself, a call in flight included */
    float calls;      /* entries */
    float bytes;      /* sent, contributed, read and written */
    float open_calls; /* threads that are in it when the slice ends */
    float open_s;     /* where it is the innermost, for how long they have been */
    struct graph_lead leads[LEAD_KINDS];
    bool is_estimated; /* its timing is thinned */
    bool is_aside;     /* it is no MPI call, and the first thread has not called it in this slice */
};

/* Point-to-point messages that the node has sent. */
struct graph_edge {
    uint32_t to; /* a node */
    float messages;
    float bytes;
};

/* Each is NAN when it is unknown, as in most traces. Waiting in MPI often burns CPU. */
struct graph_usage {
    float cpu_s;
    float run_queue_s;
    float io_bytes;
    float sleeps; /* voluntary switches */
};

enum node_state {
    NODE_ABSENT,  /* it has not begun, or has ended */
    NODE_GAP,     /* it runs, but nothing is known of this slice: that is never zero */
    NODE_STOPPED, /* the same, and the kernel says that it is stopped */
    NODE_SPREAD,  /* it has an even share of a report that spans several slices */
    NODE_EXACT,
};

struct graph_node {
    int32_t rank;        /* or NO_RANK */
    const char *host;    /* equal hosts are one pointer */
    uint32_t generation; /* grows when another process takes the rank over */
    enum node_state state;

    /* The rest is for NODE_SPREAD and NODE_EXACT. */
    float covered_s;     /* reports are not split, so this is only about the slice's length */
    bool has_open_calls; /* open_calls and open_s are known; a stored history lacks them */
    bool has_leads;      /* leads are known, and open_s counts from the latest child: a trace */
    struct graph_usage usage;
    const struct site *hot_site; /* where most samples outside MPI were, or NULL */
    uint32_t call_count, edge_count;
    const struct graph_call *calls; /* by the id of their path */
    const struct graph_edge *edges;
};

static inline bool node_has_figures(const struct graph_node *node)
{
    return node->state >= NODE_SPREAD;
}

/* Graphs come in order of time; a slice of which no rank has told anything is left out. A node
 * keeps its index, and later graphs may have more nodes. */
struct graph {
    int64_t start_ns; /* since the epoch */
    int64_t end_ns;
    uint32_t node_count;
    struct graph_node *nodes;
    GArray *calls, *edges; /* the nodes point into these */
};

/* A visitor that wants the graph for longer than its call takes a reference. */
typedef void graph_visitor(void *context, const struct graph *graph);

/* With absent nodes and empty lists. graph_unref accepts NULL. */
struct graph *graph_create(int64_t start_ns, int64_t end_ns, uint32_t node_count);
const struct graph *graph_ref(const struct graph *graph);
void graph_unref(const struct graph *graph);

#endif
