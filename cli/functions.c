#include "cli/functions.h"

#include "cli/fields.h"
#include "cli/source.h"
#include "cli/symbols.h"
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

json_t *functions_ask(asker *ask, void *context, json_t *request, struct error *err)
{
    json_auto_t *asked = json_copy(request);
    json_auto_t *by_name = json_object();
    struct naming naming = {symbols_create(), json_array(), by_name, CONTROL_REQUEST_MAX / 4 * 3};
    json_object_set_new(asked, "functions", naming.given);
    json_t *result = NULL;
    for (int round = 1;; round++) {
        json_object_set_new(asked, "ask_names", json_boolean(round < ROUNDS_MAX));
        result = ask(context, asked, err);
        const json_t *modules = json_object_get(result, "unnamed");
        if (!modules || round == ROUNDS_MAX)
            break;
        for (size_t i = 0; i < json_array_size(modules); i++)
            name_module(&naming, json_array_get(modules, i));
        json_decref(result);
    }
    symbols_destroy(naming.symbols);
    return result;
}

struct question {
    struct source *source;
    const char *analysis;
};

static json_t *ask_source(void *context, json_t *request, struct error *err)
{
    const struct question *question = context;
    return source_analyse(question->source, question->analysis, request, err);
}

json_t *functions_analyse(struct source *source, const char *analysis, json_t *request,
                          struct error *err)
{
    return functions_ask(ask_source, &(struct question){source, analysis}, request, err);
}
