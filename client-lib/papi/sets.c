/* The counters that PAPI itself reads: one event set for each component. */
#include <math.h>
#include <string.h>

#include "client-lib/papi/library.h"

/* No count is this large, and the bits of any double that matters are. */
#define LEAST_DOUBLE_BITS (1LL << 60)
#define SDE_UNREGISTERED (-1)

struct set {
    int component;
    int handle;
    size_t count;
    size_t recipes[COUNTERS_AT_ONCE_MAX];
};

static struct sets {
    const struct papi *papi;
    size_t count;
    struct set list[COUNTERS_AT_ONCE_MAX];
} banks[PAPI_BANKS];

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words;
}

static void close_set(const struct papi *papi, struct set *set)
{
    long long last_counts[COUNTERS_AT_ONCE_MAX];
    papi->stop(set->handle, last_counts);
    papi->cleanup_eventset(set->handle);
    papi->destroy_eventset(&set->handle);
    set->count = 0;
}

static struct set *set_for(struct sets *sets, int component)
{
    for (size_t i = 0; i < sets->count; i++)
        if (sets->list[i].component == component)
            return &sets->list[i];
    struct set *set = &sets->list[sets->count++];
    *set = (struct set){.component = component, .handle = PAPI_NULL};
    sets->papi->create_eventset(&set->handle);
    return set;
}

static void refuse_name(const struct papi *papi, struct recipe *recipe)
{
    const PAPI_component_info_t *info = papi_component_of(papi, recipe->name);
    recipe->is_unknown = !info || !info->disabled;
    if (recipe->is_unknown)
        recipe_refuse(recipe, "PAPI does not find it on this machine");
    else
        recipe_refuse(recipe, "PAPI's component %s is disabled (%.150s)", info->name,
                      info->disabled_reason);
}

/* Few components say whether an event is a level, or whose it is. */
static void classify(const struct papi *papi, struct recipe *recipe, int code)
{
    static const char *const of_process[] = {"sde", "appio", "io", "cuda", "rocm", NULL};
    static const char *const sensors[] = {"coretemp", "lmsensors", "nvml", "rocm_smi", NULL};
    static const char *const level_units[] = {"W", "mW", "uW", "MHz", "%", "degrees C", NULL};
    PAPI_event_info_t info = {0};
    const char *component = papi->get_component_info(papi->get_event_component(code))->name;
    recipe->scope = is_among(component, of_process) ? WIRE_OF_PROCESS : WIRE_OF_HOST;
    if (recipe->bank == BANK_DIRECT || papi->get_event_info(code, &info) != PAPI_OK)
        return;
    recipe->is_level = is_among(info.units, level_units) ||
                       (is_among(component, sensors) && !strcasestr(recipe->name, "energy"));
}

static void add(struct sets *sets, struct recipe *recipe, size_t index)
{
    const struct papi *papi = sets->papi;
    int code;
    if (papi->trouble[0]) {
        recipe_refuse(recipe, "%s", papi->trouble);
        return;
    }
    if (papi->event_name_to_code(recipe->name, &code) != PAPI_OK || !IS_NATIVE(code)) {
        refuse_name(papi, recipe);
        return;
    }
    classify(papi, recipe, code);
    struct set *set = set_for(sets, papi->get_event_component(code));
    const int result = papi->add_event(set->handle, code);
    if (result == PAPI_OK)
        set->recipes[set->count++] = index;
    else
        recipe_refuse(recipe, "PAPI refused it (%s)", papi->strerror(result));
}

static void run(const struct papi *papi, struct set *set, struct recipe *recipes)
{
    const int result = set->count ? papi->start(set->handle) : PAPI_OK;
    if (result == PAPI_OK)
        return;
    for (size_t i = 0; i < set->count; i++)
        recipe_refuse(&recipes[set->recipes[i]], "PAPI could not start it (%s)",
                      papi->strerror(result));
    set->count = 0;
}

void events_start(enum bank bank, struct recipe *recipes, size_t count)
{
    struct sets *sets = &banks[bank];
    while (sets->count)
        close_set(papi_of(bank), &sets->list[--sets->count]);
    for (size_t i = 0; i < count; i++) {
        if (recipes[i].bank == bank) {
            sets->papi = papi_of(bank);
            add(sets, &recipes[i], i);
        }
    }
    for (size_t i = 0; i < sets->count; i++)
        run(sets->papi, &sets->list[i], recipes);
}

/* PAPI hands a floating-point value over by its bits. */
static double number_of(long long value)
{
    double real;
    memcpy(&real, &value, sizeof real);
    if (value == SDE_UNREGISTERED)
        return NAN;
    return value >= LEAST_DOUBLE_BITS || value <= -LEAST_DOUBLE_BITS ? real : (double)value;
}

void events_read(enum bank bank, double *values)
{
    const struct sets *sets = &banks[bank];
    for (const struct set *set = sets->list; set < sets->list + sets->count; set++) {
        long long counts[COUNTERS_AT_ONCE_MAX];
        const bool is_read = set->count && sets->papi->read(set->handle, counts) == PAPI_OK;
        for (size_t i = 0; i < set->count; i++)
            values[set->recipes[i]] = is_read ? number_of(counts[i]) : NAN;
    }
}
