#include "lib/analysis/core/filter_use.h"

#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"

static bool is_for(const struct job_filter *filter, int32_t rank)
{
    g_autoptr(GArray) ranks = filter->ranks ? rank_set_parse(filter->ranks) : NULL;
    return filter->version && (!ranks || rank_set_has(ranks, rank));
}

uint32_t filter_wanted(const struct job *job, const struct process *process)
{
    for (uint32_t i = job->filters->len; i-- > 0;)
        if (is_for(job_filter_at(job, i), process->rank))
            return i;
    return NO_INDEX;
}

static struct filter_use *use_at(const GArray *uses, uint32_t index)
{
    return &g_array_index(uses, struct filter_use, index);
}

static void clear_use(void *data)
{
    struct filter_use *use = data;
    GArray *sets[] = {use->ever, use->holding, use->pending, use->refusing, use->off};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        g_array_unref(sets[i]);
}

static int64_t earlier(int64_t a_ns, int64_t b_ns)
{
    return a_ns && b_ns ? MIN(a_ns, b_ns) : MAX(a_ns, b_ns);
}

/* `until_ns` is 0 for a term that lasts. */
static void add_term(struct filter_use *use, const struct filter_term *term, int32_t rank,
                     int64_t until_ns)
{
    rank_set_add(use->ever, rank);
    if (!until_ns)
        rank_set_add(use->holding, rank);
    if (!until_ns && term->is_off)
        rank_set_add(use->off, rank);
    use->since_ns = earlier(use->since_ns, term->applied_ns);
    use->until_ns = MAX(use->until_ns, until_ns);
    use->has_window |= term->is_off || term->first_on_ns || term->last_off_ns;
    use->first_on_ns = earlier(use->first_on_ns, term->first_on_ns);
    use->last_off_ns = MAX(use->last_off_ns, term->last_off_ns);
}

static void add_unmet(struct filter_use *use, const struct member *member, uint32_t version)
{
    const struct process *process = member->process;
    if (process->refused_version == version) {
        rank_set_add(use->refusing, member->rank);
        use->refusal = process->refusal;
    } else if (process->ending == WIRE_RUNNING) {
        rank_set_add(use->pending, member->rank);
    }
}

static void add_member(GArray *uses, const struct job *job, const struct member *member)
{
    const struct process *process = member->process;
    const struct filter_term *latest = process_filter_term(process);
    uint32_t wanted = filter_wanted(job, process);
    bool is_behind = wanted != NO_INDEX && (!latest || latest->filter != wanted);
    if (is_behind)
        add_unmet(use_at(uses, wanted), member, job_filter_at(job, wanted)->version);
    /* The filter of a process that ended before its rank got another is in force nowhere. */
    bool is_outdated = is_behind && process->ending != WIRE_RUNNING &&
                       process->latest_ns < job_filter_at(job, wanted)->set_ns;
    for (guint i = 0; latest && i < process->filter_terms->len; i++) {
        const struct filter_term *term =
            &g_array_index(process->filter_terms, struct filter_term, i);
        int64_t until_ns = term != latest ? term[1].applied_ns
                           : is_outdated  ? process->latest_ns
                                          : 0;
        if (term->filter != NO_INDEX)
            add_term(use_at(uses, term->filter), term, member->rank, until_ns);
    }
}

GArray *filter_uses(const struct scope *scope)
{
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(struct filter_use));
    g_array_set_clear_func(uses, clear_use);
    for (guint i = 0; i < scope->job->filters->len; i++) {
        const struct filter_use use = {.ever = rank_set_create(),
                                       .holding = rank_set_create(),
                                       .pending = rank_set_create(),
                                       .refusing = rank_set_create(),
                                       .off = rank_set_create()};
        g_array_append_val(uses, use);
    }
    for (guint i = 0; uses->len && i < scope->members->len; i++)
        add_member(uses, scope->job, scope_member(scope, i));
    return uses;
}

/* NULL for an empty set. */
static json_t *ranks_json(const GArray *set)
{
    json_t *object = set->len ? json_object() : NULL;
    if (object)
        rank_set_put(set, object);
    return object;
}

static json_t *recording_json(const struct scope *scope, const struct filter_use *use)
{
    json_t *recording = json_object();
    put_real(recording, "first_on_s", scope_instant_s(scope, use->first_on_ns));
    put_real(recording, "last_off_s", scope_instant_s(scope, use->last_off_ns));
    put(recording, "off", ranks_json(use->off));
    return recording;
}

static const char *state_of(const struct scope *scope, const struct filter_use *use, uint32_t index)
{
    if (use->holding->len)
        return "in_force";
    if (use->pending->len)
        return "pending";
    if (use->refusing->len)
        return "refused";
    if (use->ever->len)
        return "replaced";
    /* The latest version waits for processes that have yet to start. */
    bool is_latest =
        index + 1 == scope->job->filters->len && job_filter_at(scope->job, index)->version;
    return is_latest && scope->job->state == JOB_RUNNING ? "pending" : "unused";
}

void filter_use_put(const struct scope *scope, const GArray *uses, uint32_t index, json_t *object)
{
    const struct job_filter *filter = job_filter_at(scope->job, index);
    const struct filter_use *use = use_at(uses, index);
    json_t *refused = ranks_json(use->refusing);
    put_count(object, "version", filter->version);
    put_text(object, "name", filter->name);
    put_text(object, "state", state_of(scope, use, index));
    put(object, "cleared", json_boolean(g_bytes_get_size(filter->text) == 0));
    put_text(object, "for_ranks", filter->ranks);
    put_real(object, "set_s", scope_instant_s(scope, filter->set_ns));
    put_real(object, "since_s", scope_instant_s(scope, use->since_ns));
    put_real(object, "until_s", use->holding->len ? NAN : scope_instant_s(scope, use->until_ns));
    rank_set_put(use->holding->len ? use->holding : use->ever, object);
    put(object, "pending", ranks_json(use->pending));
    put(object, "refused", refused);
    if (refused)
        put_text(refused, "reason", use->refusal);
    put(object, "recording", use->has_window ? recording_json(scope, use) : NULL);
}

/* NULL unless recording has been off. A window has no such times. */
static json_t *recording_times_json(const struct scope *scope)
{
    double on_s = 0, off_s = 0;
    for (guint i = 0; !scope->window && i < scope->members->len; i++) {
        const struct process *process = scope_member(scope, i)->process;
        const struct filter_term *term = process_filter_term(process);
        int64_t whole_ns = process->latest_ns - process->start_ns;
        int64_t off_ns = term ? MIN(term->total_off_ns, whole_ns) : 0;
        /* The two times of a report are read a moment apart. */
        if (term && process->filter_terms->len == 1 && !term->version && term->is_off &&
            !term->first_on_ns && !term->last_off_ns)
            off_ns = whole_ns;
        on_s += seconds_of(whole_ns - off_ns);
        off_s += seconds_of(off_ns);
    }
    json_t *times = off_s > 0 ? json_object() : NULL;
    if (times) {
        put_real(times, "on_s", on_s);
        put_real(times, "off_s", off_s);
        put_count(times, "processes", scope->members->len);
    }
    return times;
}

void filter_uses_describe(const struct scope *scope, json_t *result)
{
    g_autoptr(GArray) uses = filter_uses(scope);
    int64_t start_ns = scope->window ? job_latest_ns(scope->job) - scope->covered_ns : 0;
    json_t *filters = put_array(result, "filters");
    for (uint32_t i = 0; i < uses->len; i++) {
        const struct filter_use *use = use_at(uses, i);
        if (g_bytes_get_size(job_filter_at(scope->job, i)->text) &&
            (use->holding->len || use->until_ns > start_ns))
            filter_use_put(scope, uses, i, add_object(filters));
    }
    put(result, "recording", recording_times_json(scope));
}
