#include "lib/model/job_filters.h"

bool job_has_room_for_filter(const struct job *job, size_t size)
{
    for (uint32_t i = 0; i < job->filters->len; i++)
        size += g_bytes_get_size(job_filter_at(job, i)->text);
    return job->filters->len < JOB_FILTERS_MAX && size <= (size_t)JOB_FILTER_MIB_MAX << 20;
}

static struct filter *parse(GBytes *text, const struct filter_options *options,
                            struct filter_error *error)
{
    size_t size;
    const char *bytes = g_bytes_get_data(text, &size);
    return filter_parse(size ? bytes : "", size, options, error);
}

/* The first filter that processes started with and that loads tools, or NULL. */
static struct filter *tool_loader(const struct job *job)
{
    for (uint32_t i = 0; i < job->filters->len; i++) {
        struct filter *filter =
            job_filter_at(job, i)->version == 0 ? job_parse_filter(job, i) : NULL;
        if (filter && filter->tool_count)
            return filter;
        g_clear_pointer(&filter, filter_destroy);
    }
    return NULL;
}

struct filter *job_parse_live_filter(const struct job *job, GBytes *text,
                                     struct filter_error *error)
{
    /* Few filters name a tool, and finding the job's takes another parse. */
    struct filter *filter = parse(text, &(struct filter_options){.is_live = true}, error);
    struct filter *loader = filter ? NULL : tool_loader(job);
    if (!loader)
        return filter;
    const struct filter_options options = {
        .is_live = true,
        .tools = loader->tools,
        .tool_count = loader->tool_count,
    };
    filter = parse(text, &options, error);
    filter_destroy(loader);
    return filter;
}

struct filter *job_parse_filter(const struct job *job, uint32_t index)
{
    struct filter_error error;
    const struct job_filter *filter = job_filter_at(job, index);
    return filter->version ? job_parse_live_filter(job, filter->text, &error)
                           : parse(filter->text, NULL, &error);
}

uint32_t job_find_filter(const struct job *job, uint32_t version)
{
    for (uint32_t i = job->filters->len; i-- > 0;)
        if (job_filter_at(job, i)->version == version)
            return i;
    return NO_INDEX;
}

bool filter_error_explain(const struct filter_error *fault, const char *name, struct error *err)
{
    if (!fault->line)
        return error_set(err, ERROR_INVALID, "%s: %s", name, fault->message);
    return error_set(err, ERROR_INVALID, "%s:%u:%u: %s", name, fault->line, fault->column,
                     fault->message);
}

const char *filter_action_text(enum filter_action action)
{
    static const char *const names[] = {
        [FILTER_SELECT] = "select",      [FILTER_EXCLUDE] = "exclude",
        [FILTER_START] = "global_start", [FILTER_STOP] = "global_stop",
        [FILTER_INCLUDE] = "include",
    };
    return names[action];
}
