#include "tests/fuzz/fuzz.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/folders.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *scratch;

static void remove_scratch(void)
{
    folder_remove(scratch);
}

const struct fuzz_target *fuzz_begin(void)
{
    const char *name = getenv("FUZZ_TARGET");
    const struct fuzz_target *target = fuzz_targets;
    for (; target->name && g_strcmp0(target->name, name) != 0; target++)
        if (!name)
            puts(target->name);
    if (!name)
        exit(EXIT_SUCCESS);
    fuzz_require(target->name, "finding FUZZ_TARGET", NULL);
    signal(SIGPIPE, SIG_IGN);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    scratch = g_dir_make_tmp("perfd-fuzz-XXXXXX", NULL);
    fuzz_require(scratch && atexit(remove_scratch) == 0, "making a folder", NULL);
    return target;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct fuzz_target *target;
    if (!target)
        target = fuzz_begin();
    target->take((struct input){(const char *)data, size});
    return 0;
}

bool fuzz_is_thorough(void)
{
    return g_getenv("FUZZ_THOROUGH");
}

void fuzz_require(bool holds, const char *what, const struct error *err)
{
    if (holds)
        return;
    fprintf(stderr, "%s: %s\n", what, err ? err->message : "failed");
    abort();
}

GBytes *fuzz_next(struct input *input)
{
    if (!input->size)
        return NULL;
    const char *end = memmem(input->bytes, input->size, FUZZ_SEPARATOR, strlen(FUZZ_SEPARATOR));
    const size_t size = end ? (size_t)(end - input->bytes) : input->size;
    const size_t used = end ? size + strlen(FUZZ_SEPARATOR) : size;
    void *copy = memcpy(g_malloc(MAX(size, 1)), input->bytes, size);
    *input = (struct input){input->bytes + used, input->size - used};
    return g_bytes_new_take(copy, size);
}

char *fuzz_text(struct input input)
{
    return g_strndup(input.bytes, input.size);
}

char *fuzz_path(const char *name)
{
    return g_build_filename(scratch, name, NULL);
}

char *fuzz_file(const char *name, struct input content)
{
    char *path = fuzz_path(name);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    remove(path); /* GLib 2.74 does not truncate */
    g_file_set_contents_full(path, content.bytes, (gssize)content.size, G_FILE_SET_CONTENTS_NONE,
                             0600, NULL);
    return path;
}
