#include "cli/compare/digest.h"

#include <sys/stat.h>

#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/output.h"
#include "cli/source/functions.h"
#include "cli/source/source.h"
#include "lib/base/text.h"

json_t *digest_fetch(const char *name, double time_unit_s, struct error *err)
{
    struct source *source = source_open(name, err);
    if (!source)
        return NULL;
    if (source_is_foreign(source))
        source_set_time_unit(source, time_unit_s);
    json_auto_t *request = json_object();
    json_auto_t *digest = functions_analyse(source, "digest", request, err);
    source_close(source);
    if (!digest)
        return NULL;
    const json_t *job = json_object_get(digest, "job");
    g_autofree char *shown =
        name ? g_strdup(name) : g_strconcat("job ", text_or(job, "id", ""), NULL);
    json_object_set_new(digest, "source", text_json(shown));
    if (flag_at(digest, "timed") || !text_is(job, "state", "imported"))
        return json_incref(digest);
    error_set(err, ERROR_INVALID, "%s has no times to compare", shown);
    return NULL;
}

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0)
        return g_str_equal(a, b);
    return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool digests_are_one_run(const json_t *a, const json_t *b)
{
    const json_t *first = json_object_get(a, "job"), *second = json_object_get(b, "job");
    if (text_is(first, "state", "imported") || !text_at(first, "token"))
        return are_one_file(text_or(a, "source", ""), text_or(b, "source", ""));
    return text_is(second, "token", text_at(first, "token")) &&
           fabs(number_at(first, "start_time") - number_at(second, "start_time")) < 1e-3;
}

static bool is_among(const json_t *digest, const json_t *digests)
{
    for (size_t i = 0; i < json_array_size(digests); i++)
        if (digests_are_one_run(digest, json_array_get(digests, i)))
            return true;
    return false;
}

json_t *digests_fetch(char **names, double time_unit_s, struct error *err)
{
    json_auto_t *digests = json_array();
    for (; *names; names++) {
        json_auto_t *digest = digest_fetch(*names, time_unit_s, err);
        if (!digest)
            return NULL;
        if (is_among(digest, digests))
            say("%s was named before, and counts once", *names);
        else
            json_array_append(digests, digest);
    }
    return json_incref(digests);
}
