/* A client's report, decoded. Strings point into the bytes that it came from. */
#ifndef PERFD_DAEMON_REPORTS_MESSAGE_H
#define PERFD_DAEMON_REPORTS_MESSAGE_H

#include "lib/base/error.h"
#include "lib/model/process.h"
#include "lib/wire/codec.h"

/* Ranks, peers, sizes and ids of names and nodes are below this. */
#define MESSAGE_INDEX_MAX (UINT32_C(1) << 30)

/* A COUNTER of a gauge with the fields of a sampled one. Only daemons send it. */
#define WIRE_GAUGE_SAMPLES ((enum wire_record)50)

struct header_record {
    uint64_t process_id, sequence, flags, ticks, elapsed_ns, wall_ns, dropped_events;
    int32_t rank, size, status;
    enum wire_ending ending;
};

struct process_record {
    struct wire_string token, step, command, output, clock;
    uint64_t parent_id, start_ns, slice_ns;
    pid_t pid;
};

struct record {
    enum wire_record type;
    union {
        struct {
            uint32_t id;
            enum wire_kind kind;
            struct wire_string text, file;
            uint32_t line;
        } name;
        struct {
            uint32_t index;
            pid_t tid;
            struct wire_string name;
        } thread;
        struct {
            uint32_t index, parent, region, module, build_id;
            uint64_t offset;
        } node;
        struct {
            uint32_t node;
            uint64_t calls, timed_calls, closed_ticks, min_ticks, max_ticks;
        } totals; /* a PROGRESS has only the node, the calls and the closed ticks */
        struct {
            uint32_t node, name;
            double amount;
            bool is_counter, is_estimated;
            uint64_t read_ticks;
        } metric;
        struct {
            uint32_t node;
            uint64_t open_ticks;
        } frame;
        struct {
            uint32_t node; /* of a LAST_WAIT */
            uint32_t total, count, comm_name, comm_members, posted_by;
            enum wire_operation operation;
            int32_t peer, tag;
            uint64_t comm_id, collective;
        } wait;
        struct {
            int32_t peer;
            uint64_t messages, bytes;
        } pair;
        struct {
            uint32_t index, node, module, build_id;
            uint32_t caller; /* an index plus one, or 0 */
            uint64_t offset;
        } spot;
        struct {
            uint32_t spot;
            uint64_t count, cpu_ns;
        } samples;
        struct {
            uint32_t name;
            enum wire_counter_kind kind;
            uint64_t samples;
            double value, sum, min, max;
        } counter;
        struct {
            struct wire_string key, text;
            uint64_t count; /* of a warning */
        } note;
        struct {
            uint32_t version, refused_version;
            uint64_t applied_ns, first_on_ns, last_off_ns, total_off_ns;
            bool is_off;
            struct wire_string refusal;
        } filter;
        struct {
            uint32_t rule;
            uint64_t calls;
        } hits;
        struct {
            uint32_t index, region;
            uint64_t since_ns, calls;
        } filtered;
        struct {
            uint32_t function, file, first_line, line_count, text;
        } listing;
        struct {
            uint32_t number;
            uint64_t hits, ticks, mpi_ticks;
        } line;
        struct {
            uint32_t version;
            bool can_measure;
        } lines_state;
        struct {
            uint32_t version;
        } counters_state;
        struct {
            uint32_t name;
            double total;
            uint64_t ns;
            enum wire_scope scope;
            bool is_on, is_estimated, is_partial;
            struct wire_string trouble;
        } counted;
        struct process_trace trace_state;
    };
};

#define MESSAGE_DECODED_MAX 1024

struct message {
    struct header_record header;
    struct process_record process; /* only in a full report */
    struct wire_reader body;       /* the records after those two */

    /* Its first records, so that they need not be decoded twice. */
    size_t decoded_bytes;
    uint32_t decoded_count;
    struct record decoded[MESSAGE_DECODED_MAX];
};

/* Fill `decoded` from `body`, up to the first bad record. */
void message_decode_ahead(struct message *message);

/* The records after those. */
static inline struct wire_reader message_rest(const struct message *message)
{
    struct wire_reader rest = message->body;
    rest.at += message->decoded_bytes;
    return rest;
}

/* Decode the head of a report. */
bool message_open(struct message *message, const void *data, size_t size, struct error *err);

/* Decode the next record of a known type from a copy of `body`. False at the end, or with
 * `body->failed` and `err` set. */
bool message_next(struct wire_reader *body, struct record *record, struct error *err);

/* Whether every record decodes, and refers only to what it may: `name_count` names, and the threads
 * and nodes of `process` (NULL for a new one), with those that the message adds. */
bool message_check(const struct message *message, const struct process *process,
                   uint32_t name_count, struct error *err);

#endif
