/* One MPI call in progress: what every wrapper keeps between its start and its end.
 *
 * Before the call nothing is asked of MPI, because the arguments may be invalid. Sizes and groups
 * are asked for once MPI has accepted them. */
#ifndef PERFD_MPI_CALL_H
#define PERFD_MPI_CALL_H

#include "client-lib/core/lines_adapter.h"
#include "client-lib/mpi/backend.h"
#include "client-lib/mpi/backend/comms.h"

#define HOT static inline __attribute__((always_inline))

enum metric {
    METRIC_NONE,
    METRIC_RECEIVED,
    METRIC_COLLECTIVE,
    METRIC_ONE_SIDED,
    METRIC_READ,
    METRIC_WRITTEN,
    METRIC_COUNT
};

struct call {
    struct perfd_node *node; /* NULL when the call is not recorded */
    bool from_fortran;       /* the node is the Fortran wrapper's to leave */
    bool is_for_lines;       /* its time goes to the source lines that are open */
    unsigned function;
    struct comm *comm; /* NULL when unknown */
    struct perfd_wait wait;
};

/* The Fortran call that this thread is in, until its binding has reached the C function. */
struct fortran_call {
    unsigned function_plus_one;
    struct perfd_node *node;
};

#pragma GCC visibility push(hidden)
extern FAST_TLS struct fortran_call fortran_call;
extern const struct perfd_name *function_regions[FUNCTION_COUNT];
extern const struct perfd_name *metric_names[METRIC_COUNT];
#pragma GCC visibility pop

HOT void call_enter(struct call *call, unsigned function, const void *site)
{
    call->function = function;
    call->is_for_lines = perfd_lines_want_mpi;
    if (__builtin_expect(call->is_for_lines, false))
        perfd_lines_enter_mpi();
    call->from_fortran = fortran_call.function_plus_one == function + 1;
    if (__builtin_expect(call->from_fortran, false)) {
        call->node = fortran_call.node;
        fortran_call.function_plus_one = 0;
    } else {
        call->node = perfd_enter_mpi(function_regions[function], site);
    }
}

HOT void call_leave(const struct call *call)
{
    if (!call->from_fortran)
        perfd_leave(call->node);
    if (__builtin_expect(call->is_for_lines, false))
        perfd_lines_leave_mpi();
}

HOT void call_count(const struct call *call, enum metric metric, uint64_t bytes)
{
    if (bytes)
        perfd_add(call->node, metric_names[metric], (double)bytes);
}

HOT int call_world_rank(const struct call *call, int rank)
{
    return call->comm ? members_world_rank(call->comm->members, rank) : WIRE_NONE;
}

/* Set the call's communicator and its wait, with no tag and no collective number. */
HOT void call_describe(struct call *call, enum wire_operation operation, struct comm *comm,
                       int rank)
{
    call->comm = comm;
    call->wait = (struct perfd_wait){
        .operation = operation, .peer = call_world_rank(call, rank), .tag = WIRE_NONE};
    if (comm) {
        call->wait.comm_id = comm->id;
        call->wait.comm_name = atomic_load_explicit(&comm->name, memory_order_acquire);
        call->wait.comm_members = comm->members->text;
    }
}

HOT void call_publish(const struct call *call)
{
    perfd_waiting(call->node, &call->wait, 1, 1);
}

/* A status that can be read afterwards: the program's, or else `spare`. */
HOT MPI_Status *call_status(MPI_Status *status, MPI_Status *spare)
{
    return status == MPI_STATUS_IGNORE ? spare : status;
}

#endif
