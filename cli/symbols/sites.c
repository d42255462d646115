#include "cli/symbols/sites.h"

#include "cli/base/fields.h"
#include "cli/symbols/symbols.h"
#include "lib/base/text.h"

static void name_site(json_t *place, struct symbols *symbols)
{
    if (!text_at(place, "module") || text_at(place, "function") || text_at(place, "file"))
        return;
    struct site site = {
        .module = text_at(place, "module"),
        .build_id = text_or(place, "build_id", ""),
        .offset = (uint64_t)integer_at(place, "offset"),
    };
    if (!symbols_resolve(&site, symbols))
        return;
    json_object_set_new(place, "function", text_json(site.function));
    json_object_set_new(place, "file", text_json(site.file));
    json_object_set_new(place, "line", site.line ? json_integer(site.line) : json_null());
}

void sites_name_from(json_t *value, struct symbols *symbols)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        sites_name_from(json_array_get(value, i), symbols);
    const char *key;
    json_t *member;
    json_object_foreach(value, key, member)
    {
        if (json_is_array(member))
            sites_name_from(member, symbols);
        else if (strcmp(key, "site") == 0)
            name_site(member, symbols);
    }
}

void sites_name(json_t *result)
{
    struct symbols *symbols = symbols_create();
    sites_name_from(result, symbols);
    symbols_destroy(symbols);
}
