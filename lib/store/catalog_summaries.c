/* The list of jobs as it stands now, where the catalog has it as last recorded. */
#include "lib/store/catalog.h"

static const char *text_at(const json_t *summary, const char *key)
{
    const char *text = json_string_value(json_object_get(summary, key));
    return text ? text : "";
}

/* With its daemon gone, nobody has recorded the end of a job that was running. */
static void refresh(const char *state_dir, uid_t uid, json_t *summary,
                    json_t *(*summarise)(const struct job *job))
{
    struct error err;
    struct job *job = catalog_read(state_dir, uid, text_at(summary, "id"), &err);
    if (!job) {
        json_object_set_new(summary, "age_s", json_null());
        json_array_append_new(json_object_get(summary, "warnings"),
                              json_string("its data cannot be read, so it may have ended"));
        return;
    }
    job_notice_deaths(job);
    json_object_update_new(summary, summarise(job));
    job_destroy(job);
}

/* Puts the summary in the place of its id. */
static void place(json_t *summaries, json_t *summary)
{
    size_t index = 0;
    int order = 1;
    while (index < json_array_size(summaries) &&
           (order = catalog_compare_ids(text_at(json_array_get(summaries, index), "id"),
                                        text_at(summary, "id"))) > 0)
        index++;
    if (order == 0)
        json_array_set_new(summaries, index, summary);
    else
        json_array_insert_new(summaries, index, summary);
}

static bool is_among(const GPtrArray *jobs, const char *id)
{
    for (guint i = 0; jobs && i < jobs->len; i++)
        if (strcmp(((const struct job *)jobs->pdata[i])->id, id) == 0)
            return true;
    return false;
}

json_t *catalog_summaries(const char *state_dir, uid_t uid, const GPtrArray *live,
                          json_t *(*summarise)(const struct job *job))
{
    json_t *summaries = catalog_list(state_dir, uid);
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        json_t *summary = json_array_get(summaries, i);
        if (strcmp(text_at(summary, "state"), job_state_name(JOB_RUNNING)) == 0 &&
            !is_among(live, text_at(summary, "id")))
            refresh(state_dir, uid, summary, summarise);
    }
    for (guint i = 0; live && i < live->len; i++)
        place(summaries, summarise(live->pdata[i]));
    return summaries;
}
