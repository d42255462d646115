#include "lib/base/text_file.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>

static char *decode(const char *bytes, size_t size)
{
    if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff"))
        return g_convert(bytes, (gssize)size, "UTF-8", "UTF-16", NULL, NULL, NULL);
    return memchr(bytes, '\0', size) ? NULL : g_utf8_make_valid(bytes, (gssize)size);
}

static char *tidy(const char *text)
{
    GString *tidied = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const gunichar c = g_utf8_get_char(at);
        if (c != 0xfeff && !(c == '\r' && at[1] == '\n'))
            g_string_append_unichar(tidied, c == '\r' ? '\n' : c == 0xa0 ? ' ' : c);
    }
    return g_string_free(tidied, FALSE);
}

static char *read_stream(FILE *in, const char *path, struct error *err)
{
    g_autofree char *bytes = g_malloc0(TEXT_FILE_BYTES_MAX + 2);
    const size_t size = in ? fread(bytes, 1, TEXT_FILE_BYTES_MAX + 1, in) : 0;
    g_autofree char *text = NULL;
    if (!in || ferror(in))
        error_set(err, errno == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED, "cannot read %s: %s", path,
                  g_strerror(errno));
    else if (size > TEXT_FILE_BYTES_MAX)
        error_set(err, ERROR_LIMIT, "%s is larger than the limit of %d MiB", path,
                  TEXT_FILE_BYTES_MAX >> 20);
    else if (!(text = decode(bytes, size)))
        error_set(err, ERROR_INVALID, "%s is not a text file", path);
    return text ? tidy(text) : NULL;
}

char *text_file_read(const char *path, struct error *err)
{
    FILE *in = fopen(path, "re");
    char *text = read_stream(in, path, err);
    if (in)
        fclose(in);
    return text;
}

char *text_plain_lines(const char *text)
{
    GString *plain = g_string_new(NULL);
    for (const char *at = g_str_has_prefix(text, "\xef\xbb\xbf") ? text + 3 : text; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            g_string_append_c(plain, *at == '\r' ? '\n' : *at);
    return g_string_free(plain, FALSE);
}
