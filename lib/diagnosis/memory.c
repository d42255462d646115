/* Memory that grows steadily, and the time until there is none. */
#include "lib/diagnosis/finding.h"

#include "lib/model/history.h"

#define POINTS 7
#define SPAN_MIN_NS (2 * SETTLED_NS)
#define SPAN_MAX_NS (3600 * SETTLED_NS)
/* Less than this may be perfd's own tables, or MPI's buffers. */
#define GROWTH_MIN_BYTES 16e6
#define GROWTH_SHARE_MIN 0.05
/* Of the mean rise, which each part of the span must have. */
#define RISE_SHARE_MIN 0.25

struct point {
    double time_s;
    double bytes;
};

struct growth {
    double bytes_per_s; /* 0 unless it is steady */
    double span_s;
    double bytes;
};

static guint slice_ending_by(const struct process *process, int64_t time_ns)
{
    guint low = 0, high = process->slices->len - 1;
    while (low < high) {
        const guint middle = (low + high + 1) / 2;
        if (history_at(process, middle)->end_ns <= time_ns)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* A slice has the sum of its samples, the last of which was taken at its end. */
static struct point point_at(const struct process *process, uint32_t counter, int64_t time_ns)
{
    const struct slice *slice = history_at(process, slice_ending_by(process, time_ns));
    g_autoptr(GArray) changes = changes_create();
    changes_unpack(slice->changes, changes);
    for (guint i = 0; i < changes->len; i++) {
        const struct change *change = &g_array_index(changes, struct change, i);
        if (change->type != CHANGE_SAMPLES || change->index != counter || change->count < 1)
            continue;
        const double count = (double)change->count;
        return (struct point){seconds_of(slice->end_ns - process->start_ns) -
                                  seconds_of(slice->end_ns - slice->start_ns) * (count - 1) /
                                      count / 2,
                              change->amount / count};
    }
    return (struct point){NAN, NAN};
}

/* The first quarter of its life is for setting up, and its last report may follow a clean-up. */
static struct growth growth_of(const struct process *process)
{
    const uint32_t counter = activity_counter_index(process, WIRE_RSS_BYTES);
    const int64_t end_ns = process->latest_ns - (process->ending == WIRE_EXITED);
    const int64_t span_ns = MIN((end_ns - process->start_ns) / 4 * 3, SPAN_MAX_NS);
    if (counter == NO_INDEX || span_ns < SPAN_MIN_NS || process->slices->len < POINTS)
        return (struct growth){0};
    struct point points[POINTS];
    for (int i = 0; i < POINTS; i++)
        points[i] = point_at(process, counter, end_ns - span_ns / (POINTS - 1) * (POINTS - 1 - i));
    const struct point *last = &points[POINTS - 1];
    const double risen = last->bytes - points[0].bytes, span_s = last->time_s - points[0].time_s;
    bool is_steady = risen >= fmax(GROWTH_MIN_BYTES, GROWTH_SHARE_MIN * last->bytes);
    for (int i = 1; i < POINTS; i++)
        is_steady &= points[i].bytes - points[i - 1].bytes >= RISE_SHARE_MIN * risen / (POINTS - 1);
    return is_steady ? (struct growth){risen / span_s, span_s, last->bytes} : (struct growth){0};
}

/* All that grow on its host draw on the same memory. */
static void put_time_left(const struct diagnosis *diagnosis, json_t *finding,
                          const struct process *process, double bytes_per_s)
{
    const double left_bytes = process_counter_value(process, WIRE_MEMORY_LEFT_BYTES);
    const double left_s = diagnosis_is_live(diagnosis) ? left_bytes / bytes_per_s : NAN;
    put_real(finding, "left_bytes", left_bytes);
    put_real(finding, "time_left_s", left_s);
    if (!isnan(left_s))
        finding_evidence(finding, "%s are left to the job on %s: at %s/s they last about %s more",
                         format_bytes(left_bytes).text, process->host,
                         format_bytes(bytes_per_s).text, format_seconds(left_s).text);
    else if (!isnan(left_bytes))
        finding_evidence(finding, "%s were left to the job on %s", format_bytes(left_bytes).text,
                         process->host);
}

void find_memory_growth(struct diagnosis *diagnosis)
{
    const struct survey *survey = &diagnosis->survey;
    g_autofree bool *grows = chosen_none(survey);
    g_autofree struct growth *growths = g_new0(struct growth, survey_count(survey) + 1);
    guint worst = survey_count(survey);
    for (guint i = 0; i < survey_count(survey); i++) {
        const struct process *process = survey_at(survey, i)->process;
        if (process->ending == WIRE_RUNNING || !diagnosis_is_live(diagnosis))
            growths[i] = growth_of(process);
        grows[i] = growths[i].bytes_per_s > 0;
        worst = growths[i].bytes_per_s > growths[worst].bytes_per_s ? i : worst;
    }
    if (worst == survey_count(survey))
        return;
    const struct subject *subject = survey_at(survey, worst);
    double host_bytes_per_s = 0;
    for (guint i = 0; i < survey_count(survey); i++)
        if (survey_at(survey, i)->process->host == subject->process->host)
            host_bytes_per_s += growths[i].bytes_per_s;
    g_autoptr(GArray) ranks = chosen_ranks(survey, grows);
    const struct who who = who_ranks(ranks);
    json_t *finding = finding_add(
        diagnosis, "memory", "contention", ranks,
        "the memory of %s %s steadily:%s by %s/s for the last %s, to %s", who.text,
        diagnosis_is_live(diagnosis) ? "grows" : "grew",
        who.is_one ? "" : format_word(" on rank %d", subject->member->rank).text,
        format_bytes(growths[worst].bytes_per_s).text, format_seconds(growths[worst].span_s).text,
        format_bytes(growths[worst].bytes).text);
    put_real(finding, "bytes_per_s", growths[worst].bytes_per_s);
    put_time_left(diagnosis, finding, subject->process, host_bytes_per_s);
    finding_advise(finding, "unless it is meant to, look for memory, MPI requests or communicators "
                            "that each step takes and never frees");
}
