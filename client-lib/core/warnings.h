/* Warnings for the job's report. The table is fixed, so that it works when memory is used up. */
#ifndef PERFD_CORE_WARNINGS_H
#define PERFD_CORE_WARNINGS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "schema/wire.h"

struct warning {
    const char *_Atomic key;
    _Atomic uint64_t count;
    atomic_bool has_text;
    uint64_t reported_count; /* the reporter's */
    char text[400];
};

struct warnings {
    struct warning list[WIRE_WARNINGS_MAX];
};

bool warnings_has(const char *key);
void warnings_after_fork(struct warnings *warnings);

#endif
