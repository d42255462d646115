#include "lib/store/pruning.h"

#include <inttypes.h>

#include "lib/base/compare.h"
#include "lib/base/fields.h"
#include "lib/base/host.h"
#include "lib/base/text.h"

/* For a folder with no record, which may be a job that is starting, and for a job that only the
 * silence of another host's daemon says has ended. */
#define DOUBT_S 86400
#define LISTED_MAX 5000
#define STEP_US 100000

static bool read_amount(const json_t *options, const char *key, double *amount, struct error *err)
{
    const json_t *value = json_object_get(options, key);
    *amount = number_at(options, key);
    return *amount >= 0 || !value || json_is_null(value) ||
           error_set(err, ERROR_INVALID, "\"%s\" must be a number that is not negative", key);
}

static bool are_ids(const json_t *ids, struct error *err)
{
    bool fits = !ids || json_is_array(ids);
    for (size_t i = 0; fits && i < json_array_size(ids); i++)
        fits = shelf_parse_id(json_string_value(json_array_get(ids, i)));
    return fits || error_set(err, ERROR_INVALID, "\"jobs\" must be an array of job ids");
}

static double now_s(void)
{
    return (double)g_get_real_time() / G_USEC_PER_SEC;
}

bool prune_rules_read(struct prune_rules *rules, const json_t *options, struct error *err)
{
    double age_s, bytes;
    *rules =
        (struct prune_rules){.ids = json_object_get(options, "jobs"), .spared_since_s = INFINITY};
    if (!job_choice_read(&rules->choice, options, err) || !are_ids(rules->ids, err) ||
        !read_amount(options, "older_than_s", &age_s, err) ||
        !read_amount(options, "max_bytes", &bytes, err))
        return false;
    const bool takes_all = isnan(age_s) && isnan(bytes);
    if (takes_all && !rules->ids && !flag_at(options, "all"))
        return error_set(err, ERROR_INVALID,
                         "say what is to go: \"jobs\", \"older_than_s\", \"max_bytes\" or \"all\"");
    rules->ended_before_s = takes_all ? INFINITY : isnan(age_s) ? 0 : now_s() - age_s;
    rules->bytes_max = bytes < 0x1p63 ? (uint64_t)bytes : PRUNE_ANY_SIZE;
    return true;
}

static bool is_in_doubt(const struct index_row *row)
{
    return (double)row->end_ms / 1000 > now_s() - DOUBT_S;
}

/* A job that was killed together with its daemon is still recorded as running. */
static void notice_end(struct shelf shelf, struct index_row *row, summariser summarise)
{
    json_auto_t *summary = catalog_summary_now(shelf, row->id, summarise);
    const double end_s = number_at(summary, "start_time") + number_at(summary, "wall_s");
    if (!(end_s >= 0 && end_s < 1e15))
        return;
    row->end_ms = (int64_t)(end_s * 1000);
    if (text_is(summary, "host", host_name()) || !is_in_doubt(row))
        row->state = job_state_named(text_at(summary, "state"));
}

static GHashTable *set_of(const json_t *ids)
{
    GHashTable *set = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const uint64_t id = shelf_parse_id(json_string_value(json_array_get(ids, i)));
        g_hash_table_add(set, g_memdup2(&id, sizeof id));
    }
    return set;
}

static void judge(struct pruning *pruning, const struct prune_rules *rules, struct index_row *row)
{
    const double end_s = (double)row->end_ms / 1000;
    if (!job_choice_takes_row(&rules->choice, pruning->shelf, row))
        return;
    if (row->state == JOB_RUNNING) {
        g_array_append_val(pruning->running, row->id);
    } else if (end_s < rules->spared_since_s &&
               (row->has_record || rules->ids || !is_in_doubt(row)) &&
               (end_s < rules->ended_before_s ||
                pruning->stored_bytes - pruning->bytes > rules->bytes_max)) {
        g_ptr_array_add(pruning->doomed, row);
        pruning->bytes += row->bytes;
    }
}

static int compare_ends(const void *a, const void *b)
{
    const struct index_row *left = *(void *const *)a, *right = *(void *const *)b;
    if (left->end_ms != right->end_ms)
        return left->end_ms < right->end_ms ? -1 : 1;
    return COMPARE(left->id, right->id);
}

struct pruning *pruning_plan(struct shelf shelf, const struct prune_rules *rules,
                             summariser summarise)
{
    struct pruning *pruning = g_new(struct pruning, 1);
    *pruning = (struct pruning){.shelf = shelf,
                                .index = catalog_index_load(shelf),
                                .doomed = g_ptr_array_new(),
                                .running = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    pruning->stored_bytes = catalog_index_bytes(pruning->index);
    g_autoptr(GHashTable) named = set_of(rules->ids);
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < pruning->index->rows->len; i++) {
        struct index_row *row = &g_array_index(pruning->index->rows, struct index_row, i);
        if (row->is_foreign || (rules->ids && !g_hash_table_contains(named, &row->id)))
            continue;
        if (row->state == JOB_RUNNING)
            notice_end(shelf, row, summarise);
        g_ptr_array_add(rows, row);
    }
    g_ptr_array_sort(rows, compare_ends);
    for (guint i = 0; i < rows->len; i++)
        judge(pruning, rules, rows->pdata[i]);
    return pruning;
}

void pruning_destroy(struct pruning *pruning)
{
    if (!pruning)
        return;
    catalog_index_destroy(pruning->index);
    g_ptr_array_unref(pruning->doomed);
    g_array_unref(pruning->running);
    g_free(pruning);
}

static gboolean has_id(const void *row, const void *id)
{
    return ((const struct index_row *)row)->id == *(const uint64_t *)id;
}

bool pruning_dooms(const struct pruning *pruning, uint64_t id)
{
    return g_ptr_array_find_with_equal_func(pruning->doomed, &id, has_id, NULL);
}

bool pruning_keep(struct pruning *pruning, uint64_t id)
{
    guint at;
    if (!g_ptr_array_find_with_equal_func(pruning->doomed, &id, has_id, &at))
        return false;
    const struct index_row *row = g_ptr_array_remove_index(pruning->doomed, at);
    pruning->bytes -= row->bytes;
    return true;
}

void pruning_spare(struct pruning *pruning, uint64_t id)
{
    if (pruning_keep(pruning, id))
        g_array_append_val(pruning->running, id);
}

/* A mark that is new since the plan was made means that a late rank has revived the job. */
static bool remove_job(struct pruning *pruning, const struct index_row *row)
{
    struct error err = {.code = ERROR_LIMIT};
    if ((row->is_marked || !shelf_is_marked(pruning->shelf, row->id)) &&
        shelf_remove(pruning->shelf, row->id, &err))
        return true;
    if (err.code == ERROR_LIMIT)
        g_array_append_val(pruning->running, row->id);
    else if (err.code == ERROR_FAILED && !pruning->failure.message[0])
        pruning->failure = err;
    return false;
}

bool pruning_step(struct pruning *pruning)
{
    GPtrArray *doomed = pruning->doomed;
    if (pruning->tried == 0)
        shelf_sweep(pruning->shelf);
    const int64_t deadline_us = g_get_monotonic_time() + STEP_US;
    while (pruning->tried < doomed->len) {
        struct index_row *row = doomed->pdata[pruning->tried++];
        if (remove_job(pruning, row))
            doomed->pdata[pruning->removed++] = row;
        if (g_get_monotonic_time() > deadline_us)
            return true;
    }
    if (pruning->removed > pruning->index->rows->len / 16)
        catalog_index_compact(pruning->shelf);
    return false;
}

void pruning_end(struct pruning *pruning)
{
    g_ptr_array_set_size(pruning->doomed, (int)pruning->removed);
    pruning->bytes = 0;
    for (guint i = 0; i < pruning->removed; i++)
        pruning->bytes += ((const struct index_row *)pruning->doomed->pdata[i])->bytes;
}

static json_t *id_json(uint64_t id)
{
    return json_sprintf("%" PRIu64, id);
}

static json_t *row_json(const struct index_row *row)
{
    g_autofree char *command = g_strconcat(row->command, row->is_cut ? "..." : "", NULL);
    return json_pack("{so ss? sf sI so}", "id", id_json(row->id), "state",
                     row->has_record ? job_state_name(row->state) : NULL, "end_time",
                     (double)row->end_ms / 1000, "bytes", (json_int_t)row->bytes, "command",
                     text_json(row->has_record ? command : NULL));
}

json_t *pruning_json(const struct pruning *pruning)
{
    const GPtrArray *doomed = pruning->doomed;
    json_t *jobs = json_array(), *running = json_array();
    for (guint i = doomed->len; i-- > 0 && json_array_size(jobs) < LISTED_MAX;)
        json_array_append_new(jobs, row_json(doomed->pdata[i]));
    for (guint i = 0; i < pruning->running->len; i++)
        json_array_append_new(running, id_json(g_array_index(pruning->running, uint64_t, i)));
    const char *failure = pruning->failure.message;
    return json_pack("{so sI sI sI so so}", "jobs", jobs, "count", (json_int_t)doomed->len, "bytes",
                     (json_int_t)pruning->bytes, "kept_bytes",
                     (json_int_t)(pruning->stored_bytes - pruning->bytes), "running", running,
                     "failure", text_json(*failure ? failure : NULL));
}

static int compare_amounts(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return COMPARE(left, right);
}

uint64_t pruning_fair_share(const uint64_t *stored, size_t count, uint64_t total)
{
    if (count == 0)
        return PRUNE_ANY_SIZE;
    g_autofree uint64_t *amounts = g_memdup2(stored, count * sizeof *stored);
    qsort(amounts, count, sizeof *amounts, compare_amounts);
    for (size_t i = 0; i < count; i++) {
        if (amounts[i] > total / (count - i))
            return total / (count - i);
        total -= amounts[i];
    }
    return PRUNE_ANY_SIZE;
}
