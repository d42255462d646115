/* What `perfctl why` prints, folded to the screen's width. */
#include <stdlib.h>

#include "cli/base/phrases.h"
#include "cli/top/page.h"
#include "cli/views/why_text.h"
#include "lib/base/text.h"

static void add_folded(json_t *rows, const char *line, int width)
{
    g_autoptr(GPtrArray) parts = screen_fold(line, width);
    for (guint i = 0; i < parts->len; i++)
        json_array_append_new(rows, json_pack("{so}", "text", text_json(parts->pdata[i])));
}

static json_t *rows_of(json_t *result, int width, int height G_GNUC_UNUSED)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        g_error("out of memory");
    why_print(out, "", result, true);
    fputc('\n', out);
    print_warnings(out, "", json_object_get(result, "job"));
    fclose(out);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    free(text);
    json_t *rows = json_array();
    for (char **line = lines; *line; line++)
        add_folded(rows, *line, width);
    return rows;
}

static const struct page_column columns[] = {{"FINDINGS AND WARNINGS", .key = "text"}};

const struct page page_why = {
    "Why", ROWS_OF_TEXT, "why", .columns = columns, .sort = -1, rows_of, page_nothing_recorded,
};
