#include "cli/source/functions.h"

#include "cli/source/source.h"

json_t *functions_ask(asker *ask, void *context, json_t *request, struct error *err)
{
    struct naming *naming = naming_create();
    json_t *result = naming_ask(naming, ask, context, request, err);
    naming_destroy(naming);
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
    return naming_ask(source_naming(source), ask_source, &(struct question){source, analysis},
                      request, err);
}
