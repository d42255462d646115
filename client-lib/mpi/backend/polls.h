/* A second, short way through the calls that poll, for those that the budget leaves untimed. They
 * do not say what they wait for, since the timed ones between them do. */
#ifndef PERFD_MPI_POLLS_H
#define PERFD_MPI_POLLS_H

#include "client-lib/core/polls.h"
#include "client-lib/mpi/backend/call.h"

/* False, with nothing done, if the call must go the usual way. So do all where several threads call
 * MPI at once: one could be given the handle that another has yet to look up. */
HOT bool poll_enter(struct call *call, unsigned function, const void *site)
{
    if (!LIKELY(!perfd_lines_want_mpi))
        return false;
    call->node = polls_enter(function_regions[function], site, (uintptr_t)__builtin_dwarf_cfa(),
                             &handles_single_threaded);
    return LIKELY(call->node);
}

HOT void poll_leave(const struct call *call)
{
    polls_leave(call->node);
}

#endif
