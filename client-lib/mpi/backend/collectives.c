#include "client-lib/mpi/backend/collectives.h"

static MPI_Count count_at(const struct blocks *blocks, int index)
{
    if (blocks->counts)
        return blocks->counts[index];
    return blocks->large_counts ? blocks->large_counts[index] : blocks->count;
}

static uint64_t one_block(const struct blocks *blocks, int index)
{
    return library_bytes(count_at(blocks, index),
                         blocks->types ? blocks->types[index] : blocks->type);
}

static uint64_t all_blocks(const struct blocks *blocks, int block_count)
{
    if (!blocks->counts && !blocks->large_counts)
        return library_bytes(blocks->count * block_count, blocks->type);
    uint64_t sum = 0;
    for (int i = 0; i < block_count; i++)
        sum += blocks->types ? one_block(blocks, i) : (uint64_t)count_at(blocks, i);
    return blocks->types ? sum : library_bytes((MPI_Count)sum, blocks->type);
}

static bool is_root(const struct comm *comm, int root)
{
    return root == (comm->members->inter ? MPI_ROOT : comm->members->rank);
}

/* On an intercommunicator, nobody in the root's group sends to the root. */
static bool sends_to_root(const struct comm *comm, int root)
{
    return !comm->members->inter || (root != MPI_ROOT && root != MPI_PROC_NULL);
}

uint64_t bytes_of_bcast(const struct comm *comm, int root, const struct blocks *data)
{
    return is_root(comm, root) ? one_block(data, 0) : 0;
}

uint64_t bytes_of_reduce(const struct comm *comm, int root, const struct blocks *data)
{
    return sends_to_root(comm, root) ? one_block(data, 0) : 0;
}

uint64_t bytes_of_reduce_scatter(const struct comm *comm, const struct blocks *received)
{
    return all_blocks(received, comm->members->local_size);
}

uint64_t bytes_of_scatter(const struct comm *comm, int root, const struct blocks *sent)
{
    return is_root(comm, root) ? all_blocks(sent, comm->members->peer_count) : 0;
}

uint64_t bytes_of_gather(const struct comm *comm, int root, const void *buffer,
                         const struct blocks *sent, const struct blocks *received)
{
    if (!sends_to_root(comm, root))
        return 0;
    return buffer == MPI_IN_PLACE ? one_block(received, comm->members->rank) : one_block(sent, 0);
}

uint64_t bytes_of_alltoall(const struct comm *comm, const void *buffer, const struct blocks *sent,
                           const struct blocks *received)
{
    return all_blocks(buffer == MPI_IN_PLACE ? received : sent, comm->members->peer_count);
}

uint64_t bytes_received_by(enum trace_collective operation, const struct comm *comm, int root,
                           const void *buffer, const struct blocks *received)
{
    const struct members *members = comm->members;
    switch (operation) {
    case COLLECTIVE_BCAST:
        return sends_to_root(comm, root) && !is_root(comm, root) ? one_block(received, 0) : 0;
    case COLLECTIVE_SCATTER:
    case COLLECTIVE_SCATTERV:
        return sends_to_root(comm, root) && buffer != MPI_IN_PLACE ? one_block(received, 0) : 0;
    case COLLECTIVE_REDUCE:
        return is_root(comm, root) ? one_block(received, 0) : 0;
    case COLLECTIVE_GATHER:
    case COLLECTIVE_GATHERV:
        return is_root(comm, root) ? all_blocks(received, members->peer_count) : 0;
    case COLLECTIVE_EXSCAN:
        return members->rank ? one_block(received, 0) : 0;
    case COLLECTIVE_ALLREDUCE:
    case COLLECTIVE_SCAN:
    case COLLECTIVE_REDUCE_SCATTER:
    case COLLECTIVE_REDUCE_SCATTER_BLOCK:
        return one_block(received, members->rank);
    default:
        return all_blocks(received, members->peer_count);
    }
}

struct degrees {
    int in, out;
};

static struct degrees degrees_in(MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, rank = 0, weighted = 0;
    struct degrees degrees = {0};
    mpi.Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        mpi.Cartdim_get(comm, &degrees.out);
        degrees.in = degrees.out *= 2;
    } else if (topology == MPI_GRAPH) {
        mpi.Comm_rank(comm, &rank);
        mpi.Graph_neighbors_count(comm, rank, &degrees.out);
        degrees.in = degrees.out;
    } else if (topology == MPI_DIST_GRAPH) {
        mpi.Dist_graph_neighbors_count(comm, &degrees.in, &degrees.out, &weighted);
    }
    return degrees;
}

uint64_t bytes_of_neighbor_allgather(MPI_Comm comm, const struct blocks *sent)
{
    return degrees_in(comm).out > 0 ? one_block(sent, 0) : 0;
}

uint64_t bytes_of_neighbor_alltoall(MPI_Comm comm, const struct blocks *sent)
{
    return all_blocks(sent, degrees_in(comm).out);
}

uint64_t bytes_from_neighbors(MPI_Comm comm, const struct blocks *received)
{
    return all_blocks(received, degrees_in(comm).in);
}

void collective_posted(struct call *call, enum trace_collective operation, struct transfer transfer,
                       MPI_Request request)
{
    const struct posting posting = {
        .state = REQUEST_ACTIVE,
        .operation = operation,
        .number = events_wanted(call) && call->comm ? events_new_request() : 0,
        .transfer = transfer,
        .groups = groups_of(call->comm),
    };
    call_count(call, METRIC_COLLECTIVE, transfer.bytes_sent);
    events_request(call, RECORD_COLLECTIVE_POSTED, posting.number);
    call->wait.posted_by = function_regions[call->function];
    requests_add(call, request, &posting);
}

/* Members may start these in any order, so a start has no number, and nothing says whom it awaits.
 */
void collective_prepared(const struct call *call, uint64_t bytes, MPI_Request request)
{
    requests_add(call, request,
                 &(struct posting){
                     .state = REQUEST_AMBIGUOUS, .persistent = true, .transfer.bytes_sent = bytes});
}
