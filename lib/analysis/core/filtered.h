/* What filters have kept out of the figures, by region. */
#ifndef PERFD_ANALYSIS_CORE_FILTERED_H
#define PERFD_ANALYSIS_CORE_FILTERED_H

#include "lib/analysis/core/scope.h"

struct filtered;

/* Of the scope's members from `first` to before `end`. */
struct filtered *filtered_create(const struct scope *scope, guint first, guint end);
void filtered_destroy(struct filtered *filtered);

/* Adds "filtered_since_s" and "unrecorded_calls". Calls are counted by name, so the latter is null
 * unless the object stands for `is_whole_name`. */
void filtered_put(const struct filtered *filtered, const struct region *region, bool is_whole_name,
                  json_t *object);

/* The same two, NAN where they are null. */
struct filtered_loss {
    double since_s;
    double calls;
};
struct filtered_loss filtered_loss(const struct filtered *filtered, const struct region *region,
                                   bool is_whole_name);

/* All such regions, those with the most unrecorded calls first. Free it with g_ptr_array_unref. */
GPtrArray *filtered_regions(const struct filtered *filtered);

/* Whether the process may have made MPI calls that its figures lack. */
bool filtered_hides_mpi(const struct scope *scope, const struct process *process);

#endif
