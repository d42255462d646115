#include "cli/symbols/naming.h"

#include "cli/base/fields.h"
#include "cli/symbols/symbols.h"
#include "lib/base/text.h"
#include "schema/control.h"

/* A running job comes to new addresses between two requests. */
#define ROUNDS_MAX 4
#define ID_BYTES 12
#define ENTRY_BYTES 64

struct naming {
    struct symbols *symbols;
    json_t *given;     /* the request's "functions" */
    json_t *by_name;   /* their "sites" */
    size_t bytes_left; /* in the request */
};

static bool spend(struct naming *naming, size_t bytes)
{
    naming->bytes_left -= MIN(bytes, naming->bytes_left);
    return naming->bytes_left > 0;
}

static void give(struct naming *naming, const struct site *site, json_t *id)
{
    const char *key = site->signature ? site->signature : site->function ? site->function : "";
    json_t *ids = json_object_get(naming->by_name, key);
    if (!spend(naming, ID_BYTES + (ids ? 0 : ENTRY_BYTES + 2 * strlen(key))))
        return;
    if (!ids) {
        json_object_set_new_nocheck(naming->by_name, key, ids = json_array());
        json_array_append_new(naming->given,
                              json_pack("{so? so? sO}", "function", text_json(site->function),
                                        "signature", text_json(site->signature), "sites", ids));
    }
    json_array_append(ids, id);
}

static void name_module(struct naming *naming, const json_t *module)
{
    const json_t *ids = json_object_get(module, "sites");
    const json_t *offsets = json_object_get(module, "offsets");
    for (size_t i = 0; i < json_array_size(ids); i++) {
        struct site site = {
            .module = text_or(module, "module", ""),
            .build_id = text_or(module, "build_id", ""),
            .offset = (uint64_t)json_integer_value(json_array_get(offsets, i)),
        };
        symbols_resolve_function(&site, naming->symbols);
        give(naming, &site, json_array_get(ids, i));
    }
}

json_t *naming_ask(struct naming *naming, asker *ask, void *context, json_t *request,
                   struct error *err)
{
    json_auto_t *asked = request ? json_copy(request) : json_object();
    json_object_set(asked, "functions", naming->given);
    for (int round = 1;; round++) {
        json_object_set_new(asked, "ask_names", json_boolean(round < ROUNDS_MAX));
        json_t *result = ask(context, asked, err);
        const json_t *modules = json_object_get(result, "unnamed");
        if (!modules || round == ROUNDS_MAX)
            return result;
        for (size_t i = 0; i < json_array_size(modules); i++)
            name_module(naming, json_array_get(modules, i));
        json_decref(result);
    }
}

struct naming *naming_create(void)
{
    const struct naming naming = {symbols_create(), json_array(), json_object(),
                                  CONTROL_REQUEST_MAX / 4 * 3};
    return g_memdup2(&naming, sizeof naming);
}

void naming_destroy(struct naming *naming)
{
    if (!naming)
        return;
    symbols_destroy(naming->symbols);
    json_decref(naming->given);
    json_decref(naming->by_name);
    g_free(naming);
}

struct symbols *naming_symbols(const struct naming *naming)
{
    return naming->symbols;
}
