#include "lib/diagnosis/meetings.h"

#include "lib/analysis/core/result.h"
#include "lib/base/compare.h"
#include "lib/diagnosis/calls.h"
#include "lib/model/rank_set.h"

static GArray *subjects_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(uint32_t));
}

GArray *members_of(const struct survey *survey, uint32_t step, const char *members,
                   bool *has_unseen)
{
    GArray *subjects = subjects_create();
    g_autoptr(GArray) set = members ? rank_set_parse(members) : NULL;
    const int64_t size = set ? rank_set_size(set) : 0;
    /* Whichever is shorter is gone through: the communicator or the survey. */
    for (uint32_t i = 0; size > survey_count(survey) && i < survey_count(survey); i++) {
        const int32_t rank = survey_at(survey, i)->member->rank;
        if (survey_find(survey, step, rank) == i && rank_set_has(set, rank))
            g_array_append_val(subjects, i);
    }
    for (guint i = 0; set && size <= survey_count(survey) && i < set->len; i++) {
        const struct rank_range *range = &g_array_index(set, struct rank_range, i);
        for (int64_t rank = range->first; rank <= range->last; rank += range->stride) {
            const uint32_t subject = survey_find(survey, step, (int32_t)rank);
            if (subject != NO_INDEX)
                g_array_append_val(subjects, subject);
        }
    }
    *has_unseen = !set || subjects->len < size;
    g_array_sort(subjects, compare_uint32);
    return subjects;
}

enum mismatch attendees_differ(const struct attendee *a, const struct attendee *b)
{
    const bool are_named = !call_completes_requests(&a->call) && !call_completes_requests(&b->call);
    if (are_named && !calls_are_alike(&a->call, &b->call))
        return MISMATCH_CALL;
    if (a->wait->peer >= 0 && b->wait->peer >= 0 && a->wait->peer != b->wait->peer)
        return MISMATCH_ROOT;
    const bool are_counted = are_named && a->wait->count && b->wait->count;
    return are_counted && a->wait->count != b->wait->count ? MISMATCH_COUNT : MISMATCH_NONE;
}

static void meeting_destroy(void *data)
{
    struct meeting *meeting = data;
    g_array_unref(meeting->attendees);
    g_array_unref(meeting->missing);
    g_array_unref(meeting->past);
    g_free(meeting);
}

static struct meeting *meeting_create(uint32_t step, const struct wait *wait)
{
    struct meeting *meeting = g_new(struct meeting, 1);
    *meeting = (struct meeting){
        .step = step,
        .wait = wait,
        .attendees = g_array_new(FALSE, FALSE, sizeof(struct attendee)),
        .missing = subjects_create(),
        .past = subjects_create(),
    };
    return meeting;
}

static void attend(struct meetings *meetings, GHashTable *by_name, uint32_t step,
                   struct attendee attendee)
{
    const struct wait *wait = attendee.wait;
    char *name = g_strdup_printf("%u %" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT, step, wait->comm_id,
                                 wait->collective);
    struct meeting *meeting = g_hash_table_lookup(by_name, name);
    if (!meeting)
        g_ptr_array_add(meetings->all, meeting = meeting_create(step, wait));
    g_hash_table_insert(by_name, name, meeting);
    g_hash_table_insert(meetings->by_wait, (void *)wait, meeting);
    g_array_append_val(meeting->attendees, attendee);
    meeting->synchronises |= call_synchronises(&attendee.call);
    const enum mismatch mismatch = attendees_differ(meeting_attendee(meeting, 0), &attendee);
    meeting->mismatch = MAX(meeting->mismatch, mismatch);
}

static void attend_all(struct meetings *meetings, GHashTable *by_name, const struct survey *survey,
                       uint32_t index)
{
    const struct subject *subject = survey_at(survey, index);
    for (guint t = 0; t < subject->process->threads->len; t++) {
        const struct thread *thread = subject->process->threads->pdata[t];
        for (guint i = 0; thread_top(thread) && i < thread->waits->len; i++) {
            const struct wait *wait = &g_array_index(thread->waits, struct wait, i);
            struct region call = *thread_top(thread)->path->region;
            call.name = wait->posted_by ? wait->posted_by : call.name;
            if (wait->collective && wait->comm_id && wait->comm_members)
                attend(meetings, by_name, subject->member->step,
                       (struct attendee){index, call, wait});
        }
    }
}

/* The number of the collective on that communicator in which the process is blocked, or 0. */
static uint64_t position_of(const struct process *process, uint64_t comm_id)
{
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        const struct wait *wait = (const struct wait *)thread->waits->data;
        if (thread->waits->len && thread_top(thread) && wait->comm_id == comm_id &&
            wait->collective && !call_completes_requests(thread_top(thread)->path->region))
            return wait->collective;
    }
    return 0;
}

static void call_the_roll(struct meeting *meeting, const struct survey *survey)
{
    g_autoptr(GArray) members =
        members_of(survey, meeting->step, meeting->wait->comm_members, &meeting->has_unseen);
    const GArray *attendees = meeting->attendees;
    const bool is_last = !meeting->mismatch && call_finalises(&meeting_attendee(meeting, 0)->call);
    meeting->may_be_over = true;
    for (guint i = 0, next = 0; i < members->len; i++) {
        const uint32_t subject = g_array_index(members, uint32_t, i);
        while (next < attendees->len && meeting_attendee(meeting, next)->subject < subject)
            next++;
        if (next < attendees->len && meeting_attendee(meeting, next)->subject == subject)
            continue;
        const struct process *process = survey_at(survey, subject)->process;
        if (is_last && process_has_called(process, call_finalises)) {
            meeting->has_unseen = true;
            continue;
        }
        const uint64_t position = position_of(process, meeting->wait->comm_id);
        g_array_append_val(position > meeting->wait->collective ? meeting->past : meeting->missing,
                           subject);
        meeting->may_be_over &= !position || position > meeting->wait->collective;
    }
}

void meetings_init(struct meetings *meetings, const struct survey *survey)
{
    *meetings = (struct meetings){g_ptr_array_new_with_free_func(meeting_destroy),
                                  g_hash_table_new(NULL, NULL)};
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < survey_count(survey); i++)
        attend_all(meetings, by_name, survey, i);
    for (guint i = 0; i < meetings->all->len; i++)
        call_the_roll(meetings->all->pdata[i], survey);
}

void meetings_clear(struct meetings *meetings)
{
    g_ptr_array_unref(meetings->all);
    g_hash_table_unref(meetings->by_wait);
}

struct meeting *meetings_find(const struct meetings *meetings, const struct wait *wait)
{
    return g_hash_table_lookup(meetings->by_wait, wait);
}
