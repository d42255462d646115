/* The exported symbols as a table, and what entries.S shares with C. */
#ifndef PERFD_MPI_ENTRIES_H
#define PERFD_MPI_ENTRIES_H

#include "client-lib/mpi/backend.h"

extern void *_Atomic entry_slots[ENTRY_COUNT];
extern const char entry_code_start[], entry_code_end[];

const char *entry_name(unsigned entry);

/* The entry of the C function `name`, or -1. */
int entry_of_function(const char *name);

/* Where a call of `entry` that will return to `caller` goes on. Never NULL; keeps errno. */
void *entry_dispatch(unsigned entry, const void *caller);

#endif
