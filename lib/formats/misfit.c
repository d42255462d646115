#include "lib/formats/misfit.h"

#include "lib/formats/chunks.h"
#include "lib/formats/json_stream.h"

#define QUOTED_MAX 24
#define UNPACK "is compressed; unpack it first"
#define RECODE "is text in UTF-16; convert it with iconv -f UTF-16 -t UTF-8"

static const struct misfit {
    const char *start;  /* of the file, past white space */
    const char *mark;   /* that comes soon after, or NULL */
    const char *suffix; /* of its name, or NULL */
    const char *advice;
} misfits[] = {
    {"\x1f\x8b", .suffix = ".ppk",
     .advice = "is ParaProf's packed profile; paraprof --dump turns it into profile.* files"},
    {"\x1f\x8b", .advice = UNPACK},
    {"\x28\xb5\x2f\xfd", .advice = UNPACK},
    {"\3757zXZ", .advice = UNPACK},
    {"BZh", "1AY&SY", .advice = UNPACK},
    {"PK\3\4", .advice = UNPACK},
    {"\xff\xfe", .advice = RECODE},
    {"\xfe\xff", .advice = RECODE},
    {"<", "<profile_xml",
     .advice = "is TAU's merged profile; paraprof --dump turns it into profile.* files"},
    {"<", "<cube version=\"3", .advice = "is of Cube 3; convert it with cube3to4"},
    {"<", "<cube version=\"4", .advice = "is a part of a Cube profile; name the .cubex file"},
};

static bool fits(const struct misfit *misfit, const struct import_candidate *file)
{
    return g_str_has_prefix(chunks_skip_lead(file->start), misfit->start) &&
           (!misfit->mark || strstr(file->start, misfit->mark)) &&
           (!misfit->suffix || g_str_has_suffix(file->path, misfit->suffix));
}

static int skip_item(void *data G_GNUC_UNUSED, const struct item *item G_GNUC_UNUSED,
                     struct error *err G_GNUC_UNUSED)
{
    return PLACE_SKIP;
}

/* JSON that is cut or damaged before the key that tells its format. */
static void explain_json(const struct import_candidate *file, struct error *err)
{
    struct error cause;
    if (file->size < IMPORT_PROBE_BYTES &&
        !json_stream_read(file->path, NULL, skip_item, NULL, &cause))
        error_set(err, ERROR_NOT_FOUND, "%s", cause.message);
    else
        error_set(err, ERROR_NOT_FOUND,
                  "%s:1: this is of no format that perfd reads; of JSON, those are Caliper's "
                  "json-split, Hatchet's and speedscope's",
                  file->path);
}

/* Formats are told by their first line that is not blank. */
static void explain_start(const struct import_candidate *file, const char *formats,
                          struct error *err)
{
    const char *first = chunks_skip_lead(file->start);
    unsigned line = 1;
    for (const char *at = file->start; at < first; at++)
        line += *at == '\n';
    g_autofree char *start = g_strndup(first, MIN(strcspn(first, "\r\n"), QUOTED_MAX));
    g_autofree char *quoted = g_strescape(start, NULL);
    error_set(err, ERROR_NOT_FOUND, "%s:%u: \"%s\" is the start of no format that perfd reads; %s",
              file->path, line, *quoted || first == file->start + file->size ? quoted : "\\000",
              formats);
}

void misfit_explain(const struct import_candidate *file, const char *formats, struct error *err)
{
    const char first = *chunks_skip_lead(file->start);
    if (file->size == 0)
        error_set(err, ERROR_NOT_FOUND, "%s is empty", file->path);
    else if (first == '{' || first == '[')
        explain_json(file, err);
    else
        explain_start(file, formats, err);
    for (size_t i = 0; i < G_N_ELEMENTS(misfits); i++) {
        if (fits(&misfits[i], file)) {
            error_set(err, ERROR_NOT_FOUND, "%s:1: this %s", file->path, misfits[i].advice);
            return;
        }
    }
}
