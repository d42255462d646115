#include "lib/store/index_line.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "lib/base/fields.h"
#include "lib/store/catalog.h"

#define COMMAND_BYTES_MAX 400
#define CHECK_DIGITS 8
#define CLOCK_SLACK_MS 600000

enum field {
    ID,
    STATE,
    IS_CUT,
    TOKEN_HASH,
    START_MS,
    END_MS,
    WRITTEN_NS,
    BYTES,
    FIELD_COUNT
};

static int64_t modified_ns(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return g_get_real_time() * 1000;
    return status.st_mtim.tv_sec * INT64_C(1000000000) + status.st_mtim.tv_nsec;
}

static int64_t ms_or(double seconds, int64_t otherwise)
{
    return seconds >= 0 && seconds < 1e15 ? (int64_t)(seconds * 1000) : otherwise;
}

static void take_command(struct index_row *row, const char *command, GStringChunk *texts)
{
    const char *end = command + MIN(strcspn(command, "\n"), COMMAND_BYTES_MAX);
    while (end > command && (*end & 0xc0) == 0x80)
        end--;
    row->is_cut = *end != '\0';
    row->command = g_string_chunk_insert_len(texts, command, end - command);
}

struct index_row index_row_read(struct shelf shelf, uint64_t id, GStringChunk *texts)
{
    g_autofree char *dir = shelf_job_dir(shelf, id);
    g_autofree char *record = g_build_filename(dir, SHELF_RECORD, NULL);
    struct index_row row = {
        .id = id, .written_ns = modified_ns(record), .scheduler_ids = "", .command = ""};
    json_auto_t *summary = catalog_summary(shelf, id);
    row.has_record = summary != NULL;
    row.is_foreign = !summary && !shelf_may_be_job(shelf, id);
    row.bytes = row.is_foreign ? 0 : shelf_job_bytes(shelf, id);
    if (!summary) {
        row.state = JOB_KILLED;
        row.start_ms = row.end_ms = modified_ns(dir) / 1000000;
        return row;
    }
    const double start_s = number_at(summary, "start_time");
    row.state = job_state_named(text_at(summary, "state"));
    row.token_hash = g_str_hash(text_or(summary, "token", ""));
    row.start_ms = ms_or(start_s, row.written_ns / 1000000);
    row.end_ms = ms_or(start_s + number_at(summary, "wall_s"), row.written_ns / 1000000);
    /* The times are the job's own word, and one that ends in the future would never be pruned. */
    row.end_ms = MIN(row.end_ms, row.written_ns / 1000000 + CLOCK_SLACK_MS);
    const char *ids = text_or(summary, "scheduler_ids", "");
    row.scheduler_ids = g_string_chunk_insert_len(texts, ids, (gssize)strcspn(ids, "\t\n"));
    take_command(&row, text_or(summary, "command", ""), texts);
    return row;
}

void index_line_append(GString *text, const struct index_row *row)
{
    g_autofree char *line = g_strdup_printf(
        " %" PRIu64 " %d %d %" PRIu32 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRIu64 " %s\t%s",
        row->id, row->state, row->is_cut, row->token_hash, row->start_ms, row->end_ms,
        row->written_ns, row->bytes, row->scheduler_ids, row->command);
    g_string_append_printf(text, "%0*x%s\n", CHECK_DIGITS, g_str_hash(line), line);
}

bool index_line_parse(char *line, struct index_row *row)
{
    char *at;
    int64_t fields[FIELD_COUNT];
    const uint64_t check = strtoull(line, &at, 16);
    if (at != line + CHECK_DIGITS || check != g_str_hash(at))
        return false;
    for (int field = 0; field < FIELD_COUNT; field++)
        fields[field] = strtoll(at, &at, 10);
    char *tab = strchr(at, '\t');
    if (*at != ' ' || !tab || fields[STATE] <= JOB_RUNNING || fields[STATE] > JOB_IMPORTED)
        return false;
    *tab = '\0';
    *row = (struct index_row){
        .id = (uint64_t)fields[ID],
        .state = (enum job_state)fields[STATE],
        .has_record = true,
        .is_cut = fields[IS_CUT],
        .token_hash = (uint32_t)fields[TOKEN_HASH],
        .start_ms = fields[START_MS],
        .end_ms = fields[END_MS],
        .written_ns = fields[WRITTEN_NS],
        .bytes = (uint64_t)fields[BYTES],
        .scheduler_ids = at + 1,
        .command = tab + 1,
    };
    return true;
}
