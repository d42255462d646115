/* Storing the names of call sites. Finding them can take seconds, so no lock is held meanwhile. */
#include "lib/store/files.h"
#include "lib/store/schema.h"
#include "lib/store/store.h"

#include "lib/base/text.h"

struct naming {
    GArray *sites; /* struct site */
    GStringChunk *texts;
};

static struct naming naming_create(void)
{
    return (struct naming){g_array_new(FALSE, FALSE, sizeof(struct site)),
                           g_string_chunk_new(4096)};
}

static void naming_clear(struct naming *naming)
{
    g_array_unref(naming->sites);
    g_string_chunk_free(naming->texts);
}

static const char *keep(struct naming *naming, const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = text_valid(text, strlen(text));
    return g_string_chunk_insert_const(naming->texts, valid);
}

static bool find_unnamed(struct naming *naming, sqlite3 *db, struct error *err)
{
    static const char sql[] = "SELECT id, module, build_id, address FROM site "
                              "WHERE function IS NULL AND file IS NULL AND module <> ''";
    int version;
    g_autoptr(sqlite3_stmt) query = NULL;
    if (!schema_version(db, &version, err))
        return false;
    if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) != SQLITE_OK)
        return database_failed(db, err);
    int result;
    while ((result = sqlite3_step(query)) == SQLITE_ROW) {
        struct site site = {
            .id = (uint32_t)sqlite3_column_int64(query, 0),
            .module = keep(naming, (const char *)sqlite3_column_text(query, 1)),
            .build_id = keep(naming, (const char *)sqlite3_column_text(query, 2)),
            .offset = (uint64_t)sqlite3_column_int64(query, 3),
        };
        if (site.module && site.build_id)
            g_array_append_val(naming->sites, site);
    }
    return result == SQLITE_DONE || database_failed(db, err);
}

/* Leaves only the sites that got a name. */
static void resolve_all(struct naming *naming, site_resolver resolve, void *context)
{
    uint32_t named = 0;
    for (uint32_t index = 0; index < naming->sites->len; index++) {
        struct site site = g_array_index(naming->sites, struct site, index);
        if (!resolve(&site, context))
            continue;
        site.function = keep(naming, site.function);
        site.signature = keep(naming, site.signature);
        site.file = keep(naming, site.file);
        g_array_index(naming->sites, struct site, named++) = site;
    }
    g_array_set_size(naming->sites, named);
}

static bool update_rows(const struct naming *naming, sqlite3 *db, struct error *err)
{
    static const char sql[] =
        "UPDATE site SET function = ?1, file = ?2, line = nullif(?3, 0), signature = ?8 "
        "WHERE id = ?4 AND module = ?5 AND build_id = ?6 AND address = ?7";
    g_autoptr(sqlite3_stmt) update = NULL;
    if (sqlite3_prepare_v2(db, sql, -1, &update, NULL) != SQLITE_OK)
        return database_failed(db, err);
    for (uint32_t index = 0; index < naming->sites->len; index++) {
        const struct site *site = &g_array_index(naming->sites, struct site, index);
        sqlite3_bind_text(update, 1, site->function, -1, SQLITE_STATIC);
        sqlite3_bind_text(update, 2, site->file, -1, SQLITE_STATIC);
        sqlite3_bind_int64(update, 3, site->line);
        sqlite3_bind_int64(update, 4, site->id);
        sqlite3_bind_text(update, 5, site->module, -1, SQLITE_STATIC);
        sqlite3_bind_text(update, 6, site->build_id, -1, SQLITE_STATIC);
        sqlite3_bind_int64(update, 7, (int64_t)site->offset);
        sqlite3_bind_text(update, 8, site->signature, -1, SQLITE_STATIC);
        if (sqlite3_step(update) != SQLITE_DONE)
            return database_failed(db, err);
        sqlite3_reset(update);
    }
    return true;
}

static bool store_names(const struct naming *naming, sqlite3 *db, struct error *err)
{
    return database_exec(db, "BEGIN IMMEDIATE", err) &&
           database_finish(db, update_rows(naming, db, err), err);
}

bool store_resolve_sites(sqlite3 *db, site_resolver resolve, void *context, struct error *err)
{
    struct naming naming = naming_create();
    struct error cause;
    bool stored = find_unnamed(&naming, db, &cause);
    if (stored) {
        resolve_all(&naming, resolve, context);
        stored = store_names(&naming, db, &cause);
    }
    naming_clear(&naming);
    return stored || error_set(err, cause.code, "cannot name call sites: %s", cause.message);
}

static bool find_unnamed_in(struct naming *naming, const char *path, struct error *err)
{
    struct reading reading;
    bool found = files_begin_reading(&reading, path, err) && find_unnamed(naming, reading.db, err);
    files_end_reading(&reading);
    return found;
}

static bool may_change(sqlite3 *db, struct error *err)
{
    int64_t running = 0;
    return database_has_locks(db) ||
           (database_integer(db, "SELECT count(*) FROM job WHERE state = 'running'", &running,
                             err) &&
            (!running ||
             error_set(err, ERROR_FAILED, "the job still runs, and its file system has no locks")));
}

static bool store_names_in(const struct naming *naming, const char *path, struct error *err)
{
    sqlite3 *db = files_open_writable(path, 0, err);
    if (!db)
        return false;
    bool stored = may_change(db, err) && database_exec(db, "PRAGMA synchronous = NORMAL", err) &&
                  store_names(naming, db, err);
    files_close_writable(db, 0);
    return stored;
}

bool store_resolve_sites_in(const char *dir, site_resolver resolve, void *context,
                            struct error *err)
{
    g_autofree char *path = files_find(dir, err);
    if (!path)
        return false;
    struct naming naming = naming_create();
    struct error cause;
    bool stored = find_unnamed_in(&naming, path, &cause);
    if (stored) {
        resolve_all(&naming, resolve, context);
        stored = naming.sites->len == 0 || store_names_in(&naming, path, &cause);
    }
    naming_clear(&naming);
    return stored ||
           error_set(err, cause.code, "cannot name the call sites in %s: %s", path, cause.message);
}
