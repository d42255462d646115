/* The MPI library that the process has loaded. A backend is not linked to it, so that it can never
 * bring a second copy in: functions and predefined objects are looked up at run time. */
#ifndef PERFD_MPI_LIBRARY_H
#define PERFD_MPI_LIBRARY_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* All that the bookkeeping asks of MPI. Each is local, and runs none of the program's callbacks. */
#define LIBRARY_QUERIES(X)                                                                         \
    X(Cartdim_get)                                                                                 \
    X(Comm_group)                                                                                  \
    X(Comm_rank)                                                                                   \
    X(Comm_remote_group)                                                                           \
    X(Comm_size)                                                                                   \
    X(Comm_test_inter)                                                                             \
    X(Dist_graph_neighbors_count)                                                                  \
    X(Finalized)                                                                                   \
    X(Get_count)                                                                                   \
    X(Get_elements_x)                                                                              \
    X(Graph_neighbors_count)                                                                       \
    X(Group_free)                                                                                  \
    X(Group_size)                                                                                  \
    X(Group_translate_ranks)                                                                       \
    X(Initialized)                                                                                 \
    X(Query_thread)                                                                                \
    X(Test_cancelled)                                                                              \
    X(Topo_test)                                                                                   \
    X(Type_size_x)

#ifdef OPEN_MPI
/* Its predefined handles are the addresses of these. */
#define LIBRARY_OBJECTS(X)                                                                         \
    X(ompi_message_no_proc)                                                                        \
    X(ompi_mpi_byte)                                                                               \
    X(ompi_mpi_comm_null)                                                                          \
    X(ompi_mpi_comm_self)                                                                          \
    X(ompi_mpi_comm_world)                                                                         \
    X(ompi_mpi_datatype_null)                                                                      \
    X(ompi_mpi_op_no_op)                                                                           \
    X(ompi_request_empty)                                                                          \
    X(ompi_request_null)
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)mpi.global)
#else
#define LIBRARY_OBJECTS(X)
#endif

#define LIBRARY_DECLARE_QUERY(name) __typeof__(PMPI_##name) *(name);
#define LIBRARY_DECLARE_OBJECT(name) void *(name);

extern __attribute__((visibility("hidden"))) struct library {
    LIBRARY_QUERIES(LIBRARY_DECLARE_QUERY)
    LIBRARY_OBJECTS(LIBRARY_DECLARE_OBJECT)
} mpi;

/* Fill `mpi` from a dlopen handle. False if something is missing. */
bool library_bind(void *handle);

/* Any kind of handle as a number. */
#define KEY(handle) ((uint64_t)(uintptr_t)(handle))

/* Whether this is a handle that MPI gives to many operations at once, all of them complete. */
static inline bool library_shares_request(MPI_Request request)
{
#ifdef OPEN_MPI
    return request == mpi.ompi_request_empty;
#else
    return (unsigned)request >> 30 == 1; /* the kind "built-in" */
#endif
}

/* Only for arguments that MPI has accepted: a bad type would raise an error of its own. */
static inline uint64_t library_bytes(MPI_Count count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count <= 0 || type == MPI_DATATYPE_NULL || mpi.Type_size_x(type, &size) != MPI_SUCCESS)
        return 0;
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* What a completed receive, read or write has transferred. */
static inline uint64_t library_status_bytes(const MPI_Status *status)
{
#ifdef OPEN_MPI /* the member is part of its ABI, and spares each receive a division */
    return status->_ucount <= INT64_MAX ? status->_ucount : 0;
#else
    int count = 0;
    mpi.Get_count(status, MPI_BYTE, &count);
    MPI_Count bytes = count;
    if (count == MPI_UNDEFINED)
        mpi.Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
#endif
}

#endif
