#include "lib/formats/otf2_reader/library.h"

#include <stdio.h>

#include "lib/base/hash.h"
#include "lib/formats/otf2_conventions.h"

#define OUTCOME_WORDS_MAX ((size_t)32 << 20)

/* A location whose file is open. */
struct open_location {
    uint64_t id;
    uint64_t position;
    OTF2_EvtReader *reader;
};

struct library {
    const char *anchor;
    OTF2_Reader *reader;
    OTF2_GlobalDefReader *definitions;
    OTF2_EvtReaderCallbacks *event_callbacks;
    GHashTable *open_locations;
    uint64_t *words; /* of the outcome */
    size_t used, capacity, latest_record;
    char cause[400]; /* of the errand's first error; later ones only pass it on */
};

static uint64_t *extend(struct library *library, size_t words)
{
    if (library->used + words > OUTCOME_WORDS_MAX) {
        g_strlcpy(library->cause, "its records are too long", sizeof library->cause);
        return NULL;
    }
    if (library->used + words > library->capacity) {
        library->capacity = 2 * (library->used + words);
        library->words = g_renew(uint64_t, library->words, library->capacity);
    }
    library->used += words;
    return library->words + library->used - words;
}

OTF2_CallbackCode library_put(struct library *library, enum record_type type,
                              const uint64_t *fields, size_t count)
{
    library->latest_record = library->used;
    uint64_t *words = extend(library, count + 1);
    if (!words)
        return OTF2_CALLBACK_INTERRUPT;
    memcpy(words, (const uint32_t[]){type, (uint32_t)count}, sizeof *words);
    for (size_t i = 0; i < count; i++)
        words[i + 1] = fields[i];
    return OTF2_CALLBACK_SUCCESS;
}

OTF2_CallbackCode library_put_tail(struct library *library, const void *bytes, size_t size)
{
    size_t count = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    uint64_t *words = extend(library, count);
    if (!words || count == 0)
        return words ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
    words[count - 1] = 0;
    memcpy(words, bytes, size);
    ((struct record *)(library->words + library->latest_record))->words += (uint32_t)count;
    return OTF2_CALLBACK_SUCCESS;
}

uint64_t library_word(OTF2_Type type, OTF2_AttributeValue value)
{
    switch (type) {
    case OTF2_TYPE_UINT8:
        return value.uint8;
    case OTF2_TYPE_UINT16:
        return value.uint16;
    case OTF2_TYPE_INT8:
        return (uint64_t)(int64_t)value.int8;
    case OTF2_TYPE_INT16:
        return (uint64_t)(int64_t)value.int16;
    case OTF2_TYPE_INT32:
        return (uint64_t)(int64_t)value.int32;
    case OTF2_TYPE_UINT64:
    case OTF2_TYPE_INT64:
    case OTF2_TYPE_DOUBLE:
    case OTF2_TYPE_LOCATION:
        return value.uint64;
    default:
        return value.uint32;
    }
}

static OTF2_ErrorCode G_GNUC_PRINTF(6, 0)
    note_error(void *data, const char *file G_GNUC_UNUSED, uint64_t line G_GNUC_UNUSED,
               const char *function G_GNUC_UNUSED, OTF2_ErrorCode code, const char *format,
               va_list arguments)
{
    struct library *library = data;
    if (*library->cause || code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    g_autofree char *text = format ? g_strdup_vprintf(format, arguments) : g_strdup("");
    snprintf(library->cause, sizeof library->cause, "libotf2 says: %s: %s",
             OTF2_Error_GetDescription(code), g_strchomp(text));
    return code;
}

struct library *library_create(const char *anchor)
{
    struct library *library = g_new0(struct library, 1);
    library->anchor = anchor;
    library->event_callbacks = library_event_callbacks();
    library->open_locations = g_hash_table_new_full(hash_wide, g_int64_equal, NULL, g_free);
    OTF2_Error_RegisterCallback(note_error, library);
    return library;
}

static void put_conventions(struct library *library)
{
    char *version = NULL, *warnings = NULL;
    if (!OTF2_Reader_GetProperty(library->reader, ARCHIVE_CONVENTIONS, &version)) {
        bool warns = !OTF2_Reader_GetProperty(library->reader, ARCHIVE_WARNINGS, &warnings);
        PUT(library, DEF_CONVENTIONS, strcmp(version, ARCHIVE_CONVENTIONS_VERSION) != 0);
        library_put_tail(library, warns ? warnings : "", warns ? strlen(warnings) + 1 : 1);
    }
    *library->cause = '\0'; /* a property that is absent is no error */
    free(version);
    free(warnings);
}

static bool open_anchor(struct library *library)
{
    OTF2_Reader *reader = library->reader = OTF2_Reader_Open(library->anchor);
    uint64_t locations, definitions, chunk_bytes, unused;
    OTF2_FileSubstrate substrate;
    char *creator = NULL;
    if (!reader || OTF2_Reader_SetSerialCollectiveCallbacks(reader) ||
        OTF2_Reader_GetNumberOfLocations(reader, &locations) ||
        OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &definitions) ||
        OTF2_Reader_GetChunkSize(reader, &chunk_bytes, &unused) ||
        OTF2_Reader_GetFileSubstrate(reader, &substrate) ||
        OTF2_Reader_GetCreator(reader, &creator) || OTF2_Reader_OpenDefFiles(reader) ||
        OTF2_Reader_OpenEvtFiles(reader))
        return false;
    PUT(library, DEF_ANCHOR, 0, locations, definitions, chunk_bytes,
        substrate == OTF2_SUBSTRATE_POSIX);
    library_put_tail(library, creator ? creator : "", creator ? strlen(creator) + 1 : 1);
    free(creator);
    put_conventions(library);
    return true;
}

static bool read_definitions(struct library *library, uint64_t most, uint64_t *count)
{
    if (!library->definitions) {
        library->definitions = OTF2_Reader_GetGlobalDefReader(library->reader);
        if (!library->definitions ||
            OTF2_Reader_RegisterGlobalDefCallbacks(library->reader, library->definitions,
                                                   library_definition_callbacks(), library))
            return false;
    }
    return !OTF2_Reader_ReadGlobalDefinitions(library->reader, library->definitions, most, count);
}

static bool read_local_definitions(struct library *library, const struct errand *errand,
                                   uint64_t *count)
{
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(library->reader, errand->location);
    return reader &&
           !OTF2_Reader_ReadLocalDefinitions(library->reader, reader, errand->count, count) &&
           !OTF2_Reader_CloseDefReader(library->reader, reader);
}

static void release(struct library *library, uint64_t id)
{
    const struct open_location *location = g_hash_table_lookup(library->open_locations, &id);
    if (location)
        OTF2_Reader_CloseEvtReader(library->reader, location->reader);
    g_hash_table_remove(library->open_locations, &id);
}

/* Goes to the last event that has been read, since the next one may not exist. */
static bool resume(OTF2_EvtReader *reader, uint64_t position)
{
    uint64_t count;
    return position == 0 || (!OTF2_EvtReader_Seek(reader, position) &&
                             !OTF2_EvtReader_ReadEvents(reader, 1, &count) && count == 1);
}

static struct open_location *open_at(struct library *library, uint64_t id, uint64_t position)
{
    struct open_location *location = g_hash_table_lookup(library->open_locations, &id);
    if (location && location->position == position)
        return location;
    release(library, id);
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(library->reader, id);
    if (!reader)
        return NULL;
    location = g_memdup2(&(struct open_location){id, position, reader}, sizeof *location);
    g_hash_table_insert(library->open_locations, &location->id, location);
    bool is_ready = resume(reader, position) &&
                    !OTF2_EvtReader_SetCallbacks(reader, library->event_callbacks, library);
    return is_ready ? location : NULL;
}

static bool read_events(struct library *library, const struct errand *errand, uint64_t *count)
{
    struct open_location *location = open_at(library, errand->location, errand->position);
    bool has_read = location && !OTF2_EvtReader_ReadEvents(location->reader, errand->count, count);
    if (has_read)
        location->position += *count;
    if (!has_read || !errand->keeps_file || *count < errand->count)
        release(library, errand->location);
    return has_read;
}

static bool run(struct library *library, const struct errand *errand, uint64_t *count)
{
    switch (errand->kind) {
    case ERRAND_OPEN:
        return open_anchor(library);
    case ERRAND_DEFINITIONS:
        return read_definitions(library, errand->count, count);
    case ERRAND_LOCAL_DEFINITIONS:
        return read_local_definitions(library, errand, count);
    case ERRAND_EVENTS:
        return read_events(library, errand, count);
    default:
        release(library, errand->location);
        return true;
    }
}

const void *library_run(struct library *library, const struct errand *errand,
                        struct outcome *outcome)
{
    library->used = 0;
    *library->cause = '\0';
    *outcome = (struct outcome){0};
    if (run(library, errand, &outcome->count) && !*library->cause) {
        outcome->bytes = library->used * sizeof *library->words;
        return library->words;
    }
    const char *cause = *library->cause ? library->cause : "libotf2 cannot read it";
    *outcome = (struct outcome){.has_failed = true, .bytes = strlen(cause)};
    return cause;
}
