/* Jobs of 4 ranks that stop for good in known places. */
#include "mpi_ledger.h"

#define NEVER 99

static int data[64];
static MPI_Request pending[64];
static int pending_count;

static MPI_Comm reversed(void)
{
    MPI_Comm comm;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    MPI_Comm_set_name(comm, "reversed");
    return comm;
}

static void blocking(char **arguments)
{
    (void)arguments;
    MPI_Comm comm = reversed();
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    MPI_Barrier(comm);
    if (rank == 0)
        MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, IGNORE);
    if (rank == 1)
        MPI_Ssend(data, 1, MPI_INT, 0, 7, comm);
    if (rank == 2 && MPI_Bcast(data, 1, MPI_INT, NEVER, comm) != MPI_SUCCESS)
        MPI_Bcast(data, 1, MPI_INT, 3, comm);
    MPI_Sendrecv(data, 1, MPI_INT, 0, 1, data + 1, 1, MPI_INT, 2, 2, WORLD, IGNORE);
}

static void others(char **arguments)
{
    (void)arguments;
    void *base;
    MPI_Win win;
    MPI_File file;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &win);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    if (rank == 0)
        MPI_Win_free(&win);
    if (rank == 1)
        MPI_File_set_size(file, 8);
    if (rank == 2) {
        MPI_Recv_init(data, 1, MPI_INT, 0, 1, WORLD, &pending[0]);
        MPI_Recv_init(data, 1, MPI_INT, 1, 2, WORLD, &pending[1]);
        MPI_Start(&pending[1]);
        MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 3, WORLD, &pending[2]);
        MPI_Issend(data, 1, MPI_INT, 0, 4, WORLD, &pending[3]);
        pending[4] = MPI_REQUEST_NULL;
        MPI_Waitall(5, pending, MPI_STATUSES_IGNORE);
    }
    for (int i = 0; i < 40; i++)
        MPI_Irecv(data + i, 1, MPI_INT, 0, i, WORLD, &pending[i]);
    MPI_Waitany(40, pending, data, IGNORE);
}

/* Adds a receive on `comm` to those that the job ends up waiting for. */
static MPI_Comm label(MPI_Comm comm, int tag)
{
    if (comm != MPI_COMM_NULL)
        MPI_Irecv(NULL, 0, MPI_INT, 0, tag, comm, &pending[pending_count++]);
    return comm;
}

static MPI_Group group_of(int count, const int *ranks)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, count, ranks, &group);
    return group;
}

static void label_parts(void)
{
    MPI_Comm comm;
    MPI_Comm_split(WORLD, rank ? 0 : MPI_UNDEFINED, 0, &comm);
    label(comm, 10);
    MPI_Comm_create(WORLD, group_of(3, (int[]){3, 0, 1}), &comm);
    label(comm, 11);
    for (int tag = 12; tag < 14 && rank < 2; tag++) {
        MPI_Comm_create_group(WORLD, group_of(2, (int[]){0, 1}), NEVER, &comm);
        label(comm, tag);
    }
    if (rank % 2) {
        MPI_Comm_create_group(WORLD, group_of(2, (int[]){1, 3}), NEVER, &comm);
        label(comm, 14);
    }
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &comm);
    label(comm, 15);
}

static void identities(char **arguments)
{
    (void)arguments;
    MPI_Comm comm, half, inter;
    MPI_Request request;
    label(WORLD, 0);
    label(MPI_COMM_SELF, 1);
    label_parts();
    MPI_Comm_dup(WORLD, &comm);
    label(comm, 2);
    MPI_Comm_idup(WORLD, &comm, &request);
    MPI_Wait(&request, IGNORE);
    label(comm, 3);
    MPI_Comm_split(comm, rank % 2, 0, &half);
    label(half, 4);
    if (rank % 2)
        MPI_Comm_dup(half, &comm); /* so that the two sides have different pasts */
    for (int tag = 5; tag < 7; tag++) {
        MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, NEVER, &inter);
        label(inter, tag);
    }
    MPI_Comm_dup(inter, &comm);
    label(comm, 7);
    MPI_Intercomm_merge(inter, rank % 2, &comm);
    label(comm, 8);
    MPI_Barrier(comm);
    MPI_Ibarrier(comm, &pending[pending_count++]);
    MPI_Waitall(pending_count, pending, MPI_STATUSES_IGNORE);
}

static void aborting(char **arguments)
{
    (void)arguments;
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Abort(WORLD, 42);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    (void)argc;
    static const struct scenario scenarios[] = {
        {"blocking", blocking},
        {"others", others},
        {"identities", identities},
        {"aborting", aborting},
    };
    return run_mpi_scenario(scenarios, COUNT(scenarios), argv);
}
