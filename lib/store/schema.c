#include "lib/store/schema.h"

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
