/* For how long, and on how many cores at once, regions did their work. */
#ifndef PERFD_ANALYSIS_CORE_WORK_SPANS_H
#define PERFD_ANALYSIS_CORE_WORK_SPANS_H

#include "lib/analysis/core/layout.h"
#include "lib/analysis/core/scope.h"

enum work_time {
    WORK_EXCLUSIVE,
    WORK_INCLUSIVE,
    WORK_DECLARED, /* where it declared work, with the callees that declared none */
};

struct work_span {
    uint32_t row; /* the caller sets the first three */
    enum work_time time;
    bool is_declared;
    double thread_s;  /* summed over threads */
    double elapsed_s; /* the mean over the processes that ran side by side */
    double cores;     /* of all hosts */
    unsigned hosts;
    bool has_helpers; /* `cores` includes threads that only the CPU time gave away */
};

/* By path id, whether any thread declared work there. Free it with g_free. */
bool *work_declaring_paths(const struct scope *scope);

void work_spans_find(const struct scope *scope, const struct layout *layout, const bool *declares,
                     struct work_span *spans, guint count);

#endif
