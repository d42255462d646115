/* A line of the index of past jobs. */
#include "lib/store/index_line.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_index(struct input input)
{
    struct index_row row;
    g_autofree char *line = g_strdelimit(fuzz_text(input), "\n", '\0');
    if (!index_line_parse(line, &row))
        return false;
    g_autoptr(GString) written = g_string_new(NULL);
    index_line_append(written, &row);
    return true;
}
