/* The counters that the user chose (docs/counters.md), as totals of whole processes. */
#ifndef PERFD_ANALYSIS_CORE_COUNTED_H
#define PERFD_ANALYSIS_CORE_COUNTED_H

#include "lib/analysis/core/scope.h"

struct counted {
    double amount;  /* NAN if nothing counted it */
    double seconds; /* the longest for which a process did */
    bool is_on;
    bool is_estimated;
    bool is_partial; /* some process did not count it, or not all the time */
    enum wire_scope scope;
    const char *trouble; /* of the first process that has any, or NULL */
};

/* Of the members `first` up to `end`. */
struct counted counted_total(const struct scope *scope, guint first, guint end, const char *name);

/* The names that any member has, in the order in which they were chosen. They are the job's. */
GPtrArray *counted_names(const struct scope *scope);

/* The array "counted" of those members. */
json_t *counted_json(const struct scope *scope, guint first, guint end, const GPtrArray *names);

/* Adds that of the whole scope to `result`. */
void counted_put(json_t *result, const struct scope *scope);

/* Gives FIGURES a null counter for each of the names that it lacks. */
void counted_fill(json_t *figures, const GPtrArray *names);

/* One for each reason why counters are unavailable or only estimates. */
void counted_warn(json_t *warnings, const struct scope *whole);

#endif
