#include "lib/waits/collective_rules.h"

#include <stdlib.h>

#include "lib/base/compare.h"

struct group {
    uint32_t first;
    uint32_t end;
};

struct rule {
    void (*judge)(const struct meeting *meeting, struct group waiters, struct group awaited,
                  const struct rule *rule);
    enum pattern pattern;
    bool may_leave_early;
};

static struct call *start_of(const struct meeting *meeting, uint32_t member)
{
    return meeting->parts[member] ? meeting->parts[member]->start : NULL;
}

static struct call *finish_of(const struct meeting *meeting, uint32_t member)
{
    return meeting->parts[member] ? meeting->parts[member]->finish : NULL;
}

static bool has(struct group group, uint32_t member)
{
    return member >= group.first && member < group.end;
}

/* Of two that came at one instant, the lower rank counts as the later. */
static int compare_starts(const void *one, const void *other)
{
    const struct call *a = *(struct call *const *)one;
    const struct call *b = *(struct call *const *)other;
    if (a->begin_ns != b->begin_ns)
        return a->begin_ns < b->begin_ns ? -1 : 1;
    return COMPARE(b->process, a->process);
}

static struct call *later(struct call *a, struct call *b)
{
    return !a || (b && compare_starts(&a, &b) < 0) ? b : a;
}

/* NULL if any is missing. */
static struct call *last_start(const struct meeting *meeting, struct group group)
{
    struct call *last = NULL;
    for (uint32_t i = group.first; i < group.end; i++) {
        if (!start_of(meeting, i))
            return NULL;
        last = later(last, start_of(meeting, i));
    }
    return last;
}

static struct call **sorted_starts(const struct meeting *meeting, struct group group)
{
    struct call **starts = g_new(struct call *, group.end - group.first);
    for (uint32_t i = group.first; i < group.end; i++)
        starts[i - group.first] = start_of(meeting, i);
    qsort(starts, group.end - group.first, sizeof(struct call *), compare_starts);
    return starts;
}

static struct call *last_start_by(struct call *const *sorted, uint32_t count, int64_t time_ns)
{
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (sorted[middle]->begin_ns <= time_ns)
            low = middle + 1;
        else
            count = middle;
    }
    return low ? sorted[low - 1] : NULL;
}

static void all_wait_for_all(const struct meeting *meeting, struct group waiters,
                             struct group awaited, const struct rule *rule)
{
    struct call *last = last_start(meeting, awaited);
    g_autofree struct call **sorted = NULL;
    for (uint32_t i = waiters.first; last && i < waiters.end; i++) {
        struct call *finish = finish_of(meeting, i);
        struct call *cause = last;
        if (finish && rule->may_leave_early && finish->end_ns < last->begin_ns) {
            sorted = sorted ? sorted : sorted_starts(meeting, awaited);
            cause = last_start_by(sorted, awaited.end - awaited.first, finish->end_ns);
        }
        call_needed(finish, cause, rule->pattern);
    }
}

static void all_wait_for_root(const struct meeting *meeting, struct group waiters,
                              struct group awaited, const struct rule *rule)
{
    for (uint32_t i = waiters.first; has(awaited, meeting->assembly.root) && i < waiters.end; i++)
        (rule->may_leave_early ? call_may_have_needed : call_needed)(
            finish_of(meeting, i), start_of(meeting, meeting->assembly.root), rule->pattern);
}

static void root_waits_for_all(const struct meeting *meeting, struct group waiters,
                               struct group awaited, const struct rule *rule)
{
    if (has(waiters, meeting->assembly.root))
        all_wait_for_all(meeting,
                         (struct group){meeting->assembly.root, meeting->assembly.root + 1},
                         awaited, rule);
}

static void each_waits_for_lower(const struct meeting *meeting, struct group waiters,
                                 struct group awaited G_GNUC_UNUSED, const struct rule *rule)
{
    struct call *last = NULL;
    for (uint32_t i = waiters.first; i + 1 < waiters.end && start_of(meeting, i); i++) {
        last = later(last, start_of(meeting, i));
        call_needed(finish_of(meeting, i + 1), last, rule->pattern);
    }
}

static const struct rule rules[] = {
    [ALL_NEED_ALL] = {all_wait_for_all, PATTERN_ALL_TO_ALL, false},
    [ALL_NEED_ROOT] = {all_wait_for_root, PATTERN_LATE_BROADCAST, false},
    [ROOT_NEEDS_ALL] = {root_waits_for_all, PATTERN_EARLY_REDUCE, false},
    [EACH_NEEDS_LOWER] = {each_waits_for_lower, PATTERN_EARLY_SCAN, false},
};

void meeting_judge(const struct meeting *meeting)
{
    const struct roster *roster = meeting->assembly.roster;
    const struct need need = assembly_need(&meeting->assembly);
    if (need.shape == NEED_UNKNOWN)
        return;
    struct rule rule = rules[need.shape];
    rule.may_leave_early = need.may_leave_early;
    if (meeting->assembly.operation == COLLECTIVE_BARRIER)
        rule.pattern = roster->is_window ? PATTERN_FENCE : PATTERN_BARRIER;
    const struct group first = {0, roster->first_group_size};
    const struct group second = {roster->first_group_size, roster->size};
    if (second.first == second.end) {
        rule.judge(meeting, first, first, &rule);
    } else {
        rule.judge(meeting, first, second, &rule);
        rule.judge(meeting, second, first, &rule);
    }
}
