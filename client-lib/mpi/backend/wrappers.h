/* What the generated wrappers are built from, and the tables that they end with. */
#ifndef PERFD_MPI_WRAPPERS_H
#define PERFD_MPI_WRAPPERS_H

#include "client-lib/mpi/backend/collectives.h"
#include "client-lib/mpi/backend/completion.h"
#include "client-lib/mpi/backend/messages.h"
#include "client-lib/mpi/backend/polls.h"
#include "client-lib/mpi/backend/windows_files.h"

struct function {
    const char *profiling_name; /* NULL if this mpi.h lacks the function */
    void *profiling_wrapper;
};

#pragma GCC visibility push(hidden)
extern const struct function functions[FUNCTION_COUNT];
extern void *const entry_wrappers[ENTRY_COUNT];

/* Where the wrappers go on to. For an entry this may be another tool, which then works as ever. */
extern void *_Atomic next_entries[ENTRY_COUNT];
extern void *profiling_functions[FUNCTION_COUNT];
#pragma GCC visibility pop

/* A Fortran wrapper times and counts the call, and passes its arguments on unread. The C wrapper
 * that the binding then reaches does the bookkeeping, on the same node. */
struct call fortran_enter(unsigned function, const void *site);
void fortran_leave(const struct call *call);

#endif
