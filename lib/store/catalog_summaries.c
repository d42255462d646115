/* The list of jobs as it stands now, where the catalog has it as last recorded. */
#include "lib/store/catalog.h"

#include "lib/base/fields.h"

struct gathering {
    struct shelf shelf;
    const struct job_choice *choice;
    summariser summarise;
    GHashTable *live_ids; /* of gint64 */
    GPtrArray *chosen;    /* JOB */
    uint64_t omitted;
};

/* With its daemon gone, nobody has recorded the end of a job that was running. */
json_t *catalog_summary_now(struct shelf shelf, uint64_t id, summariser summarise)
{
    struct error err;
    json_t *summary = catalog_summary(shelf, id);
    if (!text_is(summary, "state", job_state_name(JOB_RUNNING)))
        return summary;
    struct job *job = catalog_read(shelf.state_dir, shelf.uid, text_at(summary, "id"), &err);
    if (!job) {
        json_object_set_new(summary, "age_s", json_null());
        json_array_append_new(json_object_get(summary, "warnings"),
                              json_string("its data cannot be read, so it may have ended"));
        return summary;
    }
    job_notice_deaths(job);
    json_object_update_new(summary, summarise(job));
    job_destroy(job);
    return summary;
}

static void offer(struct gathering *gathering, json_t *summary)
{
    if (summary && job_choice_takes(gathering->choice, summary))
        g_ptr_array_add(gathering->chosen, summary);
    else
        json_decref(summary);
}

static void offer_stored(struct gathering *gathering, uint64_t id)
{
    if (!g_hash_table_contains(gathering->live_ids, &id))
        offer(gathering, catalog_summary_now(gathering->shelf, id, gathering->summarise));
}

static void offer_marked(struct gathering *gathering)
{
    g_autoptr(GArray) marks = shelf_marks(gathering->shelf);
    for (guint i = 0; i < marks->len; i++)
        offer_stored(gathering, g_array_index(marks, uint64_t, i));
}

/* Past the limit, ended jobs are only counted. */
static void offer_all(struct gathering *gathering)
{
    const struct job_choice *choice = gathering->choice;
    struct catalog_index *index = catalog_index_load(gathering->shelf);
    for (guint i = 0; i < index->rows->len; i++) {
        const struct index_row *row = index_row_at(index, i);
        if (!row->has_record ||
            (!row->is_marked && !job_choice_takes_row(choice, gathering->shelf, row)))
            continue;
        if (row->is_marked || !choice->limit || gathering->chosen->len < choice->limit)
            offer_stored(gathering, row->id);
        else
            gathering->omitted += !g_hash_table_contains(gathering->live_ids, &row->id);
    }
    catalog_index_destroy(index);
}

static int compare_newest_first(const void *a, const void *b)
{
    return catalog_compare_ids(text_or(*(json_t *const *)b, "id", ""),
                               text_or(*(json_t *const *)a, "id", ""));
}

static json_t *finish(struct gathering *gathering, uint64_t *omitted)
{
    const uint32_t limit = gathering->choice->limit;
    json_t *summaries = json_array();
    g_ptr_array_sort(gathering->chosen, compare_newest_first);
    for (guint i = 0; i < gathering->chosen->len; i++) {
        json_auto_t *summary = gathering->chosen->pdata[i];
        if (!limit || i < limit)
            json_array_append(summaries, summary);
        else
            gathering->omitted++;
    }
    *omitted = gathering->omitted;
    return summaries;
}

json_t *catalog_summaries(struct shelf shelf, const struct job_choice *choice,
                          const GPtrArray *live, summariser summarise, uint64_t *omitted)
{
    g_autoptr(GHashTable) live_ids =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    struct gathering gathering = {shelf, choice, summarise, live_ids, chosen, 0};
    for (guint i = 0; live && i < live->len; i++) {
        const uint64_t id = shelf_parse_id(((const struct job *)live->pdata[i])->id);
        g_hash_table_add(live_ids, g_memdup2(&id, sizeof id));
    }
    if (choice->states == CHOICE_RUNNING)
        offer_marked(&gathering);
    else
        offer_all(&gathering);
    for (guint i = 0; live && i < live->len; i++)
        offer(&gathering, summarise(live->pdata[i]));
    return finish(&gathering, omitted);
}
