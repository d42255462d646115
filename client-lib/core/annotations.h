/* What a program says about its whole process: its own counters, and metadata. */
#ifndef PERFD_CORE_ANNOTATIONS_H
#define PERFD_CORE_ANNOTATIONS_H

#include "client-lib/core/names.h"

/* One name may be both a counter and a key of the metadata. */
struct annotation {
    struct annotation *older;
    const struct perfd_name *name;
    const struct perfd_name *_Atomic text; /* NULL when it is no metadata */
    _Atomic uint64_t samples;
    _Atomic double latest;
    _Atomic double sum;
    _Atomic double min;
    _Atomic double max;
    const struct perfd_name *reported_text; /* the reporter's, as is the next */
    uint64_t reported_samples;
};

struct annotations {
    struct annotation *_Atomic newest;
    atomic_uint count;
};

/* A forked child keeps the metadata, and counts its own samples. */
void annotations_after_fork(struct annotations *annotations);

#endif
