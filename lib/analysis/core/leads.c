#include "lib/analysis/core/leads.h"

#include "lib/analysis/core/result.h"

/* A thread works if it is busy for this share of the time that its rank's busiest is. */
#define WORKING_SHARE 0.05

/* Less sampled time than this is chance. */
#define SAMPLED_MIN_S 0.05

struct candidate {
    const struct member *member;
    const struct process *family; /* the process that it is in, or descends from by forks */
    const struct thread *thread;
    double sampled_s;
    double regions_s;
};

/* A step of a job that has ranks, or else a process. */
struct launch {
    int64_t start_ns, end_ns;
    uint32_t ranks, workers;
    double own_ns; /* its span, with that which others overlap shared out */
};

struct search {
    const struct scope *scope;
    GHashTable *by_id;
    GArray *launches;
    struct leads *leads;
};

static const struct process *family_of(const struct search *search, const struct process *process)
{
    for (guint left = search->scope->members->len; left && process->parent_id; left--) {
        const struct process *parent = g_hash_table_lookup(search->by_id, &process->parent_id);
        if (!parent)
            break;
        process = parent;
    }
    return process;
}

static void add_candidates(const struct search *search, const struct member *member, GArray *all)
{
    const struct process *process = member->process, *family = family_of(search, process);
    for (guint t = 0; t < process->threads->len; t++) {
        const struct thread *thread = process->threads->pdata[t];
        struct candidate candidate = {member, family, thread, 0, 0};
        for (guint i = 0; i < thread->spots->len; i++)
            candidate.sampled_s += (double)thread_spot(thread, i)->cpu_ns / 1e9;
        for (guint i = 1; i < thread->nodes->len; i++)
            if (thread_node(thread, i)->parent == 0)
                candidate.regions_s +=
                    (double)node_ticks(thread_node(thread, i)) * process->seconds_per_tick;
        if (thread->nodes->len)
            g_array_append_val(all, candidate);
    }
}

static bool is_first(const struct candidate *candidate)
{
    const GPtrArray *threads = candidate->family->threads;
    return threads->len && candidate->thread == threads->pdata[0];
}

/* Samples tell work from sleep, which regions do not; so they decide where there are enough. */
static void keep_working(GArray *all)
{
    struct candidate *candidates = (struct candidate *)all->data;
    double sampled_s = 0, regions_s = 0;
    for (guint i = 0; i < all->len; i++) {
        sampled_s = fmax(sampled_s, candidates[i].sampled_s);
        regions_s = fmax(regions_s, candidates[i].regions_s);
    }
    const bool by_samples = sampled_s >= fmax(SAMPLED_MIN_S, WORKING_SHARE * regions_s);
    guint kept = 0;
    for (guint i = 0; i < all->len; i++)
        if (by_samples      ? candidates[i].sampled_s >= WORKING_SHARE * sampled_s
            : regions_s > 0 ? candidates[i].regions_s >= WORKING_SHARE * regions_s
                            : is_first(&candidates[i]))
            candidates[kept++] = candidates[i];
    g_array_set_size(all, kept);
}

static struct launch *launch_at(const struct search *search, uint32_t index)
{
    if (index >= search->launches->len)
        g_array_set_size(search->launches, index + 1);
    return &g_array_index(search->launches, struct launch, index);
}

static uint32_t add_lead(struct search *search, const struct candidate *first, guint count)
{
    const struct process *family = first->family;
    const uint32_t index =
        search->scope->has_real_ranks ? first->member->step : search->launches->len;
    struct launch *launch = launch_at(search, index);
    const bool is_new = !launch->start_ns && !launch->end_ns;
    launch->start_ns = is_new ? family->start_ns : MIN(launch->start_ns, family->start_ns);
    launch->end_ns = MAX(launch->end_ns, family->latest_ns);
    struct lead lead = {first->member, first->thread, index, 0, 1};
    for (guint i = 0; i < count; i++)
        lead.fellows += first[i].member == first->member;
    g_array_append_val(search->leads->all, lead);
    search->leads->has_stand_in |= !is_first(first);
    return index;
}

static int compare_families(const void *a, const void *b)
{
    return COMPARE(((const struct candidate *)a)->family->id,
                   ((const struct candidate *)b)->family->id);
}

/* One rank of one step. Each family's first working thread leads. */
static void add_rank(struct search *search, GArray *all)
{
    keep_working(all);
    g_array_sort(all, compare_families); /* stable */
    const struct candidate *working = (const struct candidate *)all->data;
    uint32_t most = 0;
    for (guint first = 0, end = 0; first < all->len; first = end) {
        while (end < all->len && working[end].family == working[first].family)
            end++;
        struct launch *launch = launch_at(search, add_lead(search, &working[first], end - first));
        const bool is_known = first && search->scope->has_real_ranks;
        most = is_known ? most : 0;
        launch->ranks += !is_known;
        launch->workers += MAX(most, end - first) - most;
        most = MAX(most, end - first);
    }
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = *(const struct member *const *)left;
    const struct member *b = *(const struct member *const *)right;
    return a->rank != b->rank ? COMPARE(a->rank, b->rank) : COMPARE(a->step, b->step);
}

static void add_ranks(struct search *search)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < search->scope->members->len; i++) {
        const struct member *member = scope_member(search->scope, i);
        g_hash_table_insert(search->by_id, (void *)&member->process->id, (void *)member->process);
        if (member->rank != NO_RANK || search->scope->job->lacks & LACKS_RANKS)
            g_ptr_array_add(members, (void *)member);
    }
    g_ptr_array_sort(members, compare_members);
    for (guint first = 0, end = 0; first < members->len; first = end) {
        g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct candidate));
        while (end < members->len && !compare_members(&members->pdata[first], &members->pdata[end]))
            add_candidates(search, members->pdata[end++], all);
        add_rank(search, all);
    }
}

struct edge {
    int64_t ns;
    struct launch *launch;
    int change; /* in the number of launches that run */
};

static int compare_edges(const void *a, const void *b)
{
    return COMPARE(((const struct edge *)a)->ns, ((const struct edge *)b)->ns);
}

static void share_overlaps(const struct search *search)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (guint i = 0; i < search->launches->len; i++) {
        struct launch *launch = launch_at(search, i);
        const struct edge both[] = {{launch->start_ns, launch, 1}, {launch->end_ns, launch, -1}};
        if (launch->end_ns > launch->start_ns)
            g_array_append_vals(edges, both, 2);
    }
    g_array_sort(edges, compare_edges);
    double shared_ns = 0;
    int running = 0;
    for (guint i = 0; i < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        shared_ns += running ? (double)(edge->ns - edge[-1].ns) / running : 0;
        edge->launch->own_ns -= edge->change * shared_ns;
        running += edge->change;
    }
}

static void weigh(const struct search *search, uint32_t summed)
{
    struct leads *leads = search->leads;
    for (guint i = 0; i < leads->all->len; i++) {
        struct lead *lead = &g_array_index(leads->all, struct lead, i);
        const struct launch *launch = launch_at(search, lead->launch);
        const double span_ns = (double)(launch->end_ns - launch->start_ns);
        lead->weight = (span_ns > 0 ? launch->own_ns / span_ns : 1) / launch->ranks / summed;
        leads->workers = MAX(leads->workers, launch->workers * summed);
    }
    leads->ranks = summed > 1 ? summed : search->scope->ranks;
}

void leads_init(struct leads *leads, const struct scope *scope)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GArray) launches = g_array_new(FALSE, TRUE, sizeof(struct launch));
    struct search search = {scope, by_id, launches, leads};
    const bool is_sum = scope->job->lacks & LACKS_RANKS && scope->members->len;
    *leads = (struct leads){.all = g_array_new(FALSE, FALSE, sizeof(struct lead))};
    add_ranks(&search);
    share_overlaps(&search);
    weigh(&search, is_sum ? (uint32_t)MAX(scope_member(scope, 0)->process->size, 1) : 1);
}

void leads_clear(struct leads *leads)
{
    g_array_unref(leads->all);
}
