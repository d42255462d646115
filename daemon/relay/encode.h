/* A process of the model as the records of a report (docs/wire-protocol.md): all that has changed
 * since the parent was last told. However many reports that spans, the totals are exact. */
#ifndef PERFD_DAEMON_RELAY_ENCODE_H
#define PERFD_DAEMON_RELAY_ENCODE_H

#include "daemon/relay/glossary.h"
#include "lib/base/hash.h"

/* What the parent has of a process. All zero when it has nothing. */
struct told {
    bool is_known;
    bool is_due; /* the root has asked for its totals */
    uint64_t revision;
    uint64_t standing; /* see outflow_process.c */
    uint64_t notes;    /* a digest of its metadata, surroundings and warnings */
    uint32_t filter_term;
    bool has_first_filter;
    GArray *threads; /* struct told_thread, or NULL */
};

struct told_thread {
    uint32_t nodes, spots;
};

struct encoder {
    struct wire_writer *out;
    struct glossary *glossary;
    const struct job *job;
    const struct process *process;
    struct told *told;
};

static inline bool is_news(const struct encoder *encoder, uint64_t revision)
{
    return !encoder->told->is_known || revision > encoder->told->revision;
}

static inline uint64_t digest_with(uint64_t digest, uint64_t value)
{
    digest = hash_mix(digest, value);
    return digest ^ digest >> 29;
}

/* Each brings its part of `told` up to date; `is_known` and `revision` are the caller's to set. */
void encode_threads(const struct encoder *encoder);
void encode_states(const struct encoder *encoder);

#endif
