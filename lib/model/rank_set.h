/* Sets of ranks, written as "0-3,8,10-20:2,none"; "none" is NO_RANK, which sorts last. */
#ifndef PERFD_MODEL_RANK_SET_H
#define PERFD_MODEL_RANK_SET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/base/error.h"

/* A set is a GArray of these. */
struct rank_range {
    int32_t first;
    int32_t last;
    int32_t stride;
};

GArray *rank_set_create(void);

/* NULL when `text` is no set of ranks. */
GArray *rank_set_parse(const char *text);

/* The same for what a user typed. */
GArray *rank_set_read(const char *text, struct error *err);

/* Add in ascending order; adding the latest rank again changes nothing. */
void rank_set_add(GArray *set, int32_t rank);
void rank_set_add_range(GArray *set, int32_t first, int32_t last);

bool rank_set_has(const GArray *set, int32_t rank);

/* A rank counts for each range that has it. */
int64_t rank_set_size(const GArray *set);

/* "rank 3", "ranks 0-3,8", "no rank"... cut short if it is long. Free it with g_free. */
char *rank_set_phrase(const GArray *set);

#endif
