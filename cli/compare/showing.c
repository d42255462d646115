#include "cli/compare/showing.h"

#include <glib.h>

#include "cli/base/command.h"
#include "cli/base/output.h"

void print_notes(FILE *out, const char *prefix, const json_t *result)
{
    const json_t *notes = json_object_get(result, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        output_line(out, "%s%s", prefix, json_string_value(json_array_get(notes, i)));
}

bool top_read(const char *text, size_t *top)
{
    guint64 number = *top;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, G_MAXSIZE, &number, NULL)) {
        say("--top takes a whole number, or 0 for no limit, not \"%s\"", text);
        return false;
    }
    *top = number ? number : G_MAXSIZE;
    return true;
}

void top_keep(json_t *regions, size_t top)
{
    while (json_array_size(regions) > top)
        json_array_remove(regions, json_array_size(regions) - 1);
}
