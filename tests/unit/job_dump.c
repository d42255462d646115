/* Written apart from the store's tables, so that a field which they forget shows as a difference.
 */
#include "lib/model/history.h"
#include "lib/model/hosts.h"
#include "tests/unit/random_job.h"

#define TEXT(value) g_string_append_printf(out, #value " [%s]\n", text_or_null(value))
#define INTEGER(value) g_string_append_printf(out, #value " %lld\n", (long long)(value))
#define REAL(value) g_string_append_printf(out, #value " %a\n", value)

static const char *text_or_null(const char *text)
{
    return text ? text : "(a null pointer)";
}

static void dump_definitions(GString *out, const struct definition_lists *lists)
{
    for (guint id = 0; id < lists->regions->len; id++) {
        const struct region *region = lists->regions->pdata[id];
        INTEGER(region->kind), TEXT(region->name);
    }
    for (guint id = 0; id < lists->metrics->len; id++) {
        const struct metric *metric = lists->metrics->pdata[id];
        TEXT(metric->name);
    }
    for (guint id = 0; id < lists->sites->len; id++) {
        const struct site *site = lists->sites->pdata[id];
        TEXT(site->module), TEXT(site->build_id), INTEGER(site->offset);
        TEXT(site->function), TEXT(site->signature), TEXT(site->file), INTEGER(site->line);
    }
    for (guint id = 0; id < lists->listings->len; id++) {
        const struct listing *listing = lists->listings->pdata[id];
        INTEGER(listing->region->id), TEXT(listing->file), TEXT(listing->text);
        INTEGER(listing->first_line), INTEGER(listing->line_count);
    }
    for (guint id = 1; id < lists->paths->len; id++) {
        const struct path *path = lists->paths->pdata[id];
        INTEGER(path->parent->id), INTEGER(path->region->id);
        INTEGER(path->site ? path->site->id : NO_INDEX);
    }
}

static void dump_wait(GString *out, const struct wait *wait)
{
    INTEGER(wait->operation), INTEGER(wait->peer), INTEGER(wait->tag), INTEGER(wait->comm_id);
    INTEGER(wait->count), INTEGER(wait->collective), TEXT(wait->comm_name),
        TEXT(wait->comm_members), TEXT(wait->posted_by);
}

static void dump_thread(GString *out, const struct thread *thread)
{
    INTEGER(thread->tid), TEXT(thread->name), INTEGER(thread->wait_total);
    for (guint i = 0; i < thread->nodes->len; i++) {
        const struct node *node = thread_node(thread, i);
        INTEGER(node->path->id), INTEGER(node->parent), INTEGER(node->first_value);
        INTEGER(node->calls), INTEGER(node->timed_calls), INTEGER(node->closed_ticks);
        INTEGER(node->open_ticks), INTEGER(node->min_ticks), INTEGER(node->max_ticks);
    }
    for (guint i = 0; i < thread->values->len; i++) {
        const struct value *value = &g_array_index(thread->values, struct value, i);
        INTEGER(value->metric->id), REAL(value->amount), INTEGER(value->next);
        INTEGER(value->is_counter), INTEGER(value->is_estimated), INTEGER(value->read_ticks);
    }
    for (guint i = 0; i < thread->pairs->len; i++) {
        const struct pair *pair = &g_array_index(thread->pairs, struct pair, i);
        INTEGER(pair->peer), INTEGER(pair->messages), INTEGER(pair->bytes);
    }
    for (guint i = 0; i < thread->spots->len; i++) {
        const struct spot *spot = thread_spot(thread, i);
        INTEGER(spot->node), INTEGER(spot->caller), INTEGER(spot->site->id);
        INTEGER(spot->samples), INTEGER(spot->cpu_ns);
    }
    for (guint i = 0; i < thread->stack->len; i++)
        INTEGER(g_array_index(thread->stack, uint32_t, i));
    for (guint i = 0; i < thread->waits->len; i++)
        dump_wait(out, &g_array_index(thread->waits, struct wait, i));
    INTEGER(thread->last_wait.node), INTEGER(thread->last_wait.total);
    dump_wait(out, &thread->last_wait.first);
}

static void dump_metadata(GString *out, const GArray *metadata)
{
    for (guint i = 0; i < metadata->len; i++) {
        const struct metadatum *metadatum = &g_array_index(metadata, struct metadatum, i);
        TEXT(metadatum->key), TEXT(metadatum->value);
    }
}

static void dump_process(GString *out, const struct process *process)
{
    INTEGER(process->id), INTEGER(process->parent_id), INTEGER(process->is_runner);
    TEXT(process->host), INTEGER(process->pid), INTEGER(process->birth), TEXT(process->command);
    TEXT(process->cpu), TEXT(process->binding), TEXT(process->scheduler_ids);
    TEXT(process->modules ? process->modules->text : NULL);
    TEXT(process->environment ? process->environment->text : NULL);
    TEXT(process->step), INTEGER(process->rank), INTEGER(process->size), INTEGER(process->uses_mpi);
    INTEGER(process->is_thread_multiple), INTEGER(process->has_bystanders),
        INTEGER(process->is_parked), INTEGER(process->halt);
    TEXT(process->clock), REAL(process->seconds_per_tick), INTEGER(process->start_ns);
    INTEGER(process->latest_ns), INTEGER(process->slice_ns), INTEGER(process->ending);
    INTEGER(process->status), INTEGER(process->sequence), INTEGER(process->dropped_events);
    dump_metadata(out, process->metadata);
    for (guint i = 0; i < process->threads->len; i++)
        dump_thread(out, process->threads->pdata[i]);
    for (guint i = 0; i < process->counters->len; i++) {
        const struct counter *counter = &g_array_index(process->counters, struct counter, i);
        INTEGER(counter->metric->id), INTEGER(counter->kind), REAL(counter->value);
        INTEGER(counter->samples), REAL(counter->sum), REAL(counter->min), REAL(counter->max);
        INTEGER(counter->counted_ns), INTEGER(counter->scope), INTEGER(counter->is_on);
        INTEGER(counter->is_estimated), INTEGER(counter->is_partial), TEXT(counter->trouble);
    }
    for (guint i = 0; i < process->warnings->len; i++) {
        const struct warning *warning = &g_array_index(process->warnings, struct warning, i);
        TEXT(warning->key), TEXT(warning->text), INTEGER(warning->count);
    }
    for (guint i = 0; i < process->lines->len; i++) {
        const struct line_total *total = &g_array_index(process->lines, struct line_total, i);
        INTEGER(total->listing), INTEGER(total->line), INTEGER(total->hits);
        INTEGER(total->ticks), INTEGER(total->mpi_ticks);
    }
    for (guint i = 0; i < process->slices->len; i++) {
        const struct slice *slice = &g_array_index(process->slices, struct slice, i);
        INTEGER(slice->start_ns), INTEGER(slice->end_ns);
        INTEGER(g_bytes_get_size(slice->changes)), INTEGER(g_bytes_hash(slice->changes));
    }
}

char *job_dump(const struct job *job)
{
    GString *out = g_string_new(NULL);
    TEXT(job->id), TEXT(job->token), INTEGER(job->uid), TEXT(job->host), TEXT(job->command);
    TEXT(job->directory), INTEGER(job->state), INTEGER(job->start_ns);
    dump_metadata(out, job->settings);
    for (guint i = 0; i < job->warnings->len; i++)
        TEXT(job->warnings->pdata[i]);
    for (guint i = 0; i < job->hosts->len; i++) {
        const struct host *host = job_host_at(job, i);
        TEXT(host->name), TEXT(host->via), INTEGER(host->lost_ns), INTEGER(host->clock.measured_ns);
        INTEGER(host->clock.offset_ns), INTEGER(host->clock.error_ns), REAL(host->clock.drift);
        INTEGER(host->clock.has_drift);
    }
    dump_definitions(out, &job->lists);
    for (guint i = 0; i < job->processes->len; i++)
        dump_process(out, job->processes->pdata[i]);
    return g_string_free(out, FALSE);
}
