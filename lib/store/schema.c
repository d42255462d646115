#include "lib/store/schema.h"

#include <stdatomic.h>

#define APPLICATION_ID 0x50524644 /* "PRFD" */

static const char profile_1[] =
#include "schema/profile-1.generated.h"
    ;

/* Row N leads from version N to N + 1. A row never changes once it is released. */
static const char *const migrations[] = {
    profile_1,
};

int schema_latest(void)
{
    return (int)G_N_ELEMENTS(migrations);
}

bool schema_version(sqlite3 *db, int *version, struct error *err)
{
    int64_t application, stored, objects;
    *version = 0;
    if (!database_integer(db, "PRAGMA application_id", &application, err) ||
        !database_integer(db, "PRAGMA user_version", &stored, err) ||
        !database_integer(db, "SELECT count(*) FROM sqlite_schema", &objects, err))
        return false;
    if (application == 0 && stored == 0 && objects == 0)
        return true;
    if (application != APPLICATION_ID || stored < 1)
        return error_set(err, ERROR_INVALID, "it is another program's database, not perfd's");
    if (stored > schema_latest())
        return error_set(err, ERROR_INVALID,
                         "it has schema version %d, and this perfd knows only versions up to %d; "
                         "use a newer perfd",
                         (int)stored, schema_latest());
    *version = (int)stored;
    return true;
}

static bool apply_migrations(sqlite3 *db, struct error *err)
{
    int version;
    if (!schema_version(db, &version, err))
        return false;
    for (; version < schema_latest(); version++)
        if (!database_exec(db, migrations[version], err))
            return false;
    g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %d",
                                             APPLICATION_ID, version);
    return database_exec(db, stamp, err);
}

bool schema_migrate(sqlite3 *db, struct error *err)
{
    int version;
    if (!schema_version(db, &version, err))
        return false;
    if (version == schema_latest())
        return true;
    return database_exec(db, "BEGIN IMMEDIATE", err) &&
           database_finish(db, apply_migrations(db, err), err);
}

static sqlite3 *make_blank(struct error *err)
{
    g_autoptr(sqlite3) db = database_open_memory(err);
    return db && schema_migrate(db, err) ? g_steal_pointer(&db) : NULL;
}

static bool copy_pages(sqlite3 *from, sqlite3 *to, struct error *err)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (!backup)
        return database_failed(to, err);
    const int result = sqlite3_backup_step(backup, -1);
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE || database_failed(to, err);
}

/* The blank is taken while it is in use, so that nobody waits for another's disk. */
bool schema_fill_empty(sqlite3 *db, struct error *err)
{
    static sqlite3 *_Atomic spare;
    sqlite3 *blank = atomic_exchange(&spare, NULL);
    if (!blank && !(blank = make_blank(err)))
        return false;
    const bool is_filled = copy_pages(blank, db, err);
    sqlite3_close(atomic_exchange(&spare, blank));
    return is_filled;
}
