/* From 3.12 on, Python warns about a fork in a process with several threads, which it counts in
 * /proc/self/stat. It opens that file for nothing else, and gets it without perfd's threads. */
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "client-lib/common/slots.h"
#include "lib/wire/procfs.h"

#define FIRST_VERSION_THAT_WARNS 0x030c0000
#define THREADS_FIELD 20

__attribute__((weak, visibility("default"))) extern const unsigned long Py_Version;
__attribute__((weak, visibility("default"))) const char *Py_GetVersion(void);

/* 0 when they cannot be listed. */
static unsigned count_own_threads(void)
{
    unsigned count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (const struct dirent *task; tasks && (task = readdir(tasks));) {
        char path[sizeof task->d_name + 32], name[32];
        snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
        if (task->d_name[0] != '.' && procfs_read(path, name, sizeof name) > 0)
            count += strcmp(name, "perfd-reporter\n") != 0;
    }
    if (tasks)
        closedir(tasks);
    return count;
}

static FILE *open_for_python(const char *path, const char *mode)
{
    unsigned threads = strcmp(path, "/proc/self/stat") == 0 ? count_own_threads() : 0;
    FILE *file = threads ? fmemopen(NULL, 4 * THREADS_FIELD, "w+") : NULL;
    if (!file)
        return fopen64(path, mode);
    for (int field = 1; field < THREADS_FIELD; field++)
        fputs("0 ", file);
    fprintf(file, "%u 0\n", threads);
    rewind(file);
    return file;
}

static void *redirect(const struct import *import)
{
    return strcmp(import->symbol, "fopen64") == 0 ? (void *)open_for_python : *import->slot;
}

__attribute__((constructor)) static void start(void)
{
    const int saved_errno = errno;
    struct object python;
    if (&Py_Version && Py_Version >= FIRST_VERSION_THAT_WARNS &&
        object_of((const void *)Py_GetVersion, &python))
        slots_redirect(&python, redirect);
    errno = saved_errno;
}
