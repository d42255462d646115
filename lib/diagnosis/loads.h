/* How long each rank worked, and how long it waited for a CPU. */
#ifndef PERFD_DIAGNOSIS_LOADS_H
#define PERFD_DIAGNOSIS_LOADS_H

#include "lib/analysis/core/scope.h"

struct load {
    const struct member *member;
    double wall_s;
    double useful_s; /* outside MPI, of the thread that calls it most; all, if none does */
    double cpu_s;    /* this and the next are NAN when unknown */
    double queued_s;
};

/* In the order of the scope's members. */
GArray *loads_of(const struct scope *scope);

static inline const struct load *load_at(const GArray *loads, guint index)
{
    return &g_array_index(loads, struct load, index);
}

#endif
