#include "cli/base/filter_file.h"

#include <errno.h>
#include <stdio.h>

#include "lib/model/job_filters.h"

static bool read_stream(struct filter_file *file, FILE *in, struct error *err)
{
    if (in) {
        file->text = g_malloc(FILTER_BYTES_MAX + 1);
        file->size = fread(file->text, 1, FILTER_BYTES_MAX + 1, in);
    }
    if (!in || ferror(in))
        return error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED,
                         "cannot read the filter %s: %s", file->name, g_strerror(errno));
    if (file->size > FILTER_BYTES_MAX)
        return error_set(err, ERROR_LIMIT,
                         "%s: a filter may have %u MiB (let one pattern stand for many names)",
                         file->name, FILTER_BYTES_MAX >> 20);
    file->text = g_realloc(file->text, file->size + 1);
    file->text[file->size] = '\0';
    return true;
}

struct filter_file *filter_file_read(const char *path, struct error *err)
{
    const bool is_stdin = strcmp(path, "-") == 0;
    g_autoptr(filter_file) file = g_new0(struct filter_file, 1);
    file->name = g_strdup(is_stdin ? "(standard input)" : path);
    FILE *in = is_stdin ? stdin : fopen(path, "re");
    const bool is_read = read_stream(file, in, err);
    if (in && !is_stdin)
        fclose(in);
    return is_read ? g_steal_pointer(&file) : NULL;
}

struct filter_file *filter_file_open(const char *path, const struct filter_options *options,
                                     struct error *err)
{
    struct filter_error error;
    g_autoptr(filter_file) file = filter_file_read(path, err);
    if (!file)
        return NULL;
    if ((file->filter = filter_parse(file->text, file->size, options, &error)))
        return g_steal_pointer(&file);
    filter_error_explain(&error, file->name, err);
    return NULL;
}

void filter_file_destroy(struct filter_file *file)
{
    if (!file)
        return;
    filter_destroy(file->filter);
    g_free(file->name);
    g_free(file->text);
    g_free(file);
}
