#include "lib/diagnosis/places.h"

#include "lib/analysis/core/lost_hosts.h"
#include "lib/analysis/core/rank_list.h"
#include "lib/base/text.h"
#include "lib/diagnosis/call_text.h"
#include "lib/diagnosis/calls.h"
#include "lib/diagnosis/finding.h"

/* Of ranks on one call path. With more, the arguments are given in less detail. */
#define ROWS_PER_PATH_MAX 4

struct row {
    GArray *subjects; /* uint32_t */
    enum detail detail;
    double fault_share;
};

static const struct subject *subject_in(const struct diagnosis *diagnosis, const GArray *subjects,
                                        guint index)
{
    return survey_at(&diagnosis->survey, g_array_index(subjects, uint32_t, index));
}

/* The call that it is in, that it polls with or, outside MPI, that it last waited in. */
static struct sighted_call call_of(const struct diagnosis *diagnosis, const struct subject *subject)
{
    const struct thread *thread = subject->thread;
    struct sighted_call call = {.process = subject->process};
    if (!thread)
        return call;
    const struct last_wait *last = &thread->last_wait;
    const struct node *open =
        thread->waits->len ? thread_top(thread) : thread_blocking_call(thread);
    if (open) {
        call = (struct sighted_call){
            subject->process,   open, (void *)thread->waits->data, thread->waits->len,
            thread->wait_total, false};
    } else if (last->node && last->node < thread->nodes->len) {
        call = (struct sighted_call){
            subject->process, thread_node(thread, last->node), &last->first, 1, last->total, false};
    }
    const struct meeting *meeting = meetings_find(&diagnosis->waits.meetings, call.waits);
    call.shows_count = meeting && meeting->mismatch == MISMATCH_COUNT;
    return call;
}

static bool is_in(const struct subject *subject, const struct sighted_call *call)
{
    return call->node && (subject->doing == DOING_POLLING || subject->thread->waits->len ||
                          thread_blocking_call(subject->thread));
}

static const char *state_of(const struct subject *subject, const struct sighted_call *call)
{
    if (subject->doing == DOING_POLLING)
        return "polling";
    if (is_in(subject, call))
        return "in MPI";
    if (subject->doing == DOING_HIDDEN)
        return "hidden by a filter";
    if (subject->doing == DOING_ENDED && !subject->thread)
        return "ended";
    if (subject->doing == DOING_BUSY || subject->doing == DOING_WORKING)
        return "computing";
    return subject->doing == DOING_ASLEEP ? "asleep" : "outside MPI";
}

static bool is_binding(const struct path *path)
{
    return g_str_has_prefix(path->region->name, "mpi4py.");
}

/* Under mpi4py, the line of the script says more than an address in the binding. */
static const struct site *site_of(const struct path *call)
{
    for (const struct path *path = call->parent; path && is_binding(path); path = path->parent)
        if (path->site)
            return path->site;
    return call->site;
}

/* The innermost open region that is neither MPI's nor mpi4py's, or NULL. */
static const struct path *region_of(const struct subject *subject)
{
    const struct node *top = subject->thread ? thread_top(subject->thread) : NULL;
    const struct path *path = top ? top->path : NULL;
    while (path && (call_is_mpi(path->region) || is_binding(path)))
        path = path->parent;
    return path && path->parent ? path : NULL;
}

static struct word condition_of(const struct diagnosis *diagnosis, const struct process *process)
{
    if (process->halt)
        return format_word("stopped by a %s", halt_name(process->halt));
    if (process_is_lost(diagnosis->scope->job, process))
        return format_word("host lost");
    return scope_is_silent(diagnosis->scope, process) ? format_word("silent") : phrase_end(process);
}

static char *key_of(const struct diagnosis *diagnosis, const struct subject *subject,
                    enum detail detail)
{
    const struct sighted_call call = call_of(diagnosis, subject);
    const struct path *region = region_of(subject);
    g_autofree char *text = call.node ? call_text(&call, detail) : g_strdup("");
    return g_strdup_printf("%u %u %u %s %s %s", subject->member->step, region ? region->id : 0,
                           call.node ? call.node->path->id : 0, state_of(subject, &call),
                           condition_of(diagnosis, subject->process).text, text);
}

/* Arrays of subjects, in order of first appearance. */
static GPtrArray *split(const struct diagnosis *diagnosis, const GArray *subjects,
                        enum detail detail)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < subjects->len; i++) {
        char *key = key_of(diagnosis, subject_in(diagnosis, subjects, i), detail);
        GArray *group = g_hash_table_lookup(by_key, key);
        if (!group)
            g_ptr_array_add(groups, group = g_array_new(FALSE, FALSE, sizeof(uint32_t)));
        g_hash_table_insert(by_key, key, group);
        g_array_append_val(group, g_array_index(subjects, uint32_t, i));
    }
    return groups;
}

static void add_rows(const struct diagnosis *diagnosis, const GArray *alike,
                     const bool *is_at_fault, GArray *rows)
{
    enum detail detail = DETAIL_ALL;
    GPtrArray *groups;
    while ((groups = split(diagnosis, alike, detail))->len > ROWS_PER_PATH_MAX) {
        g_ptr_array_unref(groups);
        detail++;
    }
    for (guint g = 0; g < groups->len; g++) {
        GArray *group = g_array_ref(groups->pdata[g]);
        guint at_fault = 0;
        for (guint i = 0; is_at_fault && i < group->len; i++)
            at_fault += is_at_fault[g_array_index(group, uint32_t, i)];
        const struct row row = {group, group->len > 1 ? detail : DETAIL_ALL,
                                (double)at_fault / group->len};
        g_array_append_val(rows, row);
    }
    g_ptr_array_unref(groups);
}

static void append_absent(GString *note, const struct survey *survey, const char *label,
                          const GArray *subjects)
{
    g_autoptr(GArray) ranks = listed_ranks(survey, subjects);
    if (subjects->len)
        g_string_append_printf(note, "%s%s: %s", note->len ? "; " : "", label,
                               who_ranks(ranks).text);
}

static void put_note(const struct diagnosis *diagnosis, json_t *place, const struct row *row,
                     const struct sighted_call *call)
{
    const struct survey *survey = &diagnosis->survey;
    const struct subject *first = subject_in(diagnosis, row->subjects, 0);
    const struct meeting *meeting = meetings_find(&diagnosis->waits.meetings, call->waits);
    g_autoptr(GString) note = g_string_new(condition_of(diagnosis, first->process).text);
    put(place, "missing", NULL);
    if (row->detail == DETAIL_NONE) {
        g_autofree char *text = call_text(call, DETAIL_ALL);
        g_string_append_printf(note, "%srank %d: %s", note->len ? "; " : "", first->member->rank,
                               text);
    } else if (meeting && first->doing == DOING_BLOCKED) {
        json_auto_t *missing = json_object();
        g_autoptr(GArray) ranks = listed_ranks(survey, meeting->missing);
        rank_set_put(ranks, missing);
        json_object_set(place, "missing", json_object_get(missing, "ranks"));
        const bool is_sure = meeting->synchronises || !meeting->may_be_over ||
                             call_finalises(call->node->path->region);
        append_absent(note, survey, is_sure ? "missing" : "missing or past it", meeting->missing);
        append_absent(note, survey, "past it", meeting->past);
    }
    put(place, "note", note->len ? text_json(note->str) : NULL);
}

static void put_region(json_t *place, const struct job *job, const struct path *path)
{
    const struct origin *origin = NULL;
    guint origins = 0;
    for (guint i = 0; path && i < job->lists.origins->len; i++) {
        const struct origin *other = job->lists.origins->pdata[i];
        origins += other->region == path->region;
        origin = other->region == path->region ? other : origin;
    }
    put(place, "region", path ? text_json(path->region->name) : NULL);
    put_text(place, "region_file", origins == 1 ? origin->file : NULL);
    put(place, "region_line", origins == 1 && origin->line ? json_integer(origin->line) : NULL);
}

static void put_row(const struct diagnosis *diagnosis, json_t *place, const struct row *row)
{
    const struct subject *first = subject_in(diagnosis, row->subjects, 0);
    const struct sighted_call call = call_of(diagnosis, first);
    g_autofree char *text = call.node ? call_text(&call, row->detail) : NULL;
    g_autoptr(GArray) ranks = listed_ranks(&diagnosis->survey, row->subjects);
    rank_set_put(ranks, place);
    put_count(place, "step", first->member->step);
    put_text(place, "state", state_of(first, &call));
    put(place, "call", text_json(text));
    put_site(place, call.node ? site_of(call.node->path) : NULL);
    put_region(place, diagnosis->scope->job, region_of(first));
    put_note(diagnosis, place, row, &call);
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    const int by_fault = COMPARE(right->fault_share, left->fault_share);
    return by_fault ? by_fault : COMPARE(left->subjects->len, right->subjects->len);
}

void places_put(struct diagnosis *diagnosis, json_t *finding, const bool *is_at_fault)
{
    if (diagnosis->has_places)
        return;
    diagnosis->has_places = true;
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < survey_count(&diagnosis->survey); i++)
        if (!survey_at(&diagnosis->survey, i)->process->parent_id ||
            (is_at_fault && is_at_fault[i]))
            g_array_append_val(shown, i);
    g_autoptr(GPtrArray) paths = split(diagnosis, shown, DETAIL_NONE);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    for (guint i = 0; i < paths->len; i++)
        add_rows(diagnosis, paths->pdata[i], is_at_fault, rows);
    g_array_sort(rows, compare_rows);
    for (guint i = 0; i < rows->len; i++) {
        const struct row *row = &g_array_index(rows, struct row, i);
        put_row(diagnosis, add_object(json_object_get(finding, "places")), row);
        g_array_unref(row->subjects);
    }
}
