/* The names and call paths of one job, shared by all its processes.
 *
 * Definitions are only added, never change and never move, and equal ones are one object: compare
 * pointers. Ids count from 0 in order of creation, so they index arrays, and a path's parent has a
 * smaller id than the path. One thread adds; others read through their own `definition_lists`. */
#ifndef PERFD_MODEL_DEFINITIONS_H
#define PERFD_MODEL_DEFINITIONS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "schema/wire.h"

struct region {
    uint32_t id;
    enum wire_kind kind;
    const char *name;
};

/* Where a region's code is. Functions of one name share a region, which then has several. */
struct origin {
    uint32_t id;
    const struct region *region;
    const char *file;
    uint32_t line; /* or 0 */
};

/* A function whose lines are measured, as it was in the source that the job ran. */
struct listing {
    uint32_t id;
    const struct region *region;
    const char *file;
    uint32_t first_line;
    uint32_t line_count;
    const char *text; /* the lines with "\n" between them; NULL if they are unknown */
};

static inline bool listing_has_line(uint32_t first_line, uint32_t line_count, uint32_t line)
{
    return line >= first_line && line - first_line < line_count;
}

/* What scoring takes a metric for, by its name. */
enum metric_use {
    METRIC_OTHER,
    METRIC_PAYLOAD, /* bytes that a call has moved */
    METRIC_CPU,
    METRIC_RUN_QUEUE,
    METRIC_SLEEPS,
    METRIC_IO,
};

struct metric {
    uint32_t id;
    const char *name;
    enum metric_use use;
};

/* A long text that many processes have in common. */
struct passage {
    uint32_t id;
    const char *text;
};

/* A return address. The last four are filled only in a job read from disk, once a process of the
 * job's user has resolved them; until then they are NULL and 0. A line of a script is named from
 * the start; see WIRE_SOURCE_SITE. */
struct site {
    uint32_t id;
    const char *module;   /* path of the executable or library; "" for code outside any */
    const char *build_id; /* hex; "" when the module has none */
    uint64_t offset;      /* the address as the module's ELF file gives it */
    const char *function;
    /* A C++ `function` with its parameters; for one with no symbol, "module+0xSTART". */
    const char *signature;
    const char *file;
    uint32_t line;
};

/* Calls of one region from one caller are separate paths when their sites differ. */
struct path {
    uint32_t id;
    const struct path *parent; /* NULL for the root, which has id 0 */
    const struct region *region;
    const struct site *site; /* or NULL */
};

struct definition_lists {
    GPtrArray *regions;
    GPtrArray *metrics;
    GPtrArray *sites;
    GPtrArray *paths;
    GPtrArray *origins;
    GPtrArray *listings;
    GPtrArray *passages;
};

/* Lists of one's own, which point to the same definitions. */
struct definition_lists definition_lists_copy(const struct definition_lists *lists);
void definition_lists_clear(struct definition_lists *lists);

struct definitions;

/* Holds the root region and the root path from the start. */
struct definitions *definitions_create(void);
struct definitions *definitions_ref(struct definitions *definitions);
void definitions_unref(struct definitions *definitions);

/* The growing lists themselves, for the adding thread. */
const struct definition_lists *definitions_lists(const struct definitions *definitions);

/* About how many bytes of memory they take. For the adding thread. */
uint64_t definitions_weight(const struct definitions *definitions);

/* Each finds or adds one. Text is copied, and made valid UTF-8 by definitions_text. */
const char *definitions_text(struct definitions *definitions, const char *bytes, size_t length);
const struct region *definitions_region(struct definitions *definitions, enum wire_kind kind,
                                        const char *name);
const struct metric *definitions_metric(struct definitions *definitions, const char *name);
const struct passage *definitions_passage(struct definitions *definitions, const char *text);
const struct site *definitions_site(struct definitions *definitions, const struct site *like);
const struct path *definitions_path(struct definitions *definitions, const struct path *parent,
                                    const struct region *region, const struct site *site);
const struct origin *definitions_origin(struct definitions *definitions, const struct origin *like);
const struct listing *definitions_listing(struct definitions *definitions,
                                          const struct listing *like);

/* Whether it lies in perfd's client or one of its adapters. */
bool site_is_in_perfd(const struct site *site);

/* "mpi", "region", "root"... as in JSON and SQL, and back; an unknown name is WIRE_REGION. */
const char *region_kind_name(enum wire_kind kind);
enum wire_kind region_kind_named(const char *name);

#endif
