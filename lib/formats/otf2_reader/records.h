/* An archive's definitions and events as plain words, in which the worker hands them over. Fields
 * are OTF2's own, with the location's mapping tables and clock offsets applied. */
#ifndef PERFD_FORMATS_OTF2_READER_RECORDS_H
#define PERFD_FORMATS_OTF2_READER_RECORDS_H

#include <stdint.h>

enum record_type {
    /* Definitions. Each is known by its first field. */
    DEF_ANCHOR,
    DEF_CONVENTIONS, /* of perfd's own archives: 0, or 1 for a later version; then their warnings */
    DEF_CLOCK,
    DEF_STRING,
    DEF_ATTRIBUTE,
    DEF_NODE,
    DEF_PROCESS,
    DEF_LOCATION,
    DEF_REGION,
    DEF_GROUP,
    DEF_RANKS, /* not from the worker: the groups that list locations by rank, by their paradigm */
    DEF_MEMBER,
    DEF_METRIC,
    DEF_INSTANCE,
    DEF_COMM,
    DEF_WINDOW,
    DEF_PARAMETER,
    DEF_CONTEXT,
    DEF_COUNT,
    /* Definitions of which one owner has several. */
    PROPERTY_OF_PROCESS = DEF_COUNT,
    PROPERTY_OF_LOCATION,
    /* Events. The first field is the time. */
    EVENT_ATTRIBUTE, /* of the event that follows */
    EVENT_OTHER,
    EVENT_PROGRAM,
    EVENT_SWITCH,
    EVENT_ENTER,
    EVENT_LEAVE,
    EVENT_CONTEXT_ENTER,
    EVENT_CONTEXT_LEAVE,
    EVENT_CONTEXT_SAMPLE,
    EVENT_PARAMETER,
    EVENT_METRIC,
    EVENT_MESSAGE,
    EVENT_REQUEST,
    EVENT_COLLECTIVE_BEGIN,
    EVENT_COLLECTIVE_END,
    EVENT_ONE_SIDED,
    RECORD_TYPE_COUNT
};

/* `words` fields follow the first two. Those past the structure for its type are its tail. */
struct record {
    uint32_t type;
    uint32_t words;
    union {
        uint64_t id;
        uint64_t time;
        struct { /* tail: the creator's name */
            uint64_t zero, locations, definitions, chunk_bytes, has_plain_files;
        } anchor;
        struct {
            uint64_t zero, ticks_per_s, offset, length, wall_ns;
        } clock;
        struct { /* attributes, nodes and parameters; a string's tail is its text */
            uint64_t id, name;
        } named;
        struct {
            uint64_t id, name, type, node, creator;
        } process;
        struct {
            uint64_t id, name, type, events, process;
        } location;
        struct {
            uint64_t id, name, description, role, paradigm, file, line;
        } region;
        struct { /* tail: the members */
            uint64_t id, type, paradigm, flags;
        } group;
        struct {
            uint64_t id, name, type, mode, base, exponent;
        } member;
        struct { /* tail: the members */
            uint64_t id, occurrence;
        } metric;
        struct {
            uint64_t id, metric, scope_type, scope;
        } instance;
        struct {
            uint64_t id, name, group, other_group;
        } comm;
        struct {
            uint64_t id, name, comm;
        } window;
        struct {
            uint64_t id, region, parent;
        } context;
        struct {
            uint64_t owner, name, type, value;
        } property;

        struct { /* attributes and parameters */
            uint64_t time, id, type, value;
        } typed;
        struct { /* a program's name, with its arguments as tail; a mode; a region; a metric, with
                    a type and a value for each member as tail */
            uint64_t time, what;
        } event;
        struct {
            uint64_t time, context, unwind_distance;
        } unwound;
        struct { /* `type` is an enum trace_event_type here and in the next */
            uint64_t time, type, peer, comm, tag, bytes, has_request, request;
        } message;
        struct {
            uint64_t time, type, request;
        } request;
        struct {
            uint64_t time, operation, is_on_window, comm, root, sent, received, has_request,
                request;
        } collective;
        struct { /* `operation` is an enum trace_one_sided; an epoch's `target` is a group */
            uint64_t time, operation, window, target, sent, received;
        } one_sided;
    };
};

#define RECORD_FIELDS(record) ((const uint64_t *)(const void *)(record) + 1)
#define RECORD_WORDS_OF(record, member) (sizeof(record)->member / sizeof(uint64_t))
#define RECORD_TAIL(record, member) (RECORD_FIELDS(record) + RECORD_WORDS_OF(record, member))
#define RECORD_TAIL_WORDS(record, member) ((record)->words - RECORD_WORDS_OF(record, member))
#define RECORD_BYTES(record) (((size_t)(record)->words + 1) * sizeof(uint64_t))

#endif
