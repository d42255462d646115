#include "lib/store/store.h"

#include <sys/vfs.h>
#include <unistd.h>

#include "lib/store/files.h"
#include "lib/store/schema.h"
#include "lib/store/writer.h"

#define CLOSE_PATIENCE_MS 200

struct store {
    char *path;
    sqlite3 *db;
    struct writer *writer;
    bool syncs;
    bool uses_wal;
};

/* WAL needs memory that all readers share, which a file system with several hosts cannot give. */
static const uint32_t network_file_systems[] = {
    0x00006969, /* NFS */
    0x0000517b, /* SMB */
    0xfe534d42, /* SMB2 */
    0xff534d42, /* CIFS */
    0x0bd00bd0, /* Lustre */
    0x47504653, /* GPFS */
    0x19830326, /* BeeGFS */
    0x00c36400, /* Ceph */
    0xaad7aaea, /* PanFS */
    0x20030528, /* OrangeFS */
    0x18031977, /* Weka */
    0x5346414f, /* OpenAFS */
    0x6b414653, /* kAFS */
    0x73757245, /* Coda */
    0x01161970, /* GFS2 */
    0x7461636f, /* OCFS2 */
    0x01021997, /* 9P */
    0x65735546, /* FUSE: sshfs, GlusterFS, DAOS, virtiofs */
};

static bool is_local(const char *dir)
{
    struct statfs status;
    if (statfs(dir, &status) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(network_file_systems); i++)
        if ((uint32_t)status.f_type == network_file_systems[i])
            return false;
    return true;
}

static bool start_syncing(struct store *store, struct error *err)
{
    store->syncs = store->syncs || database_exec(store->db, "PRAGMA synchronous = NORMAL", err);
    return store->syncs;
}

/* A new file is not synced until it holds a job: a power cut could lose nothing, and the job's
 * start waits for this. */
static bool prepare(struct store *store, const char *dir, struct error *err)
{
    int version;
    if (!schema_version(store->db, &version, err))
        return false;
    bool is_new = version == 0;
    if (!(is_new ? database_exec(store->db, "PRAGMA synchronous = OFF", err)
                 : start_syncing(store, err)))
        return false;
    const char *journal = is_local(dir) && database_has_locks(store->db)
                              ? "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 8388608"
                              : "PRAGMA journal_mode = TRUNCATE";
    return (is_new ? schema_fill_empty : schema_migrate)(store->db, err) &&
           database_exec(store->db, journal, err) &&
           database_exec(store->db, "PRAGMA secure_delete = OFF; PRAGMA schema_version", err);
}

static bool has_wal(const struct store *store)
{
    return access(sqlite3_filename_wal(sqlite3_db_filename(store->db, "main")), F_OK) == 0;
}

struct store *store_open(const char *dir, struct error *err)
{
    struct error cause;
    struct store *store = g_new0(struct store, 1);
    store->path = g_build_filename(dir, STORE_FILE, NULL);
    store->db = files_open_writable(store->path, SQLITE_OPEN_CREATE, &cause);
    if (store->db && prepare(store, dir, &cause)) {
        store->uses_wal = has_wal(store);
        store->writer = writer_create(store->db);
        return store;
    }
    error_set(err, cause.code, "cannot write %s: %s", store->path, cause.message);
    sqlite3_close(store->db);
    g_free(store->path);
    g_free(store);
    return NULL;
}

/* SQLite would go on writing to files that no longer have a name. */
static bool is_in_place(const struct store *store, struct error *err)
{
    if (files_have_moved(store->db))
        return error_set(err, ERROR_FAILED, "it was moved or deleted while the job ran");
    if (store->uses_wal && !has_wal(store))
        return error_set(err, ERROR_FAILED, STORE_FILE "-wal was deleted while the job ran");
    return true;
}

bool store_write_to(struct store *store, const struct job *job, enum store_depth depth,
                    struct error *err)
{
    struct error cause;
    if (is_in_place(store, &cause) &&
        writer_write(store->writer, job, g_get_real_time() * 1000, depth, &cause) &&
        start_syncing(store, &cause) && is_in_place(store, &cause))
        return true;
    return error_set(err, cause.code, "cannot write %s: %s", store->path, cause.message);
}

bool store_write(struct store *store, const struct job *job, struct error *err)
{
    return store_write_to(store, job, STORE_CHECKPOINT, err);
}

void store_close(struct store *store)
{
    if (!store)
        return;
    writer_destroy(store->writer);
    files_close_writable(store->db, CLOSE_PATIENCE_MS);
    g_free(store->path);
    g_free(store);
}
