/* The global definitions, kept as they came and looked up by id. */
#include <inttypes.h>

#include "lib/base/compare.h"
#include "lib/formats/otf2_conventions.h"
#include "lib/formats/otf2_reader/archive.h"

#define BATCH 64 /* a group may have a million members */

static char *property_key(enum record_type type, uint64_t owner, const char *name)
{
    return g_strdup_printf("%d %" PRIu64 " %s", type, owner, name);
}

const struct record *defined(const struct archive *archive, enum record_type type, uint64_t id)
{
    return g_hash_table_lookup(archive->definitions[type], id_key(id));
}

const char *defined_text(struct archive *archive, uint64_t id)
{
    const struct record *string = defined(archive, DEF_STRING, id);
    const char *text = string ? (const char *)RECORD_TAIL(string, id) : NULL;
    return text ? trace_text(&archive->trace, text, strlen(text)) : NULL;
}

const char *defined_name(struct archive *archive, enum record_type type, uint64_t id)
{
    const struct record *record = defined(archive, type, id);
    return record ? defined_text(archive, record->named.name) : NULL;
}

const struct record *defined_property(struct archive *archive, enum record_type type,
                                      uint64_t owner, const char *name)
{
    g_autofree char *key = property_key(type, owner, name);
    return g_hash_table_lookup(archive->properties, key);
}

const char *archive_creator(const struct archive *archive)
{
    return (const char *)RECORD_TAIL(defined(archive, DEF_ANCHOR, 0), anchor);
}

static int compare_ids(const void *a, const void *b)
{
    uint64_t first = (*(struct record *const *)a)->id, second = (*(struct record *const *)b)->id;
    return COMPARE(first, second);
}

GPtrArray *defined_all(const struct archive *archive, enum record_type type)
{
    GPtrArray *all = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, archive->definitions[type]);
    for (void *record; g_hash_table_iter_next(&each, NULL, &record);)
        g_ptr_array_add(all, record);
    g_ptr_array_sort(all, compare_ids);
    return all;
}

static struct record *copy_of(const struct record *record)
{
    struct record *copy = g_malloc0(MAX(RECORD_BYTES(record), sizeof *record));
    return memcpy(copy, record, RECORD_BYTES(record));
}

static void keep(struct archive *archive, const struct record *record)
{
    if (record->type >= DEF_COUNT) {
        const char *name = defined_text(archive, record->property.name);
        if (archive->is_own && name)
            g_hash_table_insert(archive->properties,
                                property_key(record->type, record->property.owner, name),
                                copy_of(record));
        return;
    }
    g_hash_table_insert(archive->definitions[record->type], id_key(record->id), copy_of(record));
    if (record->type == DEF_GROUP && record->group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
        g_hash_table_insert(archive->definitions[DEF_RANKS], id_key(record->group.paradigm),
                            copy_of(record));
}

static bool fetch(struct archive *archive, enum errand_kind kind, const char *suffix,
                  uint64_t *count, struct error *err)
{
    g_autoptr(GByteArray) records = g_byte_array_new();
    const struct errand errand = {.kind = kind, .count = BATCH};
    if (!worker_run(archive->worker, &errand, records, count, err)) {
        g_autofree char *path = g_strconcat(archive->stem, suffix, NULL);
        return files_damaged(err, path, "%s", err->message);
    }
    for (size_t at = 0; at < records->len;) {
        const struct record *record = (const void *)(records->data + at);
        keep(archive, record);
        at += RECORD_BYTES(record);
    }
    return true;
}

static bool check_counts(struct archive *archive, uint64_t total, struct error *err)
{
    const struct record *anchor = defined(archive, DEF_ANCHOR, 0);
    const struct record *clock = defined(archive, DEF_CLOCK, 0);
    guint locations = g_hash_table_size(archive->definitions[DEF_LOCATION]);
    g_autofree char *path = g_strconcat(archive->stem, ".def", NULL);
    if (total != anchor->anchor.definitions || locations != anchor->anchor.locations)
        return files_damaged(err, path,
                             "it has %" PRIu64 " definitions and %u locations, but %s.otf2 "
                             "promises %" PRIu64 " and %" PRIu64,
                             total, locations, archive->stem, anchor->anchor.definitions,
                             anchor->anchor.locations);
    if (!clock || clock->clock.ticks_per_s == 0)
        return files_damaged(err, path, "it does not say how fast its clock runs");
    return true;
}

bool definitions_read(struct archive *archive, struct error *err)
{
    for (size_t type = 0; type < DEF_COUNT; type++)
        archive->definitions[type] = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    archive->properties = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    uint64_t count, bytes, total = 0;
    if (!fetch(archive, ERRAND_OPEN, ".otf2", &count, err) ||
        !files_check_global(archive, &bytes, err))
        return false;
    if (defined(archive, DEF_CONVENTIONS, 1))
        return error_set(err, ERROR_INVALID,
                         "%s.otf2 follows a later version of perfd's conventions "
                         "than " ARCHIVE_CONVENTIONS_VERSION
                         ", the last that this perfd knows; use a newer perfd",
                         archive->stem);
    archive->is_own = defined(archive, DEF_CONVENTIONS, 0) != NULL;
    do {
        if (!fetch(archive, ERRAND_DEFINITIONS, ".def", &count, err))
            return false;
        total += count;
    } while (count == BATCH && total <= bytes);
    return check_counts(archive, total, err);
}

void definitions_free(struct archive *archive)
{
    for (size_t type = 0; type < DEF_COUNT; type++)
        g_clear_pointer(&archive->definitions[type], g_hash_table_unref);
    g_clear_pointer(&archive->properties, g_hash_table_unref);
}
