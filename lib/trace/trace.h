/* A trace, whatever its file: definitions, and for each location a cursor over its events. The
 * spool and OTF2 give one; exporters and analyses take one. Memory does not grow with its length.
 */
#ifndef PERFD_TRACE_TRACE_H
#define PERFD_TRACE_TRACE_H

#include <glib.h>
#include <stdbool.h>

#include "lib/base/error.h"
#include "schema/trace.h"
#include "schema/wire.h"

#define TRACE_NONE UINT32_MAX

struct trace_process {
    const char *host;
    const char *step; /* ranks and communicators are those of this launch; "" if unknown */
    const char *command;
    uint32_t parent; /* the process that forked it, or TRACE_NONE */
    int32_t pid;     /* or 0 */
    int32_t rank;    /* or WIRE_NONE; a forked worker has its parent's */
    int32_t size;    /* or 0 */
    bool uses_mpi;
};

struct trace_location {
    uint32_t process;
    const char *name;
    int32_t tid;        /* or 0 */
    bool is_for_values; /* no thread: it has only TRACE_VALUE events */
    uint64_t events;    /* about how many, for showing progress */
};

struct trace_region {
    enum wire_kind kind;
    const char *name;
    const char *file;  /* or NULL */
    uint32_t line;     /* or 0 */
    bool is_parameter; /* a row such as "solve [n=64]", inside "solve" */
};

/* Members are world ranks (int32_t), in the order of their ranks in the communicator. */
struct trace_comm {
    const char *step;
    const char *name; /* or NULL */
    GArray *members;
    GArray *other_members; /* an intercommunicator's second group; else NULL */
    bool is_window;
};

static inline uint32_t trace_comm_size(const struct trace_comm *comm)
{
    return comm->members->len + (comm->other_members ? comm->other_members->len : 0);
}

struct trace_metric {
    const char *name;
    enum wire_counter_kind kind;
};

/* A location's events ascend in time, and nest. They lie between a TRACE_ON and a TRACE_OFF, at
 * both of which no region is open; the time between the two is that of the region (root). */
enum trace_event_type {
    TRACE_ON,
    TRACE_OFF,
    TRACE_ENTER,
    TRACE_LEAVE,
    TRACE_VALUE,
    TRACE_SEND,
    TRACE_RECEIVE,
    TRACE_RECEIVE_POSTED, /* up to TRACE_COLLECTIVE_POSTED: only `request` */
    TRACE_SEND_DONE,
    TRACE_CANCELLED,
    TRACE_COLLECTIVE_POSTED,
    TRACE_COLLECTIVE_BEGIN, /* of a blocking one; only `collective.comm`, if that is known */
    TRACE_COLLECTIVE_END,
    TRACE_ONE_SIDED,
};

enum trace_call_flag {
    CALL_CONTINUED = STEP_CONTINUED, /* an entry that is no new call */
    CALL_WITHDRAWN = STEP_WITHDRAWN, /* an exit that takes one call off its path */
    CALL_CUT = 4,                    /* an exit where the trace stops, not the call */
    CALL_REWOUND = 8,                /* the region stands for discarded events */
};

/* Regions, communicators and metrics are indexes into the trace's lists. */
struct trace_event {
    enum trace_event_type type;
    int64_t time_ns; /* since the trace's start */
    union {
        uint64_t lost_events; /* TRACE_OFF: those missing from here on; 0 at an intended end */
        uint64_t request;
        struct {
            uint32_t region;
            unsigned flags;
        } call;
        struct {
            uint32_t metric;
            bool is_reading; /* a running total that goes with the next entry or exit */
            double amount;
        } value;
        struct {
            uint32_t comm; /* or TRACE_NONE */
            int32_t peer;  /* world rank, or WIRE_NONE */
            int32_t tag;
            uint32_t sequence; /* see record_message; with 0, first in is first out */
            uint64_t bytes;
            uint64_t request; /* or 0 */
        } message;
        struct {
            uint32_t comm; /* or TRACE_NONE */
            enum trace_collective operation;
            int32_t root;    /* world rank, or WIRE_NONE */
            uint64_t number; /* see record_collective; with 0, they go by their order */
            uint64_t bytes_sent;
            uint64_t bytes_received;
            uint64_t request; /* or 0 */
        } collective;
        struct {
            uint32_t window;
            enum trace_one_sided operation;
            int32_t target; /* see record_one_sided */
            uint32_t group; /* of an epoch: a communicator with its members; else TRACE_NONE */
            uint64_t bytes_sent;
            uint64_t bytes_received;
        } one_sided;
    };
};

enum trace_read {
    TRACE_FAILED = -1,
    TRACE_ENDED = 0,
    TRACE_GOT_ONE = 1,
};

/* A reader's own structures begin with these two. */
struct trace_cursor {
    enum trace_read (*next)(struct trace_cursor *cursor, struct trace_event *event,
                            struct error *err);
    void (*close)(struct trace_cursor *cursor);
};

/* Belongs to one thread. Processes and locations are complete from the start, in order of step,
 * rank and thread. The other lists may grow while cursors read, and are complete once each location
 * has been read to its end; an event's indexes are valid when it is given. */
struct trace {
    int64_t start_ns;  /* since the epoch; 0 when unknown */
    GArray *processes; /* struct trace_process, and so on */
    GArray *locations;
    GArray *regions;
    GArray *comms;
    GArray *metrics;
    GPtrArray *warnings; /* const char *: what a user should know, such as a torn end */
    bool is_damaged;     /* events that were once stored cannot be read */
    GStringChunk *texts; /* owns all strings; see trace_text */

    /* Any number may be open, on different locations; a location can be read again. */
    struct trace_cursor *(*open)(struct trace *trace, uint32_t location, struct error *err);
    /* NULL, or as `open`, but the cursor may begin as late as about `events` before the end. */
    struct trace_cursor *(*open_tail)(struct trace *trace, uint32_t location, uint64_t events,
                                      struct error *err);
    void (*destroy)(struct trace *trace); /* frees the reader's part, and the whole */
};

/* For readers. */
void trace_init(struct trace *trace);

/* `text` as valid UTF-8 that lasts as long as the trace; equal texts are one pointer. */
const char *trace_text(struct trace *trace, const char *text, size_t length);

/* Adds the warning unless the trace has it already. */
void trace_warn(struct trace *trace, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* All its cursors must be closed. Accepts NULL. */
void trace_close(struct trace *trace);

#define TRACE_ITEM(trace, list, type, index) (&g_array_index((trace)->list, struct type, index))
#define TRACE_PROCESS(trace, index) TRACE_ITEM(trace, processes, trace_process, index)
#define TRACE_LOCATION(trace, index) TRACE_ITEM(trace, locations, trace_location, index)
#define TRACE_REGION(trace, index) TRACE_ITEM(trace, regions, trace_region, index)
#define TRACE_COMM(trace, index) TRACE_ITEM(trace, comms, trace_comm, index)
#define TRACE_METRIC(trace, index) TRACE_ITEM(trace, metrics, trace_metric, index)

#endif
