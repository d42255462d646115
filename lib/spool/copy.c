#include "lib/spool/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compare.h"
#include "lib/base/folders.h"
#include "lib/spool/files.h"

#define COPY_BYTES (64 << 20)

static int stage_of(const struct spool_file *file)
{
    return file->kind == SPOOL_LATEST ? 0 : spool_file_is_segment(file) ? 1 : 2;
}

/* Process by process: the latest marks, the segments from the newest back, and the rest. */
static int compare_files(const void *left, const void *right)
{
    const struct spool_file *a = left, *b = right;
    if (a->process != b->process)
        return COMPARE(a->process, b->process);
    if (stage_of(a) != stage_of(b))
        return stage_of(a) - stage_of(b);
    return COMPARE(b->number, a->number);
}

GStrv spool_copy_order(const char *dir, struct error *err)
{
    g_autoptr(GArray) files = spool_files_list(dir);
    if (!files) {
        error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
                  "cannot read the trace in %s: %s", dir, g_strerror(errno));
        return NULL;
    }
    g_array_sort(files, compare_files);
    GStrv names = g_new0(char *, files->len + 1);
    for (guint i = 0; i < files->len; i++) {
        g_autofree char *path = spool_file_path(dir, &g_array_index(files, struct spool_file, i));
        names[i] = g_path_get_basename(path);
    }
    return names;
}

/* A file that is gone was the flight recorder's to remove. */
static bool copy_file(const char *from, const char *to, struct error *err)
{
    const int in = open(from, O_RDONLY | O_CLOEXEC);
    if (in < 0)
        return errno == ENOENT ||
               error_set(err, ERROR_FAILED, "cannot read %s: %s", from, g_strerror(errno));
    const int out = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    ssize_t count = -1;
    while (out >= 0 && (count = sendfile(out, in, NULL, COPY_BYTES)) > 0)
        continue;
    const bool is_copied =
        (out >= 0 && close(out) == 0 && count == 0) ||
        error_set(err, ERROR_FAILED, "cannot write %s: %s", to, g_strerror(errno));
    close(in);
    return is_copied;
}

bool spool_copy(const char *from, const char *to, struct error *err)
{
    g_auto(GStrv) names = spool_copy_order(from, err);
    if (!names)
        return false;
    if (mkdir(to, 0777) != 0)
        return error_set(err, ERROR_FAILED, "cannot make %s: %s", to, g_strerror(errno));
    for (char **name = names; *name; name++) {
        g_autofree char *original = g_build_filename(from, *name, NULL);
        g_autofree char *copy = g_build_filename(to, *name, NULL);
        if (!copy_file(original, copy, err)) {
            folder_remove(to);
            return false;
        }
    }
    return true;
}
