#include "lib/base/text.h"

#include <glib.h>
#include <stdbool.h>

char *text_valid(const char *bytes, size_t length)
{
    GString *valid = g_string_sized_new(length);
    const char *end = bytes + length;
    while (bytes < end) {
        const char *stop;
        g_utf8_validate_len(bytes, (size_t)(end - bytes), &stop);
        g_string_append_len(valid, bytes, stop - bytes);
        bytes = stop;
        if (bytes < end)
            g_string_append_printf(valid, "\\x%02x", (unsigned char)*bytes++);
    }
    return g_string_free(valid, FALSE);
}

static bool steers_terminal(gunichar character)
{
    return g_unichar_iscntrl(character) || (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

char *text_printable(const char *text)
{
    g_autofree char *valid = text_valid(text, strlen(text));
    GString *printable = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!steers_terminal(character))
            g_string_append_unichar(printable, character);
        else if (character < 0x80)
            g_string_append_printf(printable, "\\x%02x", character);
        else
            g_string_append_printf(printable, "\\u%04x", character);
    }
    return g_string_free(printable, FALSE);
}

json_t *text_json(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = text_valid(text, strlen(text));
    return json_string_nocheck(valid);
}
