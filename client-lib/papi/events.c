/* The module's table, and the lists of what PAPI has. */
#include <stdio.h>
#include <string.h>

#include "client-lib/papi/library.h"

/* The kernel's own events, which work also where PAPI lists none for want of knowing the processor.
 */
static const struct counter_word kernel_events[] = {
    {"perf::TASK-CLOCK", "Nanoseconds that the thread ran"},
    {"perf::CPU-CLOCK", "The same, by the CPU's timer"},
    {"perf::PAGE-FAULTS", "Page faults"},
    {"perf::MINOR-FAULTS", "Page faults that needed no I/O"},
    {"perf::MAJOR-FAULTS", "Page faults that needed I/O"},
    {"perf::CONTEXT-SWITCHES", "Times that the thread left its CPU"},
    {"perf::CPU-MIGRATIONS", "Times that the thread moved to another CPU"},
    {"perf::CYCLES", "Cycles"},
    {"perf::INSTRUCTIONS", "Instructions retired"},
    {"perf::BRANCHES", "Branches retired"},
    {"perf::BRANCH-MISSES", "Branches mispredicted"},
    {"perf::CACHE-REFERENCES", "Accesses to a cache, usually the last level"},
    {"perf::CACHE-MISSES", "Misses in that cache"},
    {0},
};

static bool lists_kernel_events(const struct papi *papi)
{
    const PAPI_component_info_t *info = papi_component_of(papi, "perf_event:::");
    return info && !info->disabled;
}

static void list_one(const struct papi *papi, int code, const char *component, event_lister *lister,
                     void *context)
{
    PAPI_event_info_t info = {0};
    if (papi->get_event_info(code, &info) == PAPI_OK && info.symbol[0])
        lister(context, info.symbol, component, info.long_descr);
}

static void list_component(const struct papi *papi, int index, event_lister *lister, void *context)
{
    int code = PAPI_NATIVE_MASK;
    for (int which = PAPI_ENUM_FIRST; papi->enum_cmp_event(&code, which, index) == PAPI_OK;
         which = PAPI_ENUM_EVENTS)
        list_one(papi, code, papi->get_component_info(index)->name, lister, context);
}

static void list_natives(enum bank bank, event_lister *lister, void *context)
{
    const struct papi *papi = papi_of(bank);
    const PAPI_component_info_t *component;
    for (int i = 0; !papi->trouble[0] && (component = papi->get_component_info(i)); i++)
        if (papi_serves(component->name, bank))
            list_component(papi, i, lister, context);
}

static void list_defined(event_lister *lister, void *context)
{
    const struct papi *papi = papi_of(BANK_DIRECT);
    const int index = papi->trouble[0] ? -1 : papi->get_component_index("sde");
    if (index >= 0)
        list_component(papi, index, lister, context);
}

static const char *list(bool has_natives, event_lister *lister, void *context, char *trouble)
{
    static char version[32];
    const struct papi *papi = papi_of(BANK_DIRECT);
    memcpy(trouble, papi->trouble, TROUBLE_BYTES);
    if (trouble[0])
        return NULL;
    for (int i = 0; i < PAPI_MAX_PRESET_EVENTS; i++)
        list_one(papi, PAPI_PRESET_MASK | i, "preset", lister, context);
    if (!has_natives || !lists_kernel_events(papi))
        for (const struct counter_word *event = kernel_events; event->name; event++)
            lister(context, event->name, "perf_event", event->text);
    for (enum bank bank = 0; has_natives && bank < PAPI_BANKS; bank++)
        list_natives(bank, lister, context);
    snprintf(version, sizeof version, "%d.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION), PAPI_VERSION_REVISION(PAPI_VERSION));
    return version;
}

/* From PAPI 7 on, a GPU's component counts as disabled until someone asks for its events. */
static const char *trouble_of(const struct papi *papi, int index)
{
    int code = PAPI_NATIVE_MASK;
    const PAPI_component_info_t *info = papi->get_component_info(index);
    if (info->disabled)
        papi->enum_cmp_event(&code, PAPI_ENUM_FIRST, index);
    return info->disabled ? info->disabled_reason : "";
}

static void list_components(event_lister *lister, void *context)
{
    for (enum bank bank = 0; bank < PAPI_BANKS; bank++) {
        const struct papi *papi = papi_of(bank);
        const PAPI_component_info_t *info;
        for (int i = 0; !papi->trouble[0] && (info = papi->get_component_info(i)); i++)
            if (papi_serves(info->name, bank))
                lister(context, info->name, info->name, trouble_of(papi, i));
    }
}

__attribute__((visibility("default"))) const struct events perfd_papi = {
    events_describe, events_start, events_read, list, list_components, list_defined,
};
