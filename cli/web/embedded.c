#include "cli/web/embedded.h"

#include "cli/base/fields.h"
#include "cli/web/questions.h"
#include "lib/base/compare.h"
#include "lib/base/units.h"

#define SPREAD_PATHS_MAX 300
#define SPREAD_RANKS_IN_ALL 100000
#define SAMPLED_SHARE_LEAST 0.005
#define SAMPLED_PATHS_MAX 100
#define SAMPLED_RANKS_IN_ALL 10000
#define TREE_RANKS_MAX 16
#define TREE_PATHS_IN_ALL 10000
#define TIMELINE_COLUMNS 4096
#define TIMELINE_MARKS 10000

/* Takes `options`, and returns the reply, borrowed. */
static const json_t *embed(json_t *answers, struct web_subject *subject, const char *name,
                           json_t *options)
{
    json_t *reply = web_question_ask(web_question_named(name), subject, options);
    json_array_append_new(answers, json_pack("{sssoso}", "question", name, "options",
                                             options ? options : json_object(), "reply", reply));
    return reply;
}

static const json_t *result_of(const json_t *reply, const char *key)
{
    return json_object_get(json_object_get(reply, "result"), key);
}

static json_t *path_of(const json_t *paths, const json_t *row)
{
    json_t *path = json_array();
    for (; integer_at(row, "depth"); row = json_array_get(paths, (size_t)integer_at(row, "parent")))
        json_array_insert_new(
            path, 0, json_sprintf("%s:%s", text_or(row, "kind", ""), text_or(row, "name", "")));
    return path;
}

static int by_time(const void *a, const void *b)
{
    const double left = number_at(*(json_t *const *)a, "inclusive_s"),
                 right = number_at(*(json_t *const *)b, "inclusive_s");
    return COMPARE(right, left);
}

static void embed_spreads(json_t *answers, struct web_subject *subject, const json_t *paths,
                          size_t ranks)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (size_t i = 1; i < json_array_size(paths); i++)
        g_ptr_array_add(rows, json_array_get(paths, i));
    g_ptr_array_sort(rows, by_time);
    const size_t count = MIN(SPREAD_RANKS_IN_ALL / MAX(ranks, 1), SPREAD_PATHS_MAX);
    embed(answers, subject, "spread", json_pack("{s[]}", "path"));
    for (guint i = 0; i < rows->len && i < count; i++)
        embed(answers, subject, "spread",
              json_pack("{so}", "path", path_of(paths, rows->pdata[i])));
}

/* The functions that a path's samples have for at least `least_s`, as long as there is `room`. */
static void embed_sampled(json_t *answers, struct web_subject *subject, json_t *path,
                          const json_t *samples, double least_s, size_t *room)
{
    json_auto_t *chain = json_array();
    for (size_t i = 0; i < json_array_size(samples) && *room; i++) {
        const json_t *sample = json_array_get(samples, i);
        while (json_array_size(chain) > (size_t)integer_at(sample, "depth"))
            json_array_remove(chain, json_array_size(chain) - 1);
        json_array_append(chain, json_object_get(sample, "name"));
        if (number_at(sample, "inclusive_s") < least_s)
            continue;
        embed(answers, subject, "spread",
              json_pack("{sOso}", "path", path, "sampled", json_copy(chain)));
        --*room;
    }
}

static void embed_sampled_spreads(json_t *answers, struct web_subject *subject, const json_t *paths,
                                  size_t ranks)
{
    const json_t *root = json_array_get(paths, 0);
    const double least_s = SAMPLED_SHARE_LEAST * number_at(root, "inclusive_s");
    size_t room = MIN(SAMPLED_RANKS_IN_ALL / MAX(ranks, 1), SAMPLED_PATHS_MAX);
    if (json_object_get(root, "unsampled"))
        embed(answers, subject, "spread", json_pack("{s[]s[]}", "path", "sampled"));
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const json_t *row = json_array_get(paths, i);
        json_auto_t *path = path_of(paths, row);
        if (!text_is(row, "kind", "mpi"))
            embed_sampled(answers, subject, path, json_object_get(row, "samples"), least_s, &room);
    }
}

static void embed_profile(json_t *answers, struct web_subject *subject)
{
    const json_t *tree = embed(answers, subject, "tree", NULL), *paths = result_of(tree, "paths");
    const size_t ranks = (size_t)integer_at(result_of(tree, "job"), "ranks");
    embed_spreads(answers, subject, paths, ranks);
    embed_sampled_spreads(answers, subject, paths, ranks);
    if (ranks > TREE_RANKS_MAX || ranks * json_array_size(paths) > TREE_PATHS_IN_ALL)
        return;
    for (size_t rank = 0; rank < ranks; rank++)
        for (const char *const *name =
                 (const char *const[]){"tree", "curves", "lines", "sampled_lines", NULL};
             *name; name++)
            embed(answers, subject, *name,
                  json_pack("{ss}", "rank", format_word("%zu", rank).text));
}

/* The page knows this one by its name alone. */
static void embed_timeline(json_t *answers, const struct web_subject *subject)
{
    struct web_subject own = web_subject_copy(subject);
    embed(answers, &own, "timeline",
          json_pack("{si si s[iiii]}", "columns", TIMELINE_COLUMNS, "marks", TIMELINE_MARKS, "open",
                    0, 1, 2, 3));
    json_object_clear(
        json_object_get(json_array_get(answers, json_array_size(answers) - 1), "options"));
    web_subject_clear(&own);
}

/* A file that is sent to others tells of another run only if that was asked for. */
static bool embed_diff(json_t *answers, struct web_subject *subject, struct error *err)
{
    const json_t *failure =
        subject->against ? json_object_get(embed(answers, subject, "diff", NULL), "error") : NULL;
    return !failure || error_set(err, ERROR_INVALID, "%s", text_or(failure, "message", ""));
}

json_t *embedded_answers(struct web_subject *subject, struct error *err)
{
    static const char *const plain[] = {"summary",       "why",       "regions",
                                        "comm",          "curves",    "lines",
                                        "sampled_lines", "anomalies", "roofline"};
    json_auto_t *answers = json_array();
    subject->is_frozen = true;
    if (!source_freeze(subject->source, err) || !embed_diff(answers, subject, err))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        embed(answers, subject, plain[i], NULL);
    embed_profile(answers, subject);
    embed_timeline(answers, subject);
    return json_incref(answers);
}
