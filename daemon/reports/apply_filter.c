/* The records in which a process tells what its filter does. */
#include "daemon/reports/applier.h"

#include "lib/model/job_filters.h"

static int64_t instant_ns(const struct applier *applier, uint64_t elapsed_ns)
{
    return applier->process->start_ns + (int64_t)elapsed_ns;
}

static struct filter_term *begin_term(struct applier *applier, uint32_t version)
{
    struct process *process = applier->process;
    g_array_set_size(process->filter_terms, MIN(process->filter_terms->len + 1, JOB_FILTERS_MAX));
    g_array_set_size(process->hits, 0);
    process->hits_revision = process->revision;
    struct filter_term *term = process_filter_term(process);
    term->version = version;
    term->filter = version ? job_find_filter(applier->job, version) : process->first_filter;
    return term;
}

void apply_filter(struct applier *applier, const struct record *record)
{
    struct process *process = applier->process;
    struct filter_term *term = process_filter_term(process);
    if (!term || term->version != record->filter.version)
        term = begin_term(applier, record->filter.version);
    uint64_t on_ns = record->filter.first_on_ns, off_ns = record->filter.last_off_ns;
    term->applied_ns = instant_ns(applier, record->filter.applied_ns);
    term->is_off = record->filter.is_off;
    term->first_on_ns = on_ns ? instant_ns(applier, on_ns) : 0;
    term->last_off_ns = off_ns ? instant_ns(applier, off_ns) : 0;
    term->total_off_ns = (int64_t)record->filter.total_off_ns;
    process->refused_version = record->filter.refused_version;
    process->refusal =
        process->refused_version ? applier_text(applier, record->filter.refusal) : NULL;
}

/* Ranks nearly always start with one text, which is then kept once. */
static uint32_t find_or_add_first(const struct applier *applier, const struct record *record)
{
    struct job *job = applier->job;
    g_autoptr(GBytes) text = g_bytes_new(record->note.text.text, record->note.text.length);
    for (uint32_t i = 0; i < job->filters->len; i++)
        if (job_filter_at(job, i)->version == 0 && g_bytes_equal(job_filter_at(job, i)->text, text))
            return i;
    if (!job_has_room_for_filter(job, record->note.text.length))
        return NO_INDEX;
    return job_add_filter(job, (struct job_filter){.name = applier_text(applier, record->note.key),
                                                   .text = g_steal_pointer(&text)});
}

void apply_first_filter(struct applier *applier, const struct record *record)
{
    struct process *process = applier->process;
    if (process->first_filter != NO_INDEX || record->note.text.length == 0)
        return;
    process->first_filter = find_or_add_first(applier, record);
    struct filter_term *term = process_filter_term(process);
    if (term && term->version == 0)
        term->filter = process->first_filter;
}

void apply_hits(struct applier *applier, const struct record *record)
{
    process_hits(applier->process, record->hits.rule)->calls = record->hits.calls;
    applier->process->hits_revision = applier->process->revision;
}

void apply_filtered(struct applier *applier, const struct record *record)
{
    struct filtered_name *name = process_filtered(applier->process, record->filtered.index);
    applier_note(applier,
                 (struct change){.type = CHANGE_FILTERED,
                                 .index = name->index,
                                 .count = (int64_t)(record->filtered.calls - name->calls)});
    if (!name->region)
        name->region = applier_region(applier, record->filtered.region);
    name->since_ns = instant_ns(applier, record->filtered.since_ns);
    name->calls = record->filtered.calls;
    name->revision = applier->process->revision;
}
