/* The addresses at which samples found the costliest functions, outside MPI calls. */
#include "lib/analysis/core/branches.h"
#include "lib/analysis/core/options.h"
#include "lib/analysis/core/result.h"
#include "lib/analysis/core/table.h"

struct hot {
    const char *name;
    double seconds;
    json_t *spots;
};

static void add_spot(struct hot *hot, const struct site *site, const struct estimate *estimate)
{
    json_t *spot = add_object(hot->spots);
    put_site(spot, site);
    put_real(spot, "estimated_s", estimate->self_s);
    put_count(spot, "samples", estimate->samples);
    hot->seconds += estimate->self_s;
}

static int compare_hot(const void *left, const void *right)
{
    const struct hot *a = left, *b = right;
    return a->seconds != b->seconds ? COMPARE(b->seconds, a->seconds) : strcmp(a->name, b->name);
}

/* Costliest first. The branches are of sites, and a function has a place for every one. */
static struct hot *hot_functions(const struct branches *branches, const struct functions *functions,
                                 const struct job *job)
{
    struct hot *hot = g_new0(struct hot, functions->names->len + 1);
    for (guint i = 0; i < functions->names->len; i++)
        hot[i] = (struct hot){functions->names->pdata[i], 0, json_array()};
    for (guint i = 0; i < branches->all->len; i++) {
        const struct branch *branch = branches->all->pdata[i];
        if (branch->row == ALL_ROWS)
            add_spot(&hot[functions->of_site[branch->function]],
                     job->lists.sites->pdata[branch->function], &branch->part);
    }
    qsort(hot, functions->names->len, sizeof *hot, compare_hot);
    return hot;
}

static void put_functions(struct hot *hot, guint count, uint32_t top, json_t *result)
{
    json_t *list = put_array(result, "functions");
    uint64_t omitted = 0;
    for (guint i = 0; i < count; i++) {
        omitted += hot[i].seconds > 0 && i >= top;
        if (hot[i].seconds > 0 && i < top) {
            json_t *function = add_object(list);
            put_text(function, "name", hot[i].name);
            put_real(function, "estimated_s", hot[i].seconds);
            put(function, "spots", json_incref(hot[i].spots));
        }
        json_decref(hot[i].spots);
    }
    put_count(result, "omitted", omitted);
}

/* With each site as a function of its own, the times are scaled just as a report's are. */
static bool put_spots(const struct scope *scope, const struct functions *functions, uint32_t top,
                      json_t *result, struct error *err)
{
    g_autofree uint32_t *itself = g_new(uint32_t, scope->job->lists.sites->len);
    for (guint id = 0; id < scope->job->lists.sites->len; id++)
        itself[id] = id;
    const struct functions sites = {.of_site = itself};
    struct layout layout;
    struct branches branches;
    layout_init(&layout, scope->job, false, false);
    branches_init(&branches, &layout, &sites);
    branches_add_members(&branches, scope, 0, scope->members->len);
    const bool fits = result_fits(branches.all->len, "choose a rank", err);
    g_autofree struct hot *hot = fits ? hot_functions(&branches, functions, scope->job) : NULL;
    if (fits)
        put_functions(hot, functions->names->len, top, result);
    branches_clear(&branches);
    layout_clear(&layout);
    return fits;
}

bool analyse_spots(const struct scope *scope, const json_t *options, json_t *result,
                   struct error *err)
{
    uint32_t top = NO_LIMIT;
    if (!option_limit(options, "top", &top, err))
        return false;
    struct functions functions;
    functions_init(&functions, scope->job, options);
    const bool done = functions_ask_names(&functions, options, result) ||
                      put_spots(scope, &functions, top, result, err);
    functions_clear(&functions);
    return done;
}
