/* Ranks that work longer than the others, who wait for them. */
#include "lib/analysis/core/efficiency.h"
#include "lib/base/fields.h"
#include "lib/diagnosis/excess.h"
#include "lib/diagnosis/finding.h"
#include "lib/diagnosis/loads.h"
#include "lib/model/rank_set.h"

/* What balancing must save to be worth a verdict. */
#define SAVING_SHARE_MIN 0.12
#define SAVING_MIN_S 0.2

static struct scope step_of(const struct scope *scope, uint32_t step)
{
    struct scope part = *scope;
    part.members = g_array_new(FALSE, FALSE, sizeof(struct member));
    for (guint i = 0; i < scope->members->len; i++) {
        const struct member *member = scope_member(scope, i);
        if (member->step == step && member->rank != NO_RANK && !member->process->parent_id &&
            member->process->uses_mpi)
            g_array_append_vals(part.members, member, 1);
    }
    return part;
}

static double saving_s(const json_t *efficiency)
{
    return number_at(efficiency, "useful_max_s") - number_at(efficiency, "useful_mean_s");
}

static const struct load *slowest_of(const GArray *loads, const json_t *efficiency)
{
    for (guint i = 0; i < loads->len; i++)
        if (load_at(loads, i)->member->rank == integer_at(efficiency, "useful_max_rank"))
            return load_at(loads, i);
    return NULL;
}

/* A rank that is late for want of a CPU has no more work than the others. */
static bool is_worth_telling(const GArray *loads, const json_t *efficiency)
{
    const struct load *slowest = slowest_of(loads, efficiency);
    double mean_queued_s = 0;
    for (guint i = 0; i < loads->len; i++)
        mean_queued_s += load_at(loads, i)->queued_s / loads->len;
    return slowest && saving_s(efficiency) - fmax(slowest->queued_s - mean_queued_s, 0) >=
                          fmax(SAVING_MIN_S, SAVING_SHARE_MIN * number_at(efficiency, "runtime_s"));
}

/* The slow ones are nearer to the slowest than to the mean. */
static void divide(const GArray *loads, const struct load *slowest, GArray *slow, GPtrArray *others)
{
    double mean_s = 0;
    for (guint i = 0; i < loads->len; i++)
        mean_s += load_at(loads, i)->useful_s / loads->len;
    for (guint i = 0; i < loads->len; i++) {
        const struct load *load = load_at(loads, i);
        if (load == slowest || load->useful_s > (mean_s + slowest->useful_s) / 2)
            rank_set_add(slow, load->member->rank);
        else
            g_ptr_array_add(others, (void *)load->member->process);
    }
}

static void report(struct diagnosis *diagnosis, const GArray *loads, const json_t *efficiency)
{
    const struct load *slowest = slowest_of(loads, efficiency);
    g_autoptr(GArray) slow = rank_set_create();
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    divide(loads, slowest, slow, others);
    const double runtime_s = number_at(efficiency, "runtime_s");
    const struct word step = diagnosis->scope->steps > 1
                                 ? format_word(" of step %u", slowest->member->step)
                                 : (struct word){""};
    json_t *finding =
        finding_add(diagnosis, "imbalance", "imbalance", slow,
                    "the others wait for %s%s; balancing would save up to %s%s of %s (%s)",
                    who_ranks(slow).text, step.text, flag_at(efficiency, "estimated") ? "~" : "",
                    format_seconds(saving_s(efficiency)).text, format_seconds(runtime_s).text,
                    format_share(saving_s(efficiency) / runtime_s).text);
    put_real(finding, "saving_s", saving_s(efficiency));
    put_real(finding, "runtime_s", runtime_s);
    put_real(finding, "load_balance", number_at(efficiency, "load_balance"));
    excess_put(diagnosis, finding, slowest->member, others);
    finding_advise(
        finding,
        "move work away from %s; perfctl report --sort imbalance --by-rank has every region",
        who_ranks(slow).text);
}

void find_imbalance(struct diagnosis *diagnosis)
{
    json_auto_t *worst = NULL;
    g_autoptr(GArray) worst_members = NULL;
    g_autoptr(GArray) worst_loads = NULL;
    for (uint32_t step = 0; step < diagnosis->measured->steps; step++) {
        const struct scope part = step_of(diagnosis->measured, step);
        g_autoptr(GArray) members = part.members;
        g_autoptr(GArray) loads = loads_of(&part);
        json_auto_t *efficiency = efficiency_of(&part, true);
        if (!(saving_s(efficiency) > (worst ? saving_s(worst) : 0)) ||
            !is_worth_telling(loads, efficiency))
            continue;
        json_decref(worst);
        g_clear_pointer(&worst_members, g_array_unref);
        g_clear_pointer(&worst_loads, g_array_unref);
        worst = g_steal_pointer(&efficiency);
        worst_members = g_steal_pointer(&members);
        worst_loads = g_steal_pointer(&loads);
    }
    if (worst)
        report(diagnosis, worst_loads, worst);
}
