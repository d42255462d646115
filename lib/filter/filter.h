/* A filter file, read and checked: perfd's own language or Score-P's (docs/filters.md).
 *
 * This is shared with the client, so nothing here calls malloc, takes a lock, changes errno or
 * depends on the locale. A filter's statements never change. All but filter_destroy may be called
 * from any thread, and all but that and filter_parse from a signal handler. */
#ifndef PERFD_FILTER_FILTER_H
#define PERFD_FILTER_FILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "schema/wire.h"

#define FILTER_BYTES_MAX (4u << 20)
#define FILTER_RULES_MAX 50000
#define FILTER_SEQUENCE_MAX 64
#define FILTER_ENCLOSURES_MAX 64
#define FILTER_CONTEXTS_MAX 50000
#define FILTER_TOOLS_MAX 16
#define FILTER_MEMORY_MAX                                                                          \
    ((size_t)128 << 20) /* all of one filter; half may go to its statements                        \
                         */
#define FILTER_NO_RULE UINT32_MAX

enum filter_action {
    FILTER_SELECT,
    FILTER_EXCLUDE,
    FILTER_START, /* global_start */
    FILTER_STOP,
    FILTER_INCLUDE, /* Score-P's; one of its patterns is one rule */
};

enum filter_fencing {
    FILTER_FENCING_DEFAULT,
    FILTER_FENCING_ON,
    FILTER_FENCING_OFF,
};

/* What of a subject a pattern is about. Only Score-P's rules have the last two. */
enum filter_field {
    FILTER_NAME,
    FILTER_MANGLED_NAME,
    FILTER_FILE,
};

/* From 1, both ends included. With no numbers given it is 1 to UINT64_MAX. */
struct filter_range {
    uint64_t first;
    uint64_t last;
};

/* A `region` clause. A context is a pattern of such a clause or of a sequence, numbered from 0. */
struct filter_enclosure {
    uint32_t context;
    struct filter_range instances;
};

/* A start or a stop is about the region of its clause: that is its pattern, and those are its
 * `calls`. It has no enclosures. */
struct filter_rule {
    enum filter_action action;
    uint32_t line;
    const char *text;    /* as written, without its comment; Score-P's as "EXCLUDE pattern" */
    const char *pattern; /* without quotes */
    enum filter_field field;
    uint32_t kinds; /* bit N stands for wire_kind N: those that it can apply to */
    struct filter_range calls;
    const struct filter_enclosure *enclosures; /* outer to inner */
    uint32_t enclosure_count;
    const uint32_t *sequence; /* contexts, oldest first */
    uint32_t sequence_length;
    bool is_for_perfd; /* it names no tool, or `perfd` */
    uint32_t tools;    /* bit N stands for the filter's tool N */
    enum filter_fencing fencing;
};

struct filter_tool {
    const char *name;
    const char *path; /* NULL for one that was known beforehand */
};

struct filter {
    bool is_scorep;
    bool needs_files;   /* a subject's `file` may matter */
    bool has_selection; /* some rule selects */
    bool has_start;
    bool fences;             /* global_fencing */
    uint32_t history_length; /* of the longest sequence */
    const struct filter_rule *rules;
    uint32_t rule_count;
    const char *const *contexts; /* their patterns, all different */
    uint32_t context_count;
    const struct filter_tool *tools;
    uint32_t tool_count;
};

struct filter_options {
    /* For a running job: load_tool is refused, and `tool` may name these, which keep their order.
     */
    bool is_live;
    const struct filter_tool *tools;
    uint32_t tool_count;
    bool (*is_called_off)(void); /* may be NULL; asked between patterns, to end a long parse */
};

struct filter_error {
    uint32_t line; /* from 1, as is the column, which counts characters; 0 for the whole file */
    uint32_t column;
    char message[400]; /* the cause, and what to write instead */
};

/* Copies what it needs. `options` may be NULL. On failure: NULL, and `error` is filled. */
struct filter *filter_parse(const char *text, size_t size, const struct filter_options *options,
                            struct filter_error *error);
void filter_destroy(struct filter *filter);

/* Zeroed, aligned to 16 and freed with the filter; NULL when there is no more. */
void *filter_take(struct filter *filter, size_t size);

struct filter_subject {
    enum wire_kind kind;
    const char *name; /* as reports show it */
    /* For Score-P's rules. Each may be NULL. */
    const char *full_name;
    const char *mangled_name;
    const char *file;
};

enum filter_verdict {
    FILTER_RECORDED,
    FILTER_DROPPED,
    FILTER_DEPENDS, /* on call numbers, enclosing regions or the sequence */
};

/* All that a name alone settles. */
struct filter_match {
    enum filter_verdict verdict; /* for perfd itself, while recording is on */
    uint32_t decider;            /* the rule that settles it, or FILTER_NO_RULE */
    /* In order, those whose pattern and types fit, and that apply to this kind. Of a Score-P
     * filter only the last that fits the file and the last that fits the name. */
    const uint32_t *rules;
    uint32_t rule_count;
    const uint32_t *contexts; /* that fit the name, ascending */
    uint32_t context_count;
    uint32_t abandoned; /* a rule with a pattern that took too long and counts as no fit */
};

/* Takes a bounded time, but much of it: keep the result, which lives as long as the filter. NULL
 * when there is no memory. */
const struct filter_match *filter_match(struct filter *filter,
                                        const struct filter_subject *subject);

/* The kind that a `type` clause means by this word, in any letter case; else WIRE_TEXT. */
enum wire_kind filter_kind_named(const char *word, size_t length);

/* That word; NULL for a kind that has none. */
const char *filter_kind_name(enum wire_kind kind);

/* Whether calls of this kind need a selecting rule, if there is any. The others are the context. */
static inline bool filter_selects_kind(enum wire_kind kind)
{
    return kind >= WIRE_FUNCTION && kind != WIRE_OPENMP;
}

/* Whether they are steps of a sequence. */
static inline bool filter_is_step(enum wire_kind kind)
{
    return filter_selects_kind(kind) && kind != WIRE_DEEP_COPY && kind != WIRE_FENCE;
}

static inline bool filter_range_has(struct filter_range range, uint64_t number)
{
    return number >= range.first && number <= range.last;
}

static inline bool filter_range_is_all(struct filter_range range)
{
    return range.first <= 1 && range.last == UINT64_MAX;
}

/* Whether a rule that fits a name fits every call of it. */
static inline bool filter_rule_is_plain(const struct filter_rule *rule)
{
    return filter_range_is_all(rule->calls) && !rule->enclosure_count && !rule->sequence_length;
}

#endif
