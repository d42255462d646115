/* A filter's patterns, indexed by their plain beginnings, so that a name meets only those few
 * that could fit it. */
#ifndef PERFD_FILTER_PATTERNS_H
#define PERFD_FILTER_PATTERNS_H

#include "lib/filter/literals.h"
#include "lib/filter/pool.h"

/* The first three are those of enum filter_field. */
enum pattern_group {
    GROUP_NAMES,
    GROUP_MANGLED_NAMES,
    GROUP_FILES,
    GROUP_CONTEXTS,
    GROUP_SIGNATURES, /* Score-P's patterns without their return types, for demangled symbols */
    GROUP_COUNT,
};

struct pattern {
    struct pattern *next; /* with the same key, and added earlier */
    struct literals literals;
    uint32_t id;           /* of the rule, or of the context */
    uint32_t rule;         /* the first that has it */
    atomic_uint discredit; /* see effort.h */
    const char *text;
    size_t length;
    const struct regex *regex; /* for SHAPE_OTHER, unless it is a shell pattern */
};

struct pattern_index {
    struct pattern_key **buckets;
    size_t bucket_count;
    uint64_t prefix_lengths[GROUP_COUNT]; /* bit N: some key is a prefix of N bytes */
    bool has_exact[GROUP_COUNT];
};

/* Both return false when there is no memory. */
bool patterns_init(struct pattern_index *index, struct pool *pool, size_t expected_count);
bool patterns_add(struct pattern_index *index, struct pool *pool, enum pattern_group group,
                  struct pattern *pattern);

/* A place to keep a pattern under its text, empty at first. NULL when there is no memory. */
struct pattern **patterns_by_text(struct pattern_index *index, struct pool *pool, struct span text);

static inline bool patterns_has_any(const struct pattern_index *index, enum pattern_group group)
{
    return index->has_exact[group] || index->prefix_lengths[group];
}

/* Visits at least those that fit, each once and in no order. */
typedef void (*pattern_visitor)(struct pattern *pattern, struct span name, void *context);
void patterns_visit(const struct pattern_index *index, enum pattern_group group, struct span name,
                    pattern_visitor visit, void *context);

#endif
