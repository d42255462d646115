/* The libFuzzer target of every reader; scripts/fuzz builds and runs it.
 *
 * FUZZ_FORMAT names a row of lib/formats/importer.c. An input is one file or, if it begins with
 * MARK, a folder: each MARK is followed by a line with a file's name, and then by its content.
 * Some of the jobs that are read must also survive the reports, the store and every writer. */
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/analysis/analysis.h"
#include "lib/formats/exporter.h"
#include "lib/formats/importer.h"
#include "lib/store/database.h"
#include "lib/store/store.h"

#define MARK "\n--file "
#define FILES_MAX 16
#define NAME_MAX_BYTES 64
#define SMALL_JOB 2000 /* call paths times processes; what follows reading is slow beyond it */
/* The rest takes as long as many readings, so it follows only inputs of some sizes. */
#define ANALYSE_EVERY 8
#define STORE_EVERY 64

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct importer *importer;
static char *scratch;

static void require(bool condition, const char *what, const struct error *err)
{
    if (condition)
        return;
    fprintf(stderr, "%s: %s\n", what, err ? err->message : "failed");
    abort();
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place)
{
    return place->level ? remove(path) : 0;
}

static void empty_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    empty_scratch();
    remove(scratch);
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
    for (size_t i = 0; (importer = importer_at(i)); i++)
        if (g_strcmp0(importer->name, getenv("FUZZ_FORMAT")) == 0)
            break;
    if (!importer) {
        fputs("the format must be one of:", stderr);
        for (size_t i = 0; importer_at(i); i++)
            fprintf(stderr, " %s", importer_at(i)->name);
        fputs("\n", stderr);
        exit(2);
    }
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    require((scratch = g_dir_make_tmp("perfd-fuzz-XXXXXX", NULL)), "making a folder", NULL);
    return atexit(remove_scratch);
}

static void write_file(const char *path, const char *start, const char *end)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_file_set_contents_full(path, start, end - start, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* No name leads out of `folder`. */
static void write_folder(const char *folder, const char *at, const char *end)
{
    for (int count = 0; count < FILES_MAX && at < end; count++) {
        const char *name = at + strlen(MARK);
        const char *newline = memchr(name, '\n', (size_t)(end - name));
        if (!newline || newline - name > NAME_MAX_BYTES)
            return;
        at = memmem(newline + 1, (size_t)(end - newline - 1), MARK, strlen(MARK));
        at = at ? at : end;
        g_autofree char *path = g_strdup_printf("%s/%.*s", folder, (int)(newline - name), name);
        if (!strstr(path + strlen(folder), ".."))
            write_file(path, newline + 1, at);
    }
}

static void analyse(const struct job *job)
{
    struct error err;
    json_auto_t *flat = json_pack("{s:b}", "by_rank", 1);
    json_auto_t *tree = json_pack("{s:b,s:b}", "tree", 1, "by_thread", 1);
    json_decref(analysis_run("report", job, flat, &err));
    json_decref(analysis_run("report", job, tree, &err));
    json_decref(analysis_run("ranks", job, NULL, &err));
}

static void store(const struct job *job)
{
    struct error err;
    g_autoptr(GBytes) image = store_image(job, &err);
    g_autoptr(sqlite3) db = image ? store_image_open(image, &err) : NULL;
    struct job *again = db ? store_read_database(db, &err) : NULL;
    require(again, "storing the job and reading it back", &err);
    job_destroy(again);
}

/* One writer for each input. Absurd values can round past a limit, so failing to read them back is
 * a finding only on request. */
static void export(const struct job *job, size_t choice)
{
    size_t count = 1;
    while (exporter_at(count))
        count++;
    const struct exporter *exporter = exporter_at(choice % count);
    g_autofree char *path = g_build_filename(scratch, "export", NULL), *found = NULL;
    struct error err;
    if (!exporter->write_job || !exporter->write_job(job, path, &err))
        return;
    const struct importer *reader = importer_find(path, false, &found, &err);
    struct job *again =
        reader ? importer_read(reader, found, &(struct import_options){0}, &err) : NULL;
    require(again || !reader || !getenv("FUZZ_ROUND_TRIP"), exporter->name, &err);
    job_destroy(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    g_autofree char *path = g_build_filename(scratch, "input", NULL), *found = NULL;
    if (size >= strlen(MARK) && memcmp(text, MARK, strlen(MARK)) == 0)
        write_folder(path, text, text + size);
    else
        write_file(path, text, text + size);
    struct error err = {0};
    const bool is_ours = importer_find(path, false, &found, &err) == importer;
    struct job *job =
        is_ours ? importer_read(importer, found, &(struct import_options){0}, &err) : NULL;
    require(job || !is_ours || strstr(err.message, path), "the error names no file", &err);
    if (job && size % ANALYSE_EVERY == 0 &&
        (uint64_t)job->lists.paths->len * job->processes->len <= SMALL_JOB) {
        analyse(job);
        export(job, size / ANALYSE_EVERY);
        if (size % STORE_EVERY == 0)
            store(job);
    }
    job_destroy(job);
    empty_scratch();
    return 0;
}
