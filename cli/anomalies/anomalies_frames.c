#include "cli/anomalies/anomalies_frames.h"

#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "lib/analysis/core/result.h"

char *anomalies_frame_phrase(const json_t *frame)
{
    const char *name = text_or(frame, "name", "-");
    if (text_is(frame, "kind", "sampled"))
        return g_strconcat(name, " (sampled)", NULL);
    g_autofree char *site = phrase_site(json_object_get(frame, "site"));
    return g_strconcat(name, site ? " from " : NULL, site, NULL);
}

/* Of an object with a "site"; its module's if it has none. Free it with g_free. */
static char *function_of(const json_t *frame)
{
    const json_t *site = json_object_get(frame, "site");
    return text_at(site, "function")
               ? g_strdup(text_at(site, "function"))
               : g_path_get_basename(text_or(site, "module", "(unknown code)"));
}

void anomalies_frames_name(const json_t *frames)
{
    json_t *last = json_array_get(frames, json_array_size(frames) - 1);
    if (!text_is(last, "kind", "sampled"))
        return;
    g_autofree char *function = function_of(last);
    put_text(last, "name", function);
    put(last, "site", NULL);
}

/* In a stripped file only their addresses tell callers apart. Free it with g_free. */
static char *caller_of(const json_t *frame)
{
    const json_t *site = json_object_get(frame, "site");
    return text_at(site, "function") ? function_of(frame) : phrase_site(site);
}

/* The function that all chains have `level` frames from their inner end, or from their outer one;
 * or NULL. `spared` frames at the other end do not count. Free it with g_free. */
static char *common_function(const json_t *chains, size_t level, bool is_outer, size_t spared)
{
    g_autofree char *common = NULL;
    for (size_t i = 0; i < json_array_size(chains); i++) {
        const json_t *chain = json_array_get(chains, i);
        const size_t size = json_array_size(chain);
        if (level + spared >= size)
            return NULL;
        g_autofree char *function =
            caller_of(json_array_get(chain, is_outer ? size - 1 - level : level));
        if (common && !g_str_equal(common, function))
            return NULL;
        if (!common)
            common = g_steal_pointer(&function);
    }
    return g_steal_pointer(&common);
}

static void insert_caller(json_t *frames, size_t place, const char *name)
{
    json_array_insert_new(frames, place,
                          json_pack("{ss ss sn}", "name", name, "kind", "caller", "site"));
}

void anomalies_frames_add_callers(json_t *backtrace)
{
    json_t *frames = json_object_get(backtrace, "frames");
    const json_t *chains = json_object_get(backtrace, "callers");
    size_t inner = 0, outer = 0;
    for (char *function; (function = common_function(chains, inner, false, 0)); g_free(function))
        insert_caller(frames, 1, function), inner++;
    for (char *function; (function = common_function(chains, outer, true, inner)); g_free(function))
        insert_caller(frames, 1 + outer++, function);
    bool have_more = false;
    for (size_t i = 0; i < json_array_size(chains); i++)
        have_more |= json_array_size(json_array_get(chains, i)) > inner + outer;
    if (have_more)
        insert_caller(frames, 1 + outer, "(several callers)");
    json_object_del(backtrace, "callers");
}

/* The function that most of an event's samples are in, or NULL. */
static const char *sampled_function(const json_t *samples)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    const char *most = NULL;
    for (size_t i = 0, most_count = 0; i < json_array_size(samples); i++) {
        const char *function =
            text_at(json_object_get(json_array_get(samples, i), "site"), "function");
        const size_t count =
            function ? GPOINTER_TO_SIZE(g_hash_table_lookup(counts, function)) + 1 : 0;
        if (function)
            g_hash_table_insert(counts, (void *)function, GSIZE_TO_POINTER(count));
        most = count > most_count ? function : most;
        most_count = MAX(most_count, count);
    }
    return most;
}

void anomalies_name_function(json_t *event)
{
    put_text(event, "function",
             text_is(event, "cause", "network")
                 ? NULL
                 : sampled_function(json_object_get(event, "samples")));
    json_object_del(event, "samples");
}
