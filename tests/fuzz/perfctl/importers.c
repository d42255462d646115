/* Other tools' files, and the spool's. An input is one file or, if it begins with MARK, a folder:
 * each MARK is followed by a line with a file's name, and then by its content. */
#include "lib/base/folders.h"
#include "lib/formats/exporter.h"
#include "lib/formats/importer.h"
#include "tests/fuzz/aftermath.h"
#include "tests/fuzz/perfctl/targets.h"

#define MARK "\n--file "
#define FILES_MAX 16
#define NAME_BYTES_MAX 64
#define SMALL_JOB 2000 /* call paths times processes */
#define EXPORT_EVERY 8

/* No name leads out of the folder. */
static void write_folder(const char *at, const char *end)
{
    for (int count = 0; count < FILES_MAX && at < end; count++) {
        const char *name = at + strlen(MARK);
        const char *newline = memchr(name, '\n', (size_t)(end - name));
        if (!newline || newline - name > NAME_BYTES_MAX)
            return;
        at = memmem(newline + 1, (size_t)(end - newline - 1), MARK, strlen(MARK));
        at = at ? at : end;
        g_autofree char *path = g_strdup_printf("files/input/%.*s", (int)(newline - name), name);
        if (!strstr(path, ".."))
            g_free(fuzz_file(path, (struct input){newline + 1, (size_t)(at - newline - 1)}));
    }
}

/* One writer for each input. Absurd values can round past a limit, so failing to read them back is
 * a finding only on request. */
static void export(const struct job *job, size_t choice)
{
    size_t count = 1;
    while (exporter_at(count))
        count++;
    const struct exporter *exporter = exporter_at(choice % count);
    g_autofree char *path = fuzz_path("files/export"), *found = NULL;
    struct error err;
    if (!exporter->write_job || !exporter->write_job(job, path, &err))
        return;
    const struct importer *reader = importer_find(path, false, &found, &err);
    struct job *again =
        reader ? importer_read(reader, found, &(struct import_options){0}, &err) : NULL;
    fuzz_require(again || !reader || !g_getenv("FUZZ_ROUND_TRIP"), exporter->name, &err);
    job_destroy(again);
}

bool fuzz_importers(struct input input)
{
    g_autofree char *folder = fuzz_path("files"), *path = fuzz_path("files/input"), *found = NULL;
    folder_remove(folder);
    if (input.size >= strlen(MARK) && memcmp(input.bytes, MARK, strlen(MARK)) == 0)
        write_folder(input.bytes, input.bytes + input.size);
    else
        g_free(fuzz_file("files/input", input));
    struct error err;
    const struct importer *importer = importer_find(path, false, &found, &err);
    if (!importer)
        return false;
    struct job *job = importer_read(importer, found, &(struct import_options){0}, &err);
    fuzz_require(job || strstr(err.message, path), "the error names no file", &err);
    if (!job)
        return false;
    aftermath(job, input.size);
    if (input.size % EXPORT_EVERY == 0 &&
        (uint64_t)job->lists.paths->len * job->processes->len <= SMALL_JOB)
        export(job, input.size / EXPORT_EVERY);
    job_destroy(job);
    return true;
}
