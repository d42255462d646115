#include "client-lib/mpi/backend/comms.h"

#include <pthread.h>
#include <stdio.h>

#include "client-lib/mpi/backend/pool.h"
#include "client-lib/mpi/backend/texts.h"

#define WORLD_ID 1
#define SELF_SEED 2
#define SERIES_MAX 1024

/* Counts the communicators of one description that only a part of their parent has made. */
struct series {
    struct series *next;
    uint64_t description;
    uint64_t count;
};

struct comms communicators, windows, files;
int comms_world_rank;

static atomic_bool has_sessions;
static pthread_mutex_t series_lock = PTHREAD_MUTEX_INITIALIZER;

struct comm *comms_find_uncached(struct comms *comms, uint64_t key)
{
    struct shard *shard = handles_lock(&comms->table, key);
    struct comm *comm = shard_find(shard, key);
    shard_unlock(shard);
    if (comm)
        atomic_store_explicit(comms_cache_slot(comms, key), comm, memory_order_release);
    return comm;
}

static void discard(struct shard *shard, struct comm *comm)
{
    members_release(comm->members);
    for (struct series *series = comm->series, *next; series; series = next) {
        next = series->next;
        pool_give(series, sizeof *series);
    }
    shard_remove(shard, &comm->handle);
}

void comms_remove(struct comms *comms, uint64_t key, uint32_t serial)
{
    struct shard *shard = handles_lock(&comms->table, key);
    struct comm *comm = shard_find(shard, key);
    if (comm && comm->handle.serial == serial)
        discard(shard, comm);
    shard_unlock(shard);
}

/* Takes `members` over. If it is NULL, the handle is left with no record. */
static void add(struct comms *comms, uint64_t key, struct members *members, uint64_t id,
                const struct perfd_name *name)
{
    struct shard *shard = handles_lock(&comms->table, key);
    struct comm *comm = shard_find(shard, key);
    if (comm)
        discard(shard, comm);
    comm = members ? shard_add(shard, key, sizeof *comm) : NULL;
    if (comm) {
        comm->id = id;
        comm->collectives = comm->children = 0;
        comm->name = name;
        comm->members = members;
        comm->series = NULL;
        comm->epoch_groups[EPOCH_ACCESS] = comm->epoch_groups[EPOCH_EXPOSURE] = NULL;
    } else {
        members_release(members);
    }
    shard_unlock(shard);
}

/* `ordinal` counts from 1. An id has 63 bits, so that it is also a positive signed number. */
static uint64_t derive_id(uint64_t origin, uint64_t ordinal, const struct members *members)
{
    if (!origin || !ordinal || !members || members->foreign)
        return 0;
    return hash_mix(hash_mix(origin, ordinal), members->hash) >> 1;
}

static struct comm *world(void)
{
    return comms_find(&communicators, KEY(MPI_COMM_WORLD));
}

static void add_predefined(void)
{
    int size = 0;
    mpi.Comm_rank(MPI_COMM_WORLD, &comms_world_rank);
    mpi.Comm_size(MPI_COMM_WORLD, &size);
    perfd_set_rank(comms_world_rank, size);

    struct members *self = members_create(MPI_COMM_SELF);
    add(&communicators, KEY(MPI_COMM_SELF), self, derive_id(SELF_SEED, 1, self),
        text_intern("SELF"));
    add(&communicators, KEY(MPI_COMM_WORLD), members_create(MPI_COMM_WORLD), WORLD_ID,
        text_intern("WORLD"));
}

/* Whether there is an MPI_COMM_WORLD. Another tool may have hidden MPI_Init, and a program that
 * uses sessions need not call it. */
static bool have_world(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int initialized = 0, finalized = 0;
    mpi.Initialized(&initialized);
    mpi.Finalized(&finalized);
    if (!initialized || finalized)
        return false;
    pthread_once(&once, add_predefined);
    return true;
}

void comms_start(void)
{
    int level = MPI_THREAD_MULTIPLE;
    if (have_world())
        mpi.Query_thread(&level);
    handles_single_threaded = level != MPI_THREAD_MULTIPLE && !has_sessions;
    if (!handles_single_threaded)
        perfd_set_thread_multiple();
}

void comms_start_session(void)
{
    has_sessions = true;
    handles_single_threaded = false;
    perfd_set_thread_multiple();
}

static struct members *members_of(MPI_Comm comm)
{
    return world() || have_world() ? members_create(comm) : NULL;
}

struct comm *comms_adopt(MPI_Comm comm)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (comm == MPI_COMM_NULL || pool_exhausted())
        return NULL;
    if (!have_world()) {
        perfd_warn("mpi-no-world", "MPI is used without MPI_Init, so peers and the bytes of "
                                   "collectives are not recorded");
        return NULL;
    }
    /* MPI is asked outside the lock, since it may hold its own while it runs a callback. */
    struct members *members = members_create(comm);
    pthread_mutex_lock(&lock);
    if (comms_find(&communicators, KEY(comm)))
        members_release(members);
    else
        add(&communicators, KEY(comm), members, 0, NULL);
    pthread_mutex_unlock(&lock);
    return comms_find(&communicators, KEY(comm));
}

void comms_add_copy(struct comms *comms, uint64_t key, struct comm *parent)
{
    if (!parent) {
        add(comms, key, NULL, 0, NULL);
        return;
    }
    const uint64_t id = derive_id(parent->id, ++parent->children, parent->members);
    add(comms, key, members_share(parent->members), id,
        comms == &communicators ? NULL : parent->name);
}

void comms_add_child(MPI_Comm made, struct comm *parent)
{
    /* Those who are left out count it too, or their next child would differ from the others'. */
    const uint64_t ordinal = parent ? ++parent->children : 0;
    if (made == MPI_COMM_NULL)
        return;
    struct members *members = members_of(made);
    add(&communicators, KEY(made), members, derive_id(parent ? parent->id : 0, ordinal, members),
        NULL);
}

/* 0 when the parent has too many series to start another. */
static uint64_t next_in_series(struct comm *parent, uint64_t description)
{
    pthread_mutex_lock(&series_lock);
    struct series **link = &parent->series;
    unsigned length = 0;
    for (; *link && (*link)->description != description; link = &(*link)->next)
        length++;
    if (!*link && length < SERIES_MAX && !pool_exhausted())
        *link = pool_take(sizeof **link);
    uint64_t ordinal = 0;
    if (*link) {
        (*link)->description = description;
        ordinal = ++(*link)->count;
    }
    pthread_mutex_unlock(&series_lock);
    return ordinal;
}

void comms_add_group(MPI_Comm made, struct comm *parent, int tag)
{
    if (made == MPI_COMM_NULL)
        return;
    struct members *members = members_of(made);
    uint64_t id = 0;
    if (members && !members->foreign && parent && parent->id) {
        const uint64_t origin = hash_mix(~parent->id, (uint64_t)tag);
        id = derive_id(origin, next_in_series(parent, hash_mix(origin, members->hash)), members);
    }
    add(&communicators, KEY(made), members, id, NULL);
}

/* MPI_Intercomm_create's tag and peer communicator are known for sure only to the two leaders. */
void comms_add_bridge(MPI_Comm made)
{
    comms_add_group(made, world(), MPI_ANY_TAG);
}

void comms_rename(MPI_Comm comm, const char *name)
{
    struct comm *record = comms_find(&communicators, KEY(comm));
    if (!record)
        record = comms_adopt(comm);
    char kept[MPI_MAX_OBJECT_NAME];
    (void)snprintf(kept, sizeof kept, "%s", name);
    if (record)
        record->name = kept[0] ? text_intern(kept) : NULL;
}
