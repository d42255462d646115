/* A stranger's database. Mutating the file would try only SQLite, so an input is a list of edits to
 * the cells of a random job, packed ones and the journal among them. Its first byte picks the job.
 */
#include "lib/store/store.h"
#include "lib/store/database.h"
#include "lib/store/schema.h"
#include "lib/store/tables.h"
#include "lib/store/writer.h"
#include "tests/fuzz/aftermath.h"
#include "tests/fuzz/daemon/targets.h"
#include "tests/unit/random_job.h"

#define JOBS 8
#define GROWTH 150

struct edit {
    uint8_t table, row, column, way;
    uint8_t value[8];
};

/* The edit's value is ?1 as an integer, ?2 as a real, ?3 as bytes and ?4 as an offset. @ stands for
 * the column. */
static const char *const ways[] = {
    "?1",
    "?2",
    "?1 % 8",
    "@ + ?1 % 4",
    "9223372036854775807 >> (?1 & 63)",
    "NULL",
    "CAST(?3 AS TEXT)",
    "CAST(substr(@, 1, ?4 % length(@)) || substr(?3, 8) || substr(@, ?4 % length(@) + 2) AS BLOB)",
    "CAST(substr(@, 1, ?4 % length(@)) || ?3 || substr(@, ?4 % length(@) + 1) AS BLOB)",
};

static sqlite3 *make_database(unsigned seed)
{
    struct error err;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct job *job = random_job_create(random);
    sqlite3 *db = database_open_memory(&err);
    fuzz_require(db && schema_migrate(db, &err), "making a database", &err);
    struct writer *writer = writer_create(db);
    for (int turn = 0; turn < 2; turn++) {
        const enum store_depth depth = turn && seed == 1 ? STORE_JOURNAL : STORE_CHECKPOINT;
        random_job_grow(job, random, GROWTH);
        fuzz_require(writer_write(writer, job, 1, depth, &err), "filling a database", &err);
    }
    writer_destroy(writer);
    job_destroy(job);
    return db;
}

static char *statement_for(const struct edit *edit)
{
    const size_t id = edit->table % (TABLE_COUNT + 1);
    const char *table = id < TABLE_COUNT ? tables[id].name : "journal";
    g_autofree char *list = id < TABLE_COUNT ? table_column_list(&tables[id]) : g_strdup("changes");
    g_auto(GStrv) columns = g_strsplit(list, ",", 0);
    const char *column = columns[edit->column % g_strv_length(columns)];
    g_autoptr(GString) value = g_string_new(ways[edit->way % G_N_ELEMENTS(ways)]);
    g_string_replace(value, "@", column, 0);
    return g_strdup_printf("UPDATE %s SET %s = %s WHERE (%s) IS (SELECT %s FROM %s LIMIT 1 OFFSET "
                           "%u %% max(1, (SELECT count(*) FROM %s)))",
                           table, column, value->str, list, list, table, edit->row, table);
}

/* One that breaks a constraint does nothing. */
static void apply(sqlite3 *db, const struct edit *edit)
{
    int64_t integer;
    double real;
    memcpy(&integer, edit->value, sizeof integer);
    memcpy(&real, edit->value, sizeof real);
    g_autofree char *sql = statement_for(edit);
    g_autoptr(sqlite3_stmt) update = NULL;
    fuzz_require(sqlite3_prepare_v2(db, sql, -1, &update, NULL) == SQLITE_OK, sql, NULL);
    sqlite3_bind_int64(update, 1, integer);
    sqlite3_bind_double(update, 2, real);
    sqlite3_bind_blob(update, 3, edit->value, sizeof edit->value, SQLITE_STATIC);
    sqlite3_bind_int(update, 4, edit->value[0] | edit->value[1] << 8);
    sqlite3_step(update);
}

bool fuzz_store(struct input input)
{
    static sqlite3 *databases[JOBS];
    struct error err;
    const unsigned seed = input.size ? (uint8_t)input.bytes[0] % JOBS : 0;
    sqlite3 *db = databases[seed] ? databases[seed] : (databases[seed] = make_database(seed));
    database_exec(db, "BEGIN", NULL);
    for (size_t at = 1; at + sizeof(struct edit) <= input.size; at += sizeof(struct edit))
        apply(db, (const struct edit *)(input.bytes + at));
    struct job *job = store_read_database(db, &err);
    database_exec(db, "ROLLBACK", NULL);
    if (!job)
        return false;
    aftermath(job, input.size);
    job_destroy(job);
    return true;
}
