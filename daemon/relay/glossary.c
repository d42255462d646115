#include "daemon/relay/glossary.h"

#include "schema/link.h"

void glossary_init(struct glossary *glossary)
{
    *glossary = (struct glossary){heap_writer(), g_hash_table_new(NULL, NULL), .paths = 1};
}

void glossary_clear(struct glossary *glossary)
{
    g_bytes_unref(heap_writer_finish(&glossary->news));
    g_hash_table_unref(glossary->ids);
}

static uint32_t id_of(struct glossary *glossary, const void *key, enum wire_kind kind,
                      const char *text)
{
    uint32_t id = GPOINTER_TO_UINT(g_hash_table_lookup(glossary->ids, key));
    if (id)
        return id;
    id = g_hash_table_size(glossary->ids) + 1;
    g_hash_table_insert(glossary->ids, (void *)key, GUINT_TO_POINTER(id));
    const size_t record = wire_record_begin(&glossary->news, UPDATE_NAME);
    wire_put_uint(&glossary->news, kind);
    wire_put_string(&glossary->news, text);
    wire_record_end(&glossary->news, record);
    return id;
}

uint32_t glossary_text(struct glossary *glossary, const char *text)
{
    return text ? id_of(glossary, text, WIRE_TEXT, text) : 0;
}

uint32_t glossary_region(struct glossary *glossary, const struct region *region)
{
    return id_of(glossary, region, region->kind, region->name);
}

static void add_site(struct glossary *glossary, const struct site *site)
{
    const uint32_t module = glossary_text(glossary, site->module);
    const uint32_t build_id = glossary_text(glossary, site->build_id);
    put_record(&glossary->news, UPDATE_SITE, UINTS(module, build_id, site->offset));
}

static void add_path(struct glossary *glossary, const struct path *path)
{
    const uint32_t region = glossary_region(glossary, path->region);
    put_record(&glossary->news, UPDATE_PATH,
               UINTS(path->parent->id, region, path->site ? path->site->id + 1 : 0));
}

static void add_origin(struct glossary *glossary, const struct origin *origin)
{
    const uint32_t region = glossary_region(glossary, origin->region);
    const uint32_t file = glossary_text(glossary, origin->file);
    put_record(&glossary->news, UPDATE_ORIGIN, UINTS(region, file, origin->line));
}

void glossary_put(struct glossary *glossary, const struct job *job, struct wire_writer *out)
{
    while (glossary->sites < job->lists.sites->len)
        add_site(glossary, job->lists.sites->pdata[glossary->sites++]);
    while (glossary->paths < job->lists.paths->len)
        add_path(glossary, job->lists.paths->pdata[glossary->paths++]);
    while (glossary->origins < job->lists.origins->len)
        add_origin(glossary, job->lists.origins->pdata[glossary->origins++]);
    wire_put_bytes(out, glossary->news.data, glossary->news.size);
    glossary->news.size = 0;
}
