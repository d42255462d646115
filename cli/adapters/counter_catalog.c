#include "cli/adapters/counter_catalog.h"

#include <dlfcn.h>
#include <glib.h>

#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "client-lib/papi/events.h"
#include "client-lib/papi/spelling.h"
#include "lib/base/text.h"

#define PRESET_PREFIX "PAPI_"

static const struct events *load_papi(void)
{
    g_autofree char *path = installation_library(EVENTS_FILE, NULL);
    void *module = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    return module ? dlsym(module, EVENTS_SYMBOL) : NULL;
}

/* Whether it can be counted here and now. */
static void try_counter(const struct events *papi, struct recipe *recipe)
{
    if (!papi) {
        g_strlcpy(recipe->trouble, TROUBLE_NO_PAPI, sizeof recipe->trouble);
        return;
    }
    papi->describe(recipe);
    if (recipe->bank != BANK_DISTANT)
        return;
    papi->start(BANK_DISTANT, recipe, 1);
    papi->start(BANK_DISTANT, NULL, 0);
}

static json_t *trouble_of(const struct events *papi, const char *name)
{
    struct recipe recipe = {.name = name};
    if (!counter_word_find(software_counters, name))
        try_counter(papi, &recipe);
    return text_json(recipe.trouble[0] ? recipe.trouble : NULL);
}

static void add_counter(void *counters, const char *name, const char *component,
                        const char *description)
{
    json_array_append_new(counters,
                          json_pack("{so so so}", "name", text_json(name), "component",
                                    text_json(component), "description", text_json(description)));
}

static void add_component(void *components, const char *name, const char *component G_GNUC_UNUSED,
                          const char *trouble)
{
    json_array_append_new(components, json_pack("{so so}", "name", text_json(name), "unavailable",
                                                text_json(trouble[0] ? trouble : NULL)));
}

static json_t *groups_json(const struct events *papi)
{
    json_t *groups = json_array();
    for (const struct counter_word *group = counter_groups; group->name; group++) {
        struct counter_list list;
        json_t *members = json_array();
        counter_list_read(&list, group->text);
        for (size_t i = 0; i < list.count; i++)
            json_array_append_new(members,
                                  json_pack("{ss so}", "name", list.entries[i].name, "unavailable",
                                            trouble_of(papi, list.entries[i].name)));
        json_array_append_new(groups,
                              json_pack("{ss so}", "name", group->name, "counters", members));
    }
    return groups;
}

/* Returns PAPI's version, or NULL with `trouble` set. */
static const char *list_names(const struct events *papi, bool has_natives, json_t *counters,
                              char *trouble)
{
    for (const struct counter_word *word = software_counters; word->name; word++)
        add_counter(counters, word->name, "software", word->text);
    g_strlcpy(trouble, TROUBLE_NO_PAPI, TROUBLE_BYTES);
    return papi ? papi->list(has_natives, add_counter, counters, trouble) : NULL;
}

json_t *counter_catalog(bool has_natives)
{
    const struct events *papi = load_papi();
    char trouble[TROUBLE_BYTES];
    json_t *counters = json_array(), *components = json_array();
    const char *version = list_names(papi, has_natives, counters, trouble);
    for (size_t i = 0; i < json_array_size(counters); i++) {
        json_t *counter = json_array_get(counters, i);
        json_object_set_new(counter, "unavailable", trouble_of(papi, text_at(counter, "name")));
    }
    if (version)
        papi->list_components(add_component, components);
    return json_pack("{ss? so so so so}", "papi", version, "papi_unavailable",
                     text_json(version ? NULL : trouble), "components", components, "groups",
                     groups_json(papi), "counters", counters);
}

static char *nearest_name(const struct events *papi, const char *typed)
{
    char trouble[TROUBLE_BYTES];
    json_auto_t *known = json_array();
    for (const struct counter_word *group = counter_groups; group->name; group++)
        add_counter(known, group->name, "", "");
    list_names(papi, true, known, trouble);
    for (unsigned edits = 0; edits <= COUNTER_EDITS_MAX; edits++)
        for (size_t i = 0; i < json_array_size(known); i++)
            if (counter_name_is_near(typed, text_at(json_array_get(known, i), "name"), edits))
                return g_strdup(text_at(json_array_get(known, i), "name"));
    return NULL;
}

/* Whether no machine's PAPI has a name of this form unless this one's does. */
static bool is_universal(const struct events *papi, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return (!strchr(name, ':') && strcmp(lower, name) == 0) ||
           (papi && (g_str_has_prefix(name, PRESET_PREFIX) || g_str_has_prefix(name, "perf::")));
}

static bool check_name(const char *source, const char *name, size_t offset, struct error *err)
{
    const struct events *papi = load_papi();
    struct recipe recipe = {.name = name};
    try_counter(papi, &recipe);
    if (papi && !recipe.is_unknown)
        return true;
    g_autofree char *nearest = nearest_name(papi, name);
    if (nearest && g_str_has_prefix(name, nearest) && strchr(":", name[strlen(nearest)]))
        return true; /* PAPI lists it, but cannot open it here */
    if (nearest)
        return error_set(err, ERROR_INVALID, "%s:%zu: unknown counter \"%s\" (did you mean %s?)",
                         source, offset + 1, name, nearest);
    return !is_universal(papi, name) ||
           error_set(err, ERROR_INVALID,
                     "%s:%zu: unknown counter \"%s\"; perfctl counters --all lists the names",
                     source, offset + 1, name);
}

bool counter_catalog_check(const char *source, const char *text, struct error *err)
{
    struct counter_list list;
    if (!counter_list_read(&list, text) || !list.count)
        return error_set(err, ERROR_INVALID,
                         "%s must be " COUNTER_LIST_RULE ", such as ipc,page_faults", source);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.entries[i].name;
        const size_t offset = list.entries[i].offset;
        if (!list.entries[i].is_of_group && !counter_word_find(software_counters, name) &&
            !check_name(source, name, offset, err))
            return false;
    }
    return true;
}
