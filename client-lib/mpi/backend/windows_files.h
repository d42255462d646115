/* One-sided calls and MPI-IO. */
#ifndef PERFD_MPI_WINDOWS_FILES_H
#define PERFD_MPI_WINDOWS_FILES_H

#include "client-lib/mpi/backend/collectives.h"

#define NO_TARGET MPI_UNDEFINED

HOT void window_wait(struct call *call, MPI_Win win, int target)
{
    call_describe(call, WIRE_ONE_SIDED, comms_find(&windows, KEY(win)), target);
    if (target != MPI_PROC_NULL)
        call_publish(call);
}

HOT void window_collective(struct call *call, MPI_Win win)
{
    collective_number(call, WIRE_ONE_SIDED, comms_find(&windows, KEY(win)), NO_ROOT);
}

HOT void window_moved(const struct call *call, int target, MPI_Count count, MPI_Datatype type)
{
    if (target != MPI_PROC_NULL)
        call_count(call, METRIC_ONE_SIDED, library_bytes(count, type));
}

HOT void file_wait(struct call *call, MPI_File file)
{
    call_describe(call, WIRE_FILE, comms_find(&files, KEY(file)), NO_TARGET);
    call_publish(call);
}

HOT void file_collective(struct call *call, MPI_File file)
{
    collective_number(call, WIRE_FILE, comms_find(&files, KEY(file)), NO_ROOT);
}

#endif
