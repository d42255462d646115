#include "cli/base/output.h"

#include <errno.h>
#include <glib.h>
#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/base/command.h"
#include "lib/base/text.h"

static bool is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

void output_start(void)
{
    /* Batch jobs and containers often have no locale, and their output is read as UTF-8. */
    const char *locale = setlocale(LC_CTYPE, "");
    if (!locale || strcmp(locale, "C") == 0 || strcmp(locale, "POSIX") == 0)
        (void)setlocale(LC_CTYPE, "C.UTF-8");
}

int output_finish(int status)
{
    /* After a failed write the buffer is empty; one more byte brings the reason back. */
    if (ferror(stdout))
        (void)fputc('\n', stdout);
    int cause = fflush(stdout) == 0 ? EIO : errno;
    if (!ferror(stdout))
        return status;
    say("cannot write the output: %s", g_strerror(cause));
    return status ? status : EXIT_FAILURE;
}

bool output_has_colour(FILE *out)
{
    const char *refusal = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(refusal && *refusal) && terminal && strcmp(terminal, "dumb") != 0 &&
           isatty(fileno(out));
}

char *output_escape(const char *text)
{
    g_autofree char *printable = text_printable(text);
    if (is_utf8())
        return g_steal_pointer(&printable);
    /* In an 8-bit character set, bytes of UTF-8 would be control characters. */
    GString *ascii = g_string_new(NULL);
    for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (character < 0x80)
            g_string_append_c(ascii, *at);
        else if (character <= 0xffff)
            g_string_append_printf(ascii, "\\u%04x", character);
        else
            g_string_append_printf(ascii, "\\U%08x", character);
    }
    return g_string_free(ascii, FALSE);
}

void output_line(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = output_escape(line);
    fprintf(out, "%s\n", escaped);
}

void output_json_value(FILE *out, const json_t *value)
{
    json_dumpf(value ? value : json_null(), out, OUTPUT_JSON_FLAGS);
}

static void print_plain_row(const json_t *row, void *context G_GNUC_UNUSED)
{
    output_json_value(stdout, row);
}

static void print_rows(const json_t *rows, row_printer print_row, void *context)
{
    for (size_t i = 0; i < json_array_size(rows) && !ferror(stdout); i++) {
        fputs(i ? ",\n    " : "[\n    ", stdout);
        print_row(json_array_get(rows, i), context);
    }
    fputs("\n  ]", stdout);
}

void output_json_with(const json_t *result, const char *key, row_printer print_row, void *context)
{
    const char *separator = "\n  ";
    const char *name;
    json_t *value;
    putchar('{');
    json_object_foreach((json_t *)result, name, value)
    {
        json_auto_t *quoted = json_string(name);
        fputs(separator, stdout);
        output_json_value(stdout, quoted);
        fputs(": ", stdout);
        if (json_array_size(value))
            print_rows(value, g_strcmp0(name, key) == 0 ? print_row : print_plain_row, context);
        else
            output_json_value(stdout, value);
        separator = ",\n  ";
    }
    fputs("\n}\n", stdout);
}

void output_json(const json_t *result)
{
    output_json_with(result, NULL, print_plain_row, NULL);
}
