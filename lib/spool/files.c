#include "lib/spool/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/compare.h"

static const char *const endings[SPOOL_KIND_COUNT] = {
    [SPOOL_DEFINITIONS] = "defs", [SPOOL_EVENTS] = "events",   [SPOOL_RECENT] = "recent",
    [SPOOL_LATEST] = "latest",    [SPOOL_TRIMMED] = "trimmed", [SPOOL_CLOCK] = "clock",
};

static char *name_of(const struct spool_file *file)
{
    return g_strdup_printf("%016" PRIx64 "-%06" PRIu32 ".%s", file->process, file->number,
                           endings[file->kind]);
}

char *spool_file_path(const char *dir, const struct spool_file *file)
{
    g_autofree char *name = name_of(file);
    return g_build_filename(dir, name, NULL);
}

int spool_file_open(const char *dir, struct spool_file *file)
{
    struct stat status;
    g_autofree char *path = spool_file_path(dir, file);
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return -1;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(fd);
        errno = EINVAL;
        return -1;
    }
    file->size = (uint64_t)status.st_size;
    return fd;
}

uint64_t spool_file_size(const char *dir, const struct spool_file *file)
{
    struct stat status;
    g_autofree char *path = spool_file_path(dir, file);
    return lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
}

static bool parse_name(const char *name, struct spool_file *file)
{
    char *end;
    *file = (struct spool_file){.process = g_ascii_strtoull(name, &end, 16)};
    if (*end != '-')
        return false;
    file->number = (uint32_t)g_ascii_strtoull(end + 1, NULL, 10);
    for (; file->kind < SPOOL_KIND_COUNT; file->kind++) {
        g_autofree char *proper = name_of(file);
        if (strcmp(proper, name) == 0)
            return true;
    }
    return false;
}

static int compare_files(const void *left, const void *right)
{
    const struct spool_file *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return COMPARE(a->number, b->number);
}

GArray *spool_files_list(const char *dir)
{
    DIR *listing = opendir(dir);
    if (!listing)
        return NULL;
    GArray *files = g_array_new(FALSE, FALSE, sizeof(struct spool_file));
    struct spool_file file;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (parse_name(entry->d_name, &file))
            g_array_append_val(files, file);
    closedir(listing);
    g_array_sort(files, compare_files);
    return files;
}

guint spool_files_of_process(const GArray *files, guint first)
{
    const struct spool_file *from = &g_array_index(files, struct spool_file, first);
    guint count = 1;
    while (first + count < files->len && from[count].process == from->process)
        count++;
    return count;
}
