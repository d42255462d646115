#include "lib/diagnosis/transit.h"

#include "lib/analysis/core/filtered.h"
#include "lib/analysis/core/result.h"
#include "lib/diagnosis/calls.h"

/* Both are far below what any cluster does. */
#define NETWORK_BYTES_PER_S 20e6
#define COPIED_BYTES_PER_CPU_S 200e6
/* What a rank needs to notice a message that has come. */
#define NOTICE_CPU_S 0.02
/* Of a reduction; its type cannot be asked for before MPI has accepted it. */
#define ITEM_BYTES_MAX 4096.0
#define CPU_SHARE_MIN 0.001

static bool lists_receive(const struct subject *receiver, const struct wait *send, int32_t sender)
{
    for (guint t = 0; t < receiver->process->threads->len; t++) {
        const struct thread *thread = receiver->process->threads->pdata[t];
        for (guint i = 0; i < thread->waits->len; i++)
            if (waits_match(send, sender, &g_array_index(thread->waits, struct wait, i),
                            receiver->member->rank))
                return true;
    }
    return false;
}

/* What the rest of a collective may have to move; INFINITY when there is no telling. */
static double meeting_bytes(const struct meeting *meeting)
{
    const struct region *call = &meeting_attendee(meeting, 0)->call;
    if (meeting->mismatch) /* the counts of a broadcast may differ if its types do */
        return meeting->mismatch == MISMATCH_COUNT && call_broadcasts(call) ? INFINITY : 0;
    if (call_moves_no_data(call) || (meeting->synchronises && !meeting->may_be_over))
        return 0;
    return meeting->synchronises && meeting->wait->count ? meeting->wait->count * ITEM_BYTES_MAX
                                                         : INFINITY;
}

/* What a receive waits for is either a send that blocks, or one that has been counted. */
static double uncounted_bytes(const struct wait_graph *waits, const struct subject *subject,
                              const struct wait *wait)
{
    const struct meeting *meeting = meetings_find(&waits->meetings, wait);
    if (meeting)
        return meeting_bytes(meeting);
    if (wait->operation != WIRE_SEND)
        return wait->operation == WIRE_RECEIVE ? 0 : INFINITY;
    const uint32_t peer = survey_find(waits->survey, subject->member->step, wait->peer);
    const struct subject *receiver = peer == NO_INDEX ? NULL : survey_at(waits->survey, peer);
    const bool may_be_taken = !receiver || lists_receive(receiver, wait, subject->member->rank) ||
                              process_has_called(receiver->process, call_posts_receive);
    return may_be_taken ? INFINITY : 0;
}

static double awaited_bytes(const struct wait_graph *waits, const struct subject *subject)
{
    if (subject->doing == DOING_POLLING ||
        filtered_hides_mpi(waits->survey->scope, subject->process))
        return INFINITY;
    double bytes = 0;
    for (guint t = 0; t < subject->process->threads->len; t++) {
        const struct thread *thread = subject->process->threads->pdata[t];
        if (thread->wait_total > thread->waits->len)
            return INFINITY;
        for (guint i = 0; i < thread->waits->len; i++)
            bytes += uncounted_bytes(waits, subject, &g_array_index(thread->waits, struct wait, i));
    }
    return bytes;
}

static void book_thread(const struct survey *survey, uint32_t index, const struct thread *thread,
                        double *undelivered)
{
    for (guint i = 0; i < thread->pairs->len; i++) {
        const struct pair *pair = &g_array_index(thread->pairs, struct pair, i);
        const uint32_t peer =
            survey_find(survey, survey_at(survey, index)->member->step, pair->peer);
        if (peer != NO_INDEX)
            undelivered[peer] += (double)pair->bytes;
    }
    for (guint i = 0; i < thread->values->len; i++) {
        const struct value *value = &g_array_index(thread->values, struct value, i);
        if (strcmp(value->metric->name, WIRE_BYTES_RECEIVED) == 0)
            undelivered[index] -= value->amount;
    }
}

/* By subject: sent to it, less received by it. */
static double *undelivered_bytes(const struct survey *survey)
{
    double *undelivered = g_new0(double, survey_count(survey));
    for (uint32_t i = 0; i < survey_count(survey); i++) {
        const GPtrArray *threads = survey_at(survey, i)->process->threads;
        for (guint t = 0; t < threads->len; t++)
            book_thread(survey, i, threads->pdata[t], undelivered);
    }
    return undelivered;
}

double transit_largest_bytes(const struct survey *survey, const bool *is_chosen)
{
    double bytes = 0;
    for (guint i = 0; i < survey_count(survey); i++)
        if (is_chosen[i])
            bytes =
                fmax(bytes, process_counter_value(survey_at(survey, i)->process, WIRE_RSS_BYTES));
    return bytes;
}

double transit_bytes(const struct wait_graph *waits, const bool *is_chosen)
{
    const struct survey *survey = waits->survey;
    const double largest = transit_largest_bytes(survey, is_chosen);
    g_autofree double *undelivered = undelivered_bytes(survey);
    double bytes = 0;
    for (guint i = 0; i < survey_count(survey); i++) {
        if (!is_chosen[i])
            continue;
        /* A rank that has more than was sent to it has senders that perfd does not see. */
        if (undelivered[i] < 0)
            return largest;
        bytes = fmax(bytes, undelivered[i] + awaited_bytes(waits, survey_at(survey, i)));
    }
    return fmin(bytes, largest);
}

/* A rank that sleeps in MPI could have had what it was not kept from. The kernel books that late,
 * so one that spins is judged by what it did get. */
static double cpu_share(const struct use *use)
{
    const bool spins = use->cpu_s + use->queued_s > use->span_s / 2;
    return (spins ? use->cpu_s : use->span_s - use->queued_s) / use->span_s;
}

double transit_s(const struct survey *survey, const bool *is_chosen, double bytes)
{
    double share = 1;
    for (guint i = 0; i < survey_count(survey); i++) {
        const struct use *use = &survey_at(survey, i)->activity.recent;
        if (is_chosen[i] && use->span_s > 0)
            share = fmin(share, cpu_share(use));
    }
    return fmax(bytes / NETWORK_BYTES_PER_S,
                (NOTICE_CPU_S + bytes / COPIED_BYTES_PER_CPU_S) / fmax(share, CPU_SHARE_MIN));
}
