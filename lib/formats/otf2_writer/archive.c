#include <errno.h>
#include <setjmp.h>

#include "lib/formats/otf2_write.h"
#include "lib/formats/otf2_writer/out.h"

#define TICKS_PER_S 1000000000
#define DEFINITION_BYTES_PER_LOCATION 10 /* libotf2's rule, so that a group fits into a chunk */
#define WARNINGS_BYTES_MAX 65536

struct escape {
    jmp_buf place;
    struct error *err;
};

/* On a full disk libotf2 tells only this callback, and may crash if it goes on. */
G_GNUC_PRINTF(6, 0)
static OTF2_ErrorCode on_error(void *data, const char *file G_GNUC_UNUSED,
                               uint64_t line G_GNUC_UNUSED, const char *function G_GNUC_UNUSED,
                               OTF2_ErrorCode code, const char *format, va_list arguments)
{
    struct escape *escape = data;
    int cause = errno;
    char text[512] = "";
    if (code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    if (format)
        g_vsnprintf(text, sizeof text, format, arguments);
    if (cause && code >= OTF2_ERROR_E2BIG && code <= OTF2_ERROR_EXDEV)
        error_set(escape->err, ERROR_FAILED, "%s", g_strerror(cause));
    else
        error_set(escape->err, ERROR_FAILED, "libotf2 says: %s: %s",
                  OTF2_Error_GetDescription(code), text);
    longjmp(escape->place, 1);
}

static OTF2_FlushType always_flush(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                                   OTF2_LocationRef location G_GNUC_UNUSED,
                                   void *caller G_GNUC_UNUSED, bool is_final G_GNUC_UNUSED)
{
    return OTF2_FLUSH;
}

/* A writer that is refused a second chunk flushes its first. */
static void *lend_chunk(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                        OTF2_LocationRef location G_GNUC_UNUSED, void **lent, uint64_t bytes)
{
    if (*lent)
        return NULL;
    return *lent = g_malloc(bytes);
}

static void take_chunk_back(void *data G_GNUC_UNUSED, OTF2_FileType type G_GNUC_UNUSED,
                            OTF2_LocationRef location G_GNUC_UNUSED, void **lent,
                            bool is_final G_GNUC_UNUSED)
{
    g_free(g_steal_pointer(lent));
}

static OTF2_Archive *open_archive(const char *path, guint locations)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    name[strlen(name) - strlen(OTF2_SUFFIX)] = '\0';
    uint64_t needed = (uint64_t)locations * DEFINITION_BYTES_PER_LOCATION;
    OTF2_Archive *archive = OTF2_Archive_Open(
        folder, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
        MIN((needed / OTF2_CHUNK_SIZE_MIN + 1) * OTF2_CHUNK_SIZE_MIN, OTF2_CHUNK_SIZE_MAX),
        OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    return archive;
}

/* Looking for strays is the first part of the whole. */
struct whole {
    struct progress progress;
    struct progress *shown;
    uint64_t total;
};

static void show_whole(struct progress *progress, uint64_t done, uint64_t total G_GNUC_UNUSED)
{
    const struct whole *whole = (struct whole *)progress;
    progress_tell(whole->shown, done, whole->total);
}

static bool write_locations(struct out *out, OTF2_Archive *archive, struct progress *progress,
                            OTF2_TimeStamp *length, struct error *err)
{
    uint64_t done = strays_events_to_read(out->trace);
    struct whole whole = {.progress.show = show_whole, .shown = progress, .total = done};
    for (guint i = 0; i < out->trace->locations->len; i++)
        whole.total += TRACE_LOCATION(out->trace, i)->events;
    out->strays = strays_find(out->trace, &whole.progress, err);
    if (!out->strays)
        return false;
    GArray *locations = out_system_locations(out->system);
    OTF2_Archive_OpenEvtFiles(archive);
    for (guint i = 0; i < locations->len; i++) {
        out->location = &g_array_index(locations, struct out_location, i);
        out->events = OTF2_Archive_GetEvtWriter(archive, out->location->ref);
        out->now = 0;
        if (out->location->index != TRACE_NONE &&
            !out_events(out, progress, &done, whole.total, err))
            return false;
        *length = MAX(*length, out->now);
        OTF2_EvtWriter_GetNumberOfEvents(out->events, &out->location->events);
        OTF2_Archive_CloseEvtWriter(archive, out->events);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    return true;
}

/* Events use the global numbers, but readers expect these files. */
static void write_local_definitions(const struct out *out, OTF2_Archive *archive)
{
    GArray *locations = out_system_locations(out->system);
    OTF2_Archive_OpenDefFiles(archive);
    for (guint i = 0; i < locations->len; i++) {
        OTF2_LocationRef ref = g_array_index(locations, struct out_location, i).ref;
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, ref));
    }
    OTF2_Archive_CloseDefFiles(archive);
}

static bool has_paradigm(const struct trace *trace, OTF2_Paradigm paradigm)
{
    for (guint i = 0; i < trace->regions->len; i++)
        if (out_paradigm_of(TRACE_REGION(trace, i)) == paradigm)
            return true;
    return false;
}

static void define_template(struct out *out, OTF2_ParadigmProperty property, const char *text)
{
    OTF2_GlobalDefWriter_WriteParadigmProperty(
        out->definitions, OTF2_PARADIGM_MPI, property, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = out_string(out, text)});
}

static void define_paradigms(struct out *out)
{
    if (out_system_launches(out->system)->len || has_paradigm(out->trace, OTF2_PARADIGM_MPI)) {
        OTF2_GlobalDefWriter_WriteParadigm(out->definitions, OTF2_PARADIGM_MPI,
                                           out_string(out, "MPI"), OTF2_PARADIGM_CLASS_PROCESS);
        define_template(out, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE, "Comm ${id}");
        define_template(out, OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE, "Win ${id}");
    }
    if (has_paradigm(out->trace, OTF2_PARADIGM_OPENMP))
        OTF2_GlobalDefWriter_WriteParadigm(out->definitions, OTF2_PARADIGM_OPENMP,
                                           out_string(out, "OpenMP"),
                                           OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN);
    if (has_paradigm(out->trace, OTF2_PARADIGM_KOKKOS))
        OTF2_GlobalDefWriter_WriteParadigm(out->definitions, OTF2_PARADIGM_KOKKOS,
                                           out_string(out, "Kokkos"),
                                           OTF2_PARADIGM_CLASS_ACCELERATOR);
}

static void write_definitions(struct out *out, OTF2_Archive *archive, OTF2_TimeStamp length)
{
    int64_t start_ns = out->trace->start_ns;
    out->definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    OTF2_GlobalDefWriter_WriteClockProperties(out->definitions, TICKS_PER_S, 0, length,
                                              start_ns > 0 ? (uint64_t)start_ns
                                                           : OTF2_UNDEFINED_TIMESTAMP);
    out_strings_define(out);
    define_paradigms(out);
    out_system_define(out);
    out_regions_define(out);
    out_comms_define(out);
    out_metrics_define(out);
}

static void write_warnings(const struct trace *trace, OTF2_Archive *archive)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < trace->warnings->len; i++) {
        g_autofree char *line = g_strdelimit(g_strdup(trace->warnings->pdata[i]), "\n", ' ');
        if (lines->len + strlen(line) < WARNINGS_BYTES_MAX)
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", line);
    }
    if (lines->len)
        OTF2_Archive_SetProperty(archive, ARCHIVE_WARNINGS, lines->str, false);
}

static void write_properties(const struct out *out, OTF2_Archive *archive)
{
    OTF2_Archive_SetCreator(archive, "perfd " PACKAGE_VERSION);
    OTF2_Archive_SetBoolProperty(archive, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                 strays_all_is_matched(out->strays) && !out->has_gaps &&
                                     !out->unwritable && !out_system_lacks_ranks(out->system),
                                 false);
    /* Threads have their regions, but no events of forks, creation and locks. */
    static const char *const of_threads[] = {"OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
                                             "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE",
                                             "OTF2::THREAD_LOCK_EVENT_COMPLETE"};
    bool is_serial =
        !out_system_has_threads(out->system) && !has_paradigm(out->trace, OTF2_PARADIGM_OPENMP);
    for (size_t i = 0; i < G_N_ELEMENTS(of_threads); i++)
        OTF2_Archive_SetBoolProperty(archive, of_threads[i], is_serial, false);
    OTF2_Archive_SetProperty(archive, ARCHIVE_CONVENTIONS, ARCHIVE_CONVENTIONS_VERSION, false);
    write_warnings(out->trace, archive);
}

static void begin_parts(struct out *out)
{
    out->attributes = OTF2_AttributeList_New();
    out->strings = out_strings_create();
    out_string(out, ""); /* tools take string 0 for the empty one */
    out->regions = out_regions_create();
    out->metrics = out_metrics_create();
    out->comms = out_comms_create(out);
    out->rma = out_rma_create();
}

static void end_parts(struct out *out)
{
    out_rma_destroy(out->rma);
    out_comms_destroy(out->comms);
    out_metrics_destroy(out->metrics);
    out_regions_destroy(out->regions);
    out_strings_destroy(out->strings);
    OTF2_AttributeList_Delete(out->attributes);
    strays_destroy(out->strays);
    out_system_destroy(out->system);
}

static bool write_archive(struct trace *trace, const char *path, struct progress *progress,
                          struct error *err)
{
    struct out out = {.trace = trace, .system = out_system_create(trace, err)};
    if (!out.system)
        return false;
    begin_parts(&out);
    OTF2_Archive *archive = open_archive(path, out_system_locations(out.system)->len);
    OTF2_TimeStamp length = 0;
    if (!write_locations(&out, archive, progress, &length, err))
        return false;
    if (out.unwritable)
        trace_warn(trace,
                   "the OTF2 archive lacks %" G_GUINT64_FORMAT " MPI event(s) whose peer is "
                   "unknown or belongs to another launch; their calls are in it",
                   out.unwritable);
    write_local_definitions(&out, archive);
    write_definitions(&out, archive, length);
    write_properties(&out, archive);
    OTF2_Archive_Close(archive);
    end_parts(&out);
    return true;
}

bool otf2_write(struct trace *trace, const char *path, struct progress *progress, struct error *err)
{
    if (trace->locations->len == 0)
        return error_set(err, ERROR_NOT_FOUND, "the trace has no events");
    static struct escape escape;
    escape.err = err;
    OTF2_Error_RegisterCallback(on_error, &escape);
    if (setjmp(escape.place))
        return false;
    return write_archive(trace, path, progress, err);
}
