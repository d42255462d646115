#include "lib/model/definitions.h"

#include "lib/base/enum_names.h"
#include "lib/base/hash.h"
#include "lib/base/text.h"
#include "lib/model/path_index.h"
#include "schema/kind_names.h"

#define ENTRY_BYTES 40 /* about what a definition takes, and again its place in a table */

/* All text is interned, so every key below is compared by its pointers. */
struct definitions {
    GStringChunk *text;
    GHashTable *texts; /* the set of those in it */
    uint64_t text_bytes;
    struct definition_lists lists;
    GHashTable *regions;
    GHashTable *metrics;
    GHashTable *sites;
    struct path_index *paths;
    GHashTable *origins;
    GHashTable *listings;
    GHashTable *passages;
};

static guint mix(const void *a, const void *b, uint64_t c)
{
    return hash_triple((uintptr_t)a, (uintptr_t)b, c);
}

static guint region_hash(const void *key)
{
    const struct region *region = key;
    return mix(region->name, NULL, region->kind);
}

static gboolean region_equal(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    return a->name == b->name && a->kind == b->kind;
}

static guint metric_hash(const void *key)
{
    return mix(((const struct metric *)key)->name, NULL, 0);
}

static gboolean metric_equal(const void *left, const void *right)
{
    return ((const struct metric *)left)->name == ((const struct metric *)right)->name;
}

static guint passage_hash(const void *key)
{
    return mix(((const struct passage *)key)->text, NULL, 0);
}

static gboolean passage_equal(const void *left, const void *right)
{
    return ((const struct passage *)left)->text == ((const struct passage *)right)->text;
}

static guint site_hash(const void *key)
{
    const struct site *site = key;
    return mix(site->module, site->build_id, site->offset);
}

static gboolean site_equal(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    return a->module == b->module && a->build_id == b->build_id && a->offset == b->offset;
}

static guint origin_hash(const void *key)
{
    const struct origin *origin = key;
    return mix(origin->region, origin->file, origin->line);
}

static gboolean origin_equal(const void *left, const void *right)
{
    const struct origin *a = left, *b = right;
    return a->region == b->region && a->file == b->file && a->line == b->line;
}

static guint listing_hash(const void *key)
{
    const struct listing *listing = key;
    return mix(listing->region, listing->text, listing->first_line);
}

static gboolean listing_equal(const void *left, const void *right)
{
    const struct listing *a = left, *b = right;
    return a->region == b->region && a->file == b->file && a->first_line == b->first_line &&
           a->line_count == b->line_count && a->text == b->text;
}

struct definitions *definitions_create(void)
{
    struct definitions *definitions = g_atomic_rc_box_new(struct definitions);
    *definitions = (struct definitions){
        .text = g_string_chunk_new(4096),
        .texts = g_hash_table_new(g_str_hash, g_str_equal),
        .lists = {g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(),
                  g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new()},
        .regions = g_hash_table_new_full(region_hash, region_equal, g_free, NULL),
        .metrics = g_hash_table_new_full(metric_hash, metric_equal, g_free, NULL),
        .sites = g_hash_table_new_full(site_hash, site_equal, g_free, NULL),
        .paths = path_index_create(),
        .origins = g_hash_table_new_full(origin_hash, origin_equal, g_free, NULL),
        .listings = g_hash_table_new_full(listing_hash, listing_equal, g_free, NULL),
        .passages = g_hash_table_new_full(passage_hash, passage_equal, g_free, NULL),
    };
    definitions_path(definitions, NULL, definitions_region(definitions, WIRE_ROOT, WIRE_ROOT_NAME),
                     NULL);
    return definitions;
}

struct definitions *definitions_ref(struct definitions *definitions)
{
    return g_atomic_rc_box_acquire(definitions);
}

static void clear(void *data)
{
    struct definitions *definitions = data;
    g_hash_table_unref(definitions->regions);
    g_hash_table_unref(definitions->metrics);
    g_hash_table_unref(definitions->sites);
    path_index_destroy(definitions->paths);
    g_hash_table_unref(definitions->origins);
    g_hash_table_unref(definitions->listings);
    g_hash_table_unref(definitions->passages);
    definition_lists_clear(&definitions->lists);
    g_hash_table_unref(definitions->texts);
    g_string_chunk_free(definitions->text);
}

void definitions_unref(struct definitions *definitions)
{
    g_atomic_rc_box_release_full(definitions, clear);
}

const struct definition_lists *definitions_lists(const struct definitions *definitions)
{
    return &definitions->lists;
}

struct definition_lists definition_lists_copy(const struct definition_lists *lists)
{
    return (struct definition_lists){
        .regions = g_ptr_array_copy(lists->regions, NULL, NULL),
        .metrics = g_ptr_array_copy(lists->metrics, NULL, NULL),
        .sites = g_ptr_array_copy(lists->sites, NULL, NULL),
        .paths = g_ptr_array_copy(lists->paths, NULL, NULL),
        .origins = g_ptr_array_copy(lists->origins, NULL, NULL),
        .listings = g_ptr_array_copy(lists->listings, NULL, NULL),
        .passages = g_ptr_array_copy(lists->passages, NULL, NULL),
    };
}

void definition_lists_clear(struct definition_lists *lists)
{
    g_ptr_array_unref(lists->regions);
    g_ptr_array_unref(lists->metrics);
    g_ptr_array_unref(lists->sites);
    g_ptr_array_unref(lists->paths);
    g_ptr_array_unref(lists->origins);
    g_ptr_array_unref(lists->listings);
    g_ptr_array_unref(lists->passages);
}

const char *definitions_text(struct definitions *definitions, const char *bytes, size_t length)
{
    g_autofree char *valid = text_valid(bytes, length);
    char *text = g_hash_table_lookup(definitions->texts, valid);
    if (!text) {
        g_hash_table_add(definitions->texts,
                         text = g_string_chunk_insert(definitions->text, valid));
        definitions->text_bytes += strlen(text) + 1;
    }
    return text;
}

uint64_t definitions_weight(const struct definitions *definitions)
{
    const struct definition_lists *lists = &definitions->lists;
    const uint64_t count = (uint64_t)lists->regions->len + lists->metrics->len + lists->sites->len +
                           lists->paths->len + lists->origins->len + lists->listings->len +
                           lists->passages->len;
    return definitions->text_bytes +
           (count * 2 + g_hash_table_size(definitions->texts)) * ENTRY_BYTES;
}

static const char *intern(struct definitions *definitions, const char *text)
{
    return text ? definitions_text(definitions, text, strlen(text)) : NULL;
}

static const void *find_or_add(GHashTable *table, GPtrArray *list, const void *wanted, size_t size)
{
    void *found = g_hash_table_lookup(table, wanted);
    if (!found) {
        found = g_memdup2(wanted, size);
        g_hash_table_add(table, found);
        g_ptr_array_add(list, found);
    }
    return found;
}

const struct region *definitions_region(struct definitions *definitions, enum wire_kind kind,
                                        const char *name)
{
    GPtrArray *list = definitions->lists.regions;
    const struct region wanted = {list->len, kind, intern(definitions, name)};
    return find_or_add(definitions->regions, list, &wanted, sizeof wanted);
}

static enum metric_use use_of(const char *name)
{
    static const struct {
        const char *name;
        enum metric_use use;
    } uses[] = {
        {WIRE_BYTES_SENT, METRIC_PAYLOAD},      {WIRE_COLLECTIVE_BYTES, METRIC_PAYLOAD},
        {WIRE_ONE_SIDED_BYTES, METRIC_PAYLOAD}, {WIRE_BYTES_READ, METRIC_PAYLOAD},
        {WIRE_BYTES_WRITTEN, METRIC_PAYLOAD},   {WIRE_CPU_S, METRIC_CPU},
        {WIRE_RUN_QUEUE_S, METRIC_RUN_QUEUE},   {WIRE_VOLUNTARY_SWITCHES, METRIC_SLEEPS},
        {WIRE_IO_READ_BYTES, METRIC_IO},        {WIRE_IO_WRITTEN_BYTES, METRIC_IO},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++)
        if (strcmp(name, uses[i].name) == 0)
            return uses[i].use;
    return METRIC_OTHER;
}

const struct metric *definitions_metric(struct definitions *definitions, const char *name)
{
    GPtrArray *list = definitions->lists.metrics;
    const struct metric wanted = {list->len, intern(definitions, name), use_of(name)};
    return find_or_add(definitions->metrics, list, &wanted, sizeof wanted);
}

const struct passage *definitions_passage(struct definitions *definitions, const char *text)
{
    GPtrArray *list = definitions->lists.passages;
    const struct passage wanted = {list->len, intern(definitions, text)};
    return find_or_add(definitions->passages, list, &wanted, sizeof wanted);
}

const struct site *definitions_site(struct definitions *definitions, const struct site *like)
{
    GPtrArray *list = definitions->lists.sites;
    const struct site wanted = {
        .id = list->len,
        .module = intern(definitions, like->module ? like->module : ""),
        .build_id = intern(definitions, like->build_id ? like->build_id : ""),
        .offset = like->offset,
        .function = intern(definitions, like->function),
        .signature = intern(definitions, like->signature),
        .file = intern(definitions, like->file),
        .line = like->line,
    };
    return find_or_add(definitions->sites, list, &wanted, sizeof wanted);
}

const struct path *definitions_path(struct definitions *definitions, const struct path *parent,
                                    const struct region *region, const struct site *site)
{
    GPtrArray *list = definitions->lists.paths;
    const struct path *path =
        path_index_find_or_add(definitions->paths, &(struct path){list->len, parent, region, site});
    if (path->id == list->len)
        g_ptr_array_add(list, (void *)path);
    return path;
}

const struct origin *definitions_origin(struct definitions *definitions, const struct origin *like)
{
    GPtrArray *list = definitions->lists.origins;
    const struct origin wanted = {list->len, like->region, intern(definitions, like->file),
                                  like->line};
    return find_or_add(definitions->origins, list, &wanted, sizeof wanted);
}

const struct listing *definitions_listing(struct definitions *definitions,
                                          const struct listing *like)
{
    GPtrArray *list = definitions->lists.listings;
    struct listing wanted = *like;
    wanted.id = list->len;
    wanted.file = intern(definitions, like->file);
    wanted.text = intern(definitions, like->text);
    return find_or_add(definitions->listings, list, &wanted, sizeof wanted);
}

bool site_is_in_perfd(const struct site *site)
{
    const char *slash = strrchr(site->module, '/');
    return slash && (g_str_has_prefix(slash, "/libperfd") || strstr(site->module, "/perfd/mpi-") ||
                     strstr(site->module, "/perfd/_native."));
}

const char *region_kind_name(enum wire_kind kind)
{
    return kind_names[kind];
}

enum wire_kind region_kind_named(const char *name)
{
    return ENUM_NAMED(kind_names, name, WIRE_REGION);
}
