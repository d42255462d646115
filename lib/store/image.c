/* A database as bytes in memory. */
#include "lib/store/schema.h"
#include "lib/store/store.h"
#include "lib/store/writer.h"

#define ALLOCATION_MAX 0x7ffffeff /* SQLite's */
#define HEADER_SIZE 100
#define HEADER_VERSIONS 18 /* the offset of two bytes: 1 for a rollback journal, 2 for WAL */

static bool fill(sqlite3 *db, const struct job *job, struct error *err)
{
    struct writer *writer = writer_create(db);
    int64_t saved_ns = job->saved_ns ? job->saved_ns : g_get_real_time() * 1000;
    bool written = writer_write(writer, job, saved_ns, STORE_CHECKPOINT, err);
    writer_destroy(writer);
    return written;
}

GBytes *store_image(const struct job *job, struct error *err)
{
    g_autoptr(sqlite3) db = database_open_memory(err);
    if (!db || !schema_migrate(db, err) || !fill(db, job, err))
        return NULL;
    return database_bytes(db, err);
}

static bool load(sqlite3 *db, GBytes *image, struct error *err)
{
    size_t size;
    const void *data = g_bytes_get_data(image, &size);
    if (size < HEADER_SIZE)
        return error_set(err, ERROR_INVALID, "it is cut short");
    unsigned char *copy = sqlite3_malloc64(size);
    if (!copy)
        return error_set(err, ERROR_LIMIT, "it does not fit in memory");
    memcpy(copy, data, size);
    memset(copy + HEADER_VERSIONS, 1, 2);
    if (sqlite3_deserialize(db, "main", copy, (sqlite3_int64)size, (sqlite3_int64)size,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE))
        return database_failed(db, err);
    sqlite3_int64 limit = ALLOCATION_MAX; /* in place of 1 GiB */
    sqlite3_file_control(db, "main", SQLITE_FCNTL_SIZE_LIMIT, &limit);
    return schema_migrate(db, err);
}

sqlite3 *store_image_open(GBytes *image, struct error *err)
{
    struct error cause;
    g_autoptr(sqlite3) db = database_open_memory(&cause);
    if (db && load(db, image, &cause))
        return g_steal_pointer(&db);
    error_set(err, cause.code, "cannot open the job's database: %s", cause.message);
    return NULL;
}
