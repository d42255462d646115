/* A line of the index of past jobs. */
#include "lib/store/index_line.h"
#include "tests/fuzz/daemon/targets.h"

static bool take(char *line)
{
    struct index_row row;
    if (!index_line_parse(line, &row))
        return false;
    g_autoptr(GString) written = g_string_new(NULL);
    index_line_append(written, &row);
    return true;
}

/* No mutation would get past the line's check, so the same is also tried with a right one. */
bool fuzz_index(struct input input)
{
    g_autofree char *line = g_strdelimit(fuzz_text(input), "\n", '\0');
    const char *fields = line + strcspn(line, " ");
    g_autofree char *checked = g_strdup_printf("%08x%s", g_str_hash(fields), fields);
    take(checked);
    return take(line);
}
