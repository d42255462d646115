/* A job reduced to what comparisons need: its wall time, shared out among its regions. */
#include "lib/analysis/core/annotations.h"
#include "lib/analysis/core/branches.h"
#include "lib/analysis/core/facts.h"
#include "lib/analysis/core/leads.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"
#include "lib/base/fields.h"
#include "lib/base/text.h"

/* One region, over the leading threads. */
struct share {
    double time_s;
    double lead_s; /* of the thread being added */
    struct spread spread;
    uint32_t leads;
    bool is_estimated;
    json_t *object;
};

struct digest {
    const struct scope *scope;
    struct leads leads;
    struct profile profile;
    struct functions functions;
    struct branches branches;
    struct share *shares; /* by row */
    double sum_s;
    double run_queue_s, cpu_s;
};

static void add_figures(struct share *share, const struct figures *figures, const struct lead *lead)
{
    share->time_s += share->lead_s * lead->weight;
    share->is_estimated |= figures->is_estimated || figures->has_estimated_child;
    spread_add(&share->spread, share->leads++ == 0, lead->member->rank, share->lead_s);
    share->lead_s = 0;
}

/* Unlike a tally's, these leave out what an imported profile states twice. */
static void add_times(struct digest *digest, const struct lead *lead)
{
    g_autofree uint64_t *ticks = thread_exclusive_ticks(lead->thread);
    for (guint i = 0; i < lead->thread->nodes->len; i++) {
        const uint32_t row = digest->profile.layout.row_of[thread_node(lead->thread, i)->path->id];
        const double seconds = (double)ticks[i] * lead->member->process->seconds_per_tick;
        digest->shares[row].lead_s += seconds;
        digest->sum_s += seconds * lead->weight;
    }
}

static void add_samples(struct digest *digest, const struct lead *lead)
{
    struct branches *branches = &digest->branches;
    branches_add_thread(branches, lead->member->process, lead->thread);
    for (guint i = 0; i < branches->in_part->len; i++) {
        struct branch *branch = branches->in_part->pdata[i];
        branch->sum.samples += branch->part.samples;
        branch->sum.self_s += branch->part.self_s * lead->weight;
        spread_add(&branch->spread, branch->ranks++ == 0, lead->member->rank, branch->part.self_s);
    }
    branches_next_part(branches);
}

/* The kernel's figure is that of a whole process. */
static double used_s(const struct lead *lead, const char *name)
{
    const struct counter *counter = process_system_counter(lead->member->process, name);
    return counter ? counter->value * lead->weight / lead->fellows : NAN;
}

static void add_leads(struct digest *digest)
{
    struct tally tally;
    tally_init(&tally, &digest->profile.layout);
    for (guint i = 0; i < digest->leads.all->len; i++) {
        const struct lead *lead = &g_array_index(digest->leads.all, struct lead, i);
        const struct process *process = lead->member->process;
        digest->run_queue_s += used_s(lead, WIRE_RUN_QUEUE_S);
        digest->cpu_s += used_s(lead, WIRE_CPU_S);
        add_times(digest, lead);
        tally_add_thread(&tally, process, lead->thread);
        for (guint used = 0; used < tally.used->len; used++) {
            const uint32_t row = g_array_index(tally.used, uint32_t, used);
            add_figures(&digest->shares[row], &tally.figures[row], lead);
        }
        tally_reset(&tally);
        add_samples(digest, lead);
    }
    tally_clear(&tally);
}

static void put_time(const struct digest *digest, json_t *object, double time_s,
                     const struct spread *spread)
{
    const bool has_ranks = !(digest->scope->job->lacks & LACKS_RANKS) && digest->scope->steps == 1;
    put_real(object, "time_s", time_s);
    put_real(object, "max_s", has_ranks ? spread->max_s : NAN);
    put_rank(object, "max_rank", has_ranks && spread->max_s > 0 ? spread->max_rank : NO_RANK);
}

/* Amounts by name, over all threads; null for one that some of them do not know. */
static json_t *work_of(const struct figures *all, const struct region *region)
{
    json_t *work = json_object();
    put_amount(work, "calls", region->kind == WIRE_ROOT ? NAN : figures_calls(all));
    for (guint i = 0; all->columns && i < all->columns->len; i++) {
        const struct column *column = &g_array_index(all->columns, struct column, i);
        put_amount(work, column->metric->name,
                   column_is_partial(column, all) ? NAN : column->exclusive);
    }
    return work;
}

static void put_regions(struct digest *digest, json_t *regions)
{
    const uint32_t summed = digest->scope->job->lacks & LACKS_RANKS ? digest->leads.ranks : 1;
    for (uint32_t row = 0; row < digest->profile.layout.count; row++) {
        const struct region *region = digest->profile.layout.rows[row].region;
        const struct figures *all = &digest->profile.figures[row];
        struct share *share = &digest->shares[row];
        if (!all->threads || (all->flags & (NODE_UNTIMED | NODE_REPEATED) && share->time_s == 0))
            continue;
        share->object = add_object(regions);
        put(share->object, "name", text_json(region->name));
        put_text(share->object, "kind", region_kind_name(region->kind));
        put_time(digest, share->object, share->time_s, &share->spread);
        put_real(share->object, "all_threads_s", all->exclusive_s);
        put(share->object, "estimated", json_boolean(share->is_estimated));
        put_count(share->object, "threads", (uint64_t)all->threads * summed);
        put(share->object, "work", work_of(all, region));
        put_array(share->object, "samples");
    }
}

/* Returns whether there are any. */
static bool put_samples(const struct digest *digest)
{
    bool has_any = false;
    for (guint i = 0; i < digest->branches.all->len; i++) {
        const struct branch *branch = digest->branches.all->pdata[i];
        json_t *owner = branch->row == ALL_ROWS ? NULL : digest->shares[branch->row].object;
        if (!owner)
            continue;
        json_t *object = json_object();
        put_time(digest, object, branch->sum.self_s, &branch->spread);
        if (branch->function == UNSAMPLED) {
            put(owner, "unsampled", object);
            continue;
        }
        put(object, "name", text_json(digest->functions.names->pdata[branch->function]));
        put_count(object, "samples", branch->sum.samples);
        json_array_append_new(json_object_get(owner, "samples"), object);
        has_any = true;
    }
    return has_any;
}

static void put_digest(struct digest *digest, json_t *result)
{
    const struct scope *scope = digest->scope;
    const struct layout *layout = &digest->profile.layout;
    leads_init(&digest->leads, scope);
    digest->shares = g_new0(struct share, layout->count);
    branches_init(&digest->branches, layout, &digest->functions);
    add_leads(digest);
    put_real(result, "wall_s",
             job_has_wall_time(scope->job) ? seconds_of(scope_span_ns(scope)) : digest->sum_s);
    put_count(result, "ranks", digest->leads.ranks);
    put_count(result, "workers", digest->leads.workers);
    put(result, "has_stand_in", json_boolean(digest->leads.has_stand_in));
    put(result, "timed", json_boolean(digest->leads.all->len && !(scope->job->lacks & LACKS_TIME)));
    put_real(result, "run_queue_s", digest->leads.all->len ? digest->run_queue_s : NAN);
    put_real(result, "cpu_s", digest->leads.all->len ? digest->cpu_s : NAN);
    put_regions(digest, put_array(result, "regions"));
    put(result, "sampled", json_boolean(put_samples(digest)));
    put(result, "metadata", annotations_metadata(scope));
    put(result, "facts", facts_of(scope));
    branches_clear(&digest->branches);
    g_free(digest->shares);
    leads_clear(&digest->leads);
}

static bool put_profile(struct digest *digest, json_t *result, struct error *err)
{
    profile_init(&digest->profile, digest->scope, false, false);
    const bool fits = result_fits(digest->profile.layout.count, "record with a filter", err);
    if (fits)
        put_digest(digest, result);
    profile_clear(&digest->profile);
    return fits;
}

bool analyse_digest(const struct scope *scope, const json_t *options, json_t *result,
                    struct error *err)
{
    struct digest digest = {.scope = scope};
    functions_init(&digest.functions, scope->job, options);
    const bool done = functions_ask_names(&digest.functions, options, result) ||
                      put_profile(&digest, result, err);
    functions_clear(&digest.functions);
    return done;
}
