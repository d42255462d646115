/* Collectives, communicators, windows and files, on 4 ranks. */
#include "mpi_ledger.h"

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)
#define NO_TYPE MPI_DATATYPE_NULL

/* A collective, and then its non-blocking form. */
#define BOTH(name, nonblocking, bytes, ...)                                                        \
    (CALL(name, __VA_ARGS__), contributed(bytes), CALL(nonblocking, __VA_ARGS__, &request),        \
     contributed(bytes), CALL(Wait, &request, IGNORE))

static int out[256], in[256];
static const int rising[] = {1, 2, 3, 4}, ones[] = {1, 1, 1, 1}, places[] = {0, 16, 32, 48};
static MPI_Request request;

static void reductions(char **arguments)
{
    (void)arguments;
    BOTH(Barrier, Ibarrier, 0, WORLD);
    BOTH(Bcast, Ibcast, rank == 1 ? 20 : 0, in, 5, MPI_INT, 1, WORLD);
    BOTH(Reduce, Ireduce, 8, rank ? out : IN_PLACE, in, 2, MPI_INT, MPI_SUM, 0, WORLD);
    BOTH(Allreduce, Iallreduce, 12, IN_PLACE, in, 3, MPI_INT, MPI_SUM, WORLD);
    BOTH(Scan, Iscan, 16, out, in, 4, MPI_INT, MPI_SUM, WORLD);
    BOTH(Exscan, Iexscan, 20, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    BOTH(Reduce_scatter, Ireduce_scatter, 40, out, in, rising, MPI_INT, MPI_SUM, WORLD);
    BOTH(Reduce_scatter_block, Ireduce_scatter_block, 32, out, in, 2, MPI_INT, MPI_SUM, WORLD);
}

/* Whatever is not significant at a rank is nonsense there. */
static void rooted(char **arguments)
{
    (void)arguments;
    const int own = rank + 1;
    if (rank == 2) {
        BOTH(Gather, Igather, 8, IN_PLACE, 99, NO_TYPE, in, 2, MPI_INT, 2, WORLD);
        BOTH(Gatherv, Igatherv, 12, IN_PLACE, 99, NO_TYPE, in, rising, places, MPI_INT, 2, WORLD);
        BOTH(Scatter, Iscatter, 48, out, 3, MPI_INT, IN_PLACE, 99, NO_TYPE, 2, WORLD);
        BOTH(Scatterv, Iscatterv, 40, out, rising, places, MPI_INT, in, own, MPI_INT, 2, WORLD);
    } else {
        BOTH(Gather, Igather, 8, out, 2, MPI_INT, NULL, 99, NO_TYPE, 2, WORLD);
        BOTH(Gatherv, Igatherv, 4L * own, out, own, MPI_INT, NULL, NULL, NULL, NO_TYPE, 2, WORLD);
        BOTH(Scatter, Iscatter, 0, NULL, 99, NO_TYPE, in, 3, MPI_INT, 2, WORLD);
        BOTH(Scatterv, Iscatterv, 0, NULL, NULL, NULL, NO_TYPE, in, own, MPI_INT, 2, WORLD);
    }
}

static void exchanges(char **arguments)
{
    (void)arguments;
    const int own[] = {rank + 1, rank + 1, rank + 1, rank + 1};
    const MPI_Datatype mixed[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE};
    const MPI_Datatype same[] = {mixed[rank], mixed[rank], mixed[rank], mixed[rank]};
    BOTH(Allgather, Iallgather, 8, out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    BOTH(Allgatherv, Iallgatherv, 4L * own[0], IN_PLACE, 0, NO_TYPE, in, rising, places, MPI_INT,
         WORLD);
    BOTH(Alltoall, Ialltoall, 48, IN_PLACE, 0, NO_TYPE, in, 3, MPI_INT, WORLD);
    BOTH(Alltoallv, Ialltoallv, 40, out, rising, places, MPI_INT, in, own, places, MPI_INT, WORLD);
    BOTH(Alltoallw, Ialltoallw, 15, out, ones, places, mixed, in, ones, places, same, WORLD);
}

static void neighbours(MPI_Comm comm, long degree)
{
    const MPI_Aint addresses[] = {0, 16, 32, 48};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT, MPI_SHORT, MPI_SHORT};
    BOTH(Neighbor_allgather, Ineighbor_allgather, 8, out, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, 4, out, 1, MPI_INT, in, ones, places, MPI_INT,
         comm);
    BOTH(Neighbor_alltoall, Ineighbor_alltoall, 12 * degree, out, 3, MPI_INT, in, 3, MPI_INT, comm);
    BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, 4 * degree, out, ones, places, MPI_INT, in, ones,
         places, MPI_INT, comm);
    BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, 2 * degree, out, ones, addresses, types, in, ones,
         addresses, types, comm);
    CALL(Comm_free, &comm);
}

/* Swap a message with `peer` of `comm`, which is `world_rank`, and free `comm`. */
static void swap_and_free(MPI_Comm comm, int peer, int world_rank)
{
    CALL(Sendrecv_replace, in, rank + world_rank, MPI_INT, peer, 0, peer, 0, comm, IGNORE);
    sent(world_rank, 4L * (rank + world_rank)), received(4L * (rank + world_rank));
    CALL(Comm_free, &comm);
}

static void topologies(char **arguments)
{
    (void)arguments;
    MPI_Comm comm, column;
    const int next = NEXT, previous = PREVIOUS;
    CALL(Cart_create, WORLD, 2, (int[]){2, 2}, (int[]){0, 0}, 0, &comm);
    CALL(Cart_sub, comm, (int[]){1, 0}, &column);
    swap_and_free(column, 1 - rank / 2, rank ^ 2);
    neighbours(comm, 4);
    CALL(Graph_create, WORLD, 4, rising, (int[]){1, 0, 3, 2}, 0, &comm);
    neighbours(comm, 1);
    CALL(Dist_graph_create, WORLD, 1, &rank, ones, &next, ones, MPI_INFO_NULL, 0, &comm);
    neighbours(comm, 1);
    CALL(Dist_graph_create_adjacent, WORLD, 1, &previous, ones, 1, &next, ones, MPI_INFO_NULL, 0,
         &comm);
    neighbours(comm, 1);
}

static int copies;

static int count_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)key, (void)state, (void)value, (void)copy;
    copies++;
    *flag = 0;
    return MPI_SUCCESS;
}

static void communicators(char **arguments)
{
    (void)arguments;
    static const int shuffle[] = {2, 0, 3, 1}, position[] = {1, 3, 0, 2};
    MPI_Group world, group;
    MPI_Comm comm, copy;
    MPI_Info info;
    int key;
    MPI_Info_create(&info);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 4, shuffle, &group);
    MPI_Comm_create_keyval(count_copy, MPI_COMM_NULL_DELETE_FN, &key, NULL);
    CALL(Comm_create, WORLD, group, &comm);
    MPI_Comm_set_attr(comm, key, NULL);
    CALL(Comm_set_info, comm, info);
    CALL(Comm_dup_with_info, comm, info, &copy);
    swap_and_free(copy, position[rank ^ 1], rank ^ 1);
    CALL(Comm_idup, comm, &copy, &request);
    CALL(Wait, &request, IGNORE);
    swap_and_free(copy, position[rank ^ 2], rank ^ 2);
    swap_and_free(comm, position[rank ^ 3], rank ^ 3);
    CHECK(copies == 2);
    CALL(Comm_create_group, WORLD, group, 0, &comm);
    swap_and_free(comm, position[rank ^ 1], rank ^ 1);
    CALL(Comm_split_type, WORLD, MPI_COMM_TYPE_SHARED, -rank, info, &comm);
    swap_and_free(comm, rank, 3 - rank);
    PMPI_Comm_split(WORLD, 0, -rank, &comm); /* unseen */
    swap_and_free(comm, rank, 3 - rank);
}

/* Rank 0 against ranks 1 to 3. */
static void intercommunicators(char **arguments)
{
    (void)arguments;
    MPI_Comm side, inter, merged;
    CALL(Comm_split, WORLD, rank > 0, 0, &side);
    CALL(Intercomm_create, side, 0, WORLD, rank ? 0 : 1, 7, &inter);
    const int root = rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL;
    CALL(Bcast, in, 3, MPI_INT, root, inter), contributed(rank == 2 ? 12 : 0);
    CALL(Reduce, out, in, 2, MPI_INT, MPI_SUM, root, inter), contributed(rank == 0 ? 8 : 0);
    CALL(Gather, out, 1, MPI_INT, in, 1, MPI_INT, root, inter), contributed(rank == 0 ? 4 : 0);
    CALL(Scatter, out, 5, MPI_INT, in, 5, MPI_INT, root, inter), contributed(rank == 2 ? 20 : 0);
    CALL(Alltoall, out, 1, MPI_INT, in, 1, MPI_INT, inter), contributed(rank == 0 ? 12 : 4);
    for (int peer = 0; peer < (rank ? 1 : 3); peer++) {
        CALL(Sendrecv_replace, in, 1, MPI_INT, peer, 0, peer, 0, inter, IGNORE);
        sent(rank ? 0 : peer + 1, 4), received(4);
    }
    CALL(Intercomm_merge, inter, rank == 0, &merged);
    swap_and_free(merged, ((rank ^ 1) + 3) % 4, rank ^ 1);
    CALL(Comm_disconnect, &inter);
    CALL(Comm_free, &side);
}

/* The even ranks find the odd ones by name. */
static void ports(char **arguments)
{
    (void)arguments;
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm side, inter;
    CALL(Comm_split, WORLD, rank % 2, 0, &side);
    if (rank == 1) {
        CALL(Open_port, MPI_INFO_NULL, port);
        CALL(Publish_name, "odd", MPI_INFO_NULL, port);
    }
    CALL(Barrier, WORLD);
    if (rank == 0)
        CALL(Lookup_name, "odd", MPI_INFO_NULL, port);
    if (rank % 2)
        CALL(Comm_accept, port, MPI_INFO_NULL, 0, side, &inter);
    else
        CALL(Comm_connect, port, MPI_INFO_NULL, 0, side, &inter);
    swap_and_free(inter, rank / 2, rank ^ 1);
    if (rank == 1) {
        CALL(Unpublish_name, "odd", MPI_INFO_NULL, port);
        CALL(Close_port, port);
    }
}

static void moved(long bytes)
{
    book("one_sided_bytes", bytes);
}

static void passive_target(MPI_Win win)
{
    MPI_Request requests[4];
    CALL(Win_lock, MPI_LOCK_SHARED, NEXT, 0, win);
    CALL(Rput, out, 1, MPI_INT, NEXT, 0, 1, MPI_INT, win, &requests[0]), moved(4);
    CALL(Rget, in, 2, MPI_INT, NEXT, 8, 2, MPI_INT, win, &requests[1]), moved(8);
    CALL(Raccumulate, out, 3, MPI_INT, NEXT, 16, 3, MPI_INT, MPI_SUM, win, &requests[2]), moved(12);
    CALL(Rget_accumulate, out, 4, MPI_INT, in + 8, 4, MPI_INT, NEXT, 24, 4, MPI_INT, MPI_SUM, win,
         &requests[3]);
    moved(32);
    CALL(Waitall, 4, requests, MPI_STATUSES_IGNORE);
    CALL(Win_flush_local, NEXT, win);
    CALL(Win_flush, NEXT, win);
    CALL(Win_unlock, NEXT, win);
    CALL(Win_lock_all, 0, win);
    CALL(Fetch_and_op, out, in, MPI_INT, NEXT, 0, MPI_SUM, win), moved(8);
    CALL(Compare_and_swap, out, out + 1, in + 1, MPI_INT, NEXT, 1, win), moved(12);
    CALL(Win_flush_local_all, win);
    CALL(Win_flush_all, win);
    CALL(Win_sync, win);
    CALL(Win_unlock_all, win);
}

static void active_target(MPI_Win win)
{
    CALL(Win_fence, 0, win);
    CALL(Put, out, 1, MPI_INT, NEXT, 0, 1, MPI_INT, win), moved(4);
    CALL(Put, out, 9, MPI_INT, MPI_PROC_NULL, 0, 9, MPI_INT, win);
    CALL(Get, in, 2, MPI_INT, NEXT, 8, 2, MPI_INT, win), moved(8);
    CALL(Accumulate, out, 3, MPI_INT, NEXT, 16, 3, MPI_INT, MPI_SUM, win), moved(12);
    CALL(Get_accumulate, out, 4, MPI_INT, in + 8, 4, MPI_INT, NEXT, 24, 4, MPI_INT, MPI_NO_OP, win);
    moved(16);
    CALL(Win_fence, MPI_MODE_NOSUCCEED, win);
    MPI_Group world;
    MPI_Comm_group(WORLD, &world);
    for (int polling = 0; polling < 2; polling++) {
        CALL(Win_post, world, 0, win);
        CALL(Win_start, world, 0, win);
        CALL(Win_complete, win);
        for (int flag = !polling; !flag;)
            CALL(Win_test, win, &flag);
        if (!polling)
            CALL(Win_wait, win);
    }
    MPI_Group_free(&world);
}

static void one_sided(char **arguments)
{
    (void)arguments;
    static int memory[64];
    void *base;
    MPI_Win win;
    MPI_Info info;
    MPI_Info_create(&info);
    CALL(Win_allocate, sizeof memory, sizeof(int), info, WORLD, &base, &win);
    CALL(Win_set_info, win, info);
    active_target(win);
    passive_target(win);
    CALL(Win_free, &win);
    CALL(Win_create, memory, sizeof memory, sizeof(int), info, WORLD, &win);
    CALL(Win_free, &win);
    CALL(Win_allocate_shared, sizeof memory, sizeof(int), info, WORLD, &base, &win);
    CALL(Win_free, &win);
    CALL(Win_create_dynamic, info, WORLD, &win);
    CALL(Win_free, &win);
    MPI_Info_free(&info);
}

/* Every form of a read or a write, each of 3 ints. */
#define TRANSFERS(verb, column, buffer)                                                            \
    CALL(File_seek, file, at, MPI_SEEK_SET);                                                       \
    CALL(File_seek_shared, file, 0, MPI_SEEK_SET);                                                 \
    BLOCKING(File_##verb, column, buffer, 3, MPI_INT);                                             \
    BLOCKING(File_##verb##_all, column, buffer, 3, MPI_INT);                                       \
    BLOCKING(File_##verb##_at, column, at, buffer, 3, MPI_INT);                                    \
    BLOCKING(File_##verb##_at_all, column, at, buffer, 3, MPI_INT);                                \
    BLOCKING(File_##verb##_shared, column, buffer, 3, MPI_INT);                                    \
    BLOCKING(File_##verb##_ordered, column, buffer, 3, MPI_INT);                                   \
    NONBLOCKING(File_i##verb, column, buffer, 3, MPI_INT);                                         \
    NONBLOCKING(File_i##verb##_all, column, buffer, 3, MPI_INT);                                   \
    NONBLOCKING(File_i##verb##_at, column, at, buffer, 3, MPI_INT);                                \
    NONBLOCKING(File_i##verb##_at_all, column, at, buffer, 3, MPI_INT);                            \
    NONBLOCKING(File_i##verb##_shared, column, buffer, 3, MPI_INT);                                \
    CALL(File_##verb##_all_begin, file, buffer, 3, MPI_INT);                                       \
    BLOCKING(File_##verb##_all_end, column, buffer);                                               \
    CALL(File_##verb##_at_all_begin, file, at, buffer, 3, MPI_INT);                                \
    BLOCKING(File_##verb##_at_all_end, column, buffer);                                            \
    CALL(File_##verb##_ordered_begin, file, buffer, 3, MPI_INT);                                   \
    BLOCKING(File_##verb##_ordered_end, column, buffer)
#define BLOCKING(name, column, ...) (CALL(name, file, __VA_ARGS__, IGNORE), book(column, 12))
#define NONBLOCKING(name, column, ...)                                                             \
    (CALL(name, file, __VA_ARGS__, &request), CALL(Wait, &request, IGNORE), book(column, 12))

static void files(char **arguments)
{
    (void)arguments;
    const MPI_Offset at = 256L * rank;
    MPI_Offset offset;
    MPI_File file;
    MPI_Info info;
    MPI_Info_create(&info);
    CALL(File_open, WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file);
    CALL(File_preallocate, file, 0);
    CALL(File_set_size, file, 1024);
    CALL(File_set_info, file, info);
    CALL(File_set_atomicity, file, 0);
    CALL(File_set_view, file, 0, MPI_BYTE, MPI_BYTE, "native", info);
    TRANSFERS(write, "bytes_written", out);
    CALL(File_sync, file);
    TRANSFERS(read, "bytes_read", in);
    CALL(File_get_position_shared, file, &offset);
    CALL(File_get_size, file, &offset);
    CALL(File_read_at, file, offset - 5, in, 99, MPI_BYTE, IGNORE), book("bytes_read", 5);
    CALL(File_close, &file);
    CALL(Barrier, WORLD);
    if (rank == 0)
        CALL(File_delete, "data", info);
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    (void)argc;
    static const struct scenario scenarios[] = {
        {"reductions", reductions},
        {"rooted", rooted},
        {"exchanges", exchanges},
        {"topologies", topologies},
        {"communicators", communicators},
        {"intercommunicators", intercommunicators},
        {"one_sided", one_sided},
        {"files", files},
        {"ports", ports},
    };
    return run_mpi_scenario(scenarios, COUNT(scenarios), argv);
}
