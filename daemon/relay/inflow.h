/* A job on its way in from one child, for the length of a connection. */
#ifndef PERFD_DAEMON_RELAY_INFLOW_H
#define PERFD_DAEMON_RELAY_INFLOW_H

#include "daemon/jobs/sources.h"
#include "daemon/link/peer.h"
#include "daemon/relay/fields.h"

/* How much of the job's orders the child has been sent. */
struct orders_told {
    guint filters, line_switches, trace_switches;
    uint32_t counters_version;
    uint64_t head; /* a digest of the fields before the records */
};

/* The child's ids index the arrays. */
struct inflow {
    struct peer *peer;
    uint64_t stream;
    struct live_job *live;
    GArray *names;       /* see apply.h */
    GPtrArray *sites;    /* const struct site */
    GPtrArray *paths;    /* const struct path */
    GPtrArray *sources;  /* struct source, or NULL */
    GPtrArray *confirms; /* that wait for the store */
    struct orders_told orders;
    int64_t epoch_ns;         /* of the job at the child */
    int64_t slices_lead_ns;   /* times.c's */
    struct spool_down *spool; /* spool_down.c's */
    bool has_more;            /* the child has said that more is due at once */
    bool must_settle;         /* of the frame at hand, as is the next */
    struct error fault;
};

/* What the child sends as this stream, or NULL. */
struct inflow *inflow_find(struct peer *child, uint64_t stream);

/* Its running processes are cut off from then on. */
void inflow_end(struct inflow *inflow);

/* A frame to the child, with the stream as its first field. */
struct wire_writer inflow_frame(const struct inflow *inflow);

/* The child begins a new stream: after a pause, or at once if `why` is empty. */
void inflow_refuse(struct peer *child, uint64_t stream, const char *why);

/* For parts.c. */
void inflow_take_update(struct peer *child, struct wire_reader *fields);
void inflow_hear_down(struct peer *child);

/* inflow_glossary.c. A reference to what the child has not defined fails the reader. */
void inflow_take_name(struct inflow *inflow, struct wire_reader *fields);
void inflow_take_origin(struct inflow *inflow, struct wire_reader *fields);
void inflow_take_site(struct inflow *inflow, struct wire_reader *fields);
void inflow_take_path(struct inflow *inflow, struct wire_reader *fields);
const struct site *inflow_get_site(const struct inflow *inflow, struct wire_reader *fields);

/* inflow_process.c */
void inflow_take_host(struct inflow *inflow, struct wire_reader *fields);
void inflow_take_process(struct inflow *inflow, struct wire_reader *fields);
void inflow_take_report(struct inflow *inflow, struct wire_reader *fields);

/* The name that a host below the child has in the job, of which it is then a host. */
const char *inflow_host(struct inflow *inflow, const char *name);

/* NULL for a process that has not been described, or that now comes by another way. */
struct source *inflow_source(const struct inflow *inflow, uint64_t index);

#endif
