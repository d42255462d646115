#include "cli/top/outline.h"

#include "lib/analysis/core/layout.h"
#include "lib/analysis/core/result.h"

/* Item 0 stands above the rows, and item N is row N - 1. */
struct item {
    struct entry entry;
    double value;
    const char *text;
    bool is_wanted;
};

void outline_init(struct outline *outline, const struct page *page)
{
    *outline = (struct outline){page, page->sort, .folded = g_hash_table_new(NULL, NULL),
                                .entries = g_array_new(FALSE, FALSE, sizeof(struct entry))};
}

void outline_clear(struct outline *outline)
{
    g_free(outline->search);
    g_hash_table_unref(outline->folded);
    json_decref(outline->rows);
    g_array_unref(outline->entries);
}

static const struct entry *entry_at(const struct outline *outline, int index)
{
    return &g_array_index(outline->entries, struct entry, index);
}

const struct entry *outline_chosen(const struct outline *outline)
{
    return outline->entries->len ? entry_at(outline, outline->cursor) : NULL;
}

static uint64_t identify(const json_t *row, uint64_t parent)
{
    static const char *const keys[] = {"name", "kind", "id", "pid", "host", "rank", "step"};
    uint64_t hash = parent;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        hash = (hash ^ (uint64_t)integer_at(row, keys[i])) * 0x100000001b3 + 1;
        for (const char *at = text_or(row, keys[i], ""); *at; at++)
            hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    }
    return hash;
}

static bool has_text(const char *text, const char *folded_search)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, folded_search);
}

/* -1 unless the search is a number, and that rank one of the row's. */
static int rank_sought(const json_t *row, const char *search)
{
    const bool is_range = json_object_get(row, "first_rank");
    guint64 rank;
    return search && g_ascii_string_to_unsigned(search, 10, 0, G_MAXINT, &rank, NULL) &&
                   (double)rank >= number_at(row, is_range ? "first_rank" : "rank") &&
                   (double)rank <= number_at(row, is_range ? "last_rank" : "rank")
               ? (int)rank
               : -1;
}

int outline_chosen_rank(const struct outline *outline)
{
    const json_t *row = outline_chosen(outline)->row;
    const int sought = rank_sought(row, outline->search);
    return sought >= 0 || isnan(number_at(row, "rank")) ? sought : (int)integer_at(row, "rank");
}

/* In the columns of text, and as a rank's number. */
static bool matches(const struct outline *outline, const json_t *row, const char *search)
{
    for (const struct page_column *column = outline->page->columns;; column++) {
        if (column->key && text_at(row, column->key) && has_text(text_at(row, column->key), search))
            return true;
        if (column->width == 0)
            break;
    }
    return rank_sought(row, search) >= 0;
}

static void read_rows(const struct outline *outline, const json_t *result, struct item *items,
                      uint32_t *parents)
{
    const struct page_column *column =
        outline->sort < 0 ? NULL : &outline->page->columns[outline->sort];
    g_autofree char *search = outline->search ? g_utf8_casefold(outline->search, -1) : NULL;
    for (uint32_t i = 1; i <= json_array_size(outline->rows); i++) {
        const json_t *row = json_array_get(outline->rows, i - 1);
        const uint32_t depth = (uint32_t)integer_at(row, "depth");
        uint32_t parent = i - 1;
        while (parent && items[parent].entry.depth >= depth)
            parent = parents[parent];
        parents[i] = parent;
        items[parent].entry.has_children = true;
        items[i].entry =
            (struct entry){row, identify(row, items[parent].entry.identity), .depth = depth};
        items[i].value = !column ? -(double)i
                         : column->value
                             ? column->value((struct spot_in_table){result, row, column->key})
                             : 0;
        items[i].text = column && !column->value ? text_or(row, column->key, "") : "";
        if (!search || matches(outline, row, search))
            for (uint32_t up = i; up && !items[up].is_wanted; up = parents[up])
                items[up].is_wanted = true;
    }
}

struct ranking {
    const struct item *items;
    int sign;
};

/* What is unknown comes last either way. */
static int compare_items(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = context;
    const struct item *a = &ranking->items[*(const uint32_t *)left];
    const struct item *b = &ranking->items[*(const uint32_t *)right];
    if (isnan(a->value) || isnan(b->value))
        return (isnan(a->value) != 0) - (isnan(b->value) != 0);
    const int order = COMPARE(b->value, a->value);
    return ranking->sign * (order ? order : COMPARE(strverscmp(a->text, b->text), 0));
}

static uint32_t *order_items(const struct outline *outline, const struct item *items,
                             const uint32_t *parents, uint32_t count)
{
    g_autofree uint32_t *sequence = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        sequence[i] = i;
    struct ranking ranking = {items, outline->is_reversed ? -1 : 1};
    g_qsort_with_data(sequence + 1, (gint)count - 1, sizeof *sequence, compare_items, &ranking);
    return depth_first(parents, count, sequence, count);
}

void outline_fill(struct outline *outline, const json_t *result, json_t *rows)
{
    const bool follows = outline->follows_row && outline->page->holds != ROWS_OF_TEXT;
    const uint64_t chosen =
        follows && outline_chosen(outline) ? outline_chosen(outline)->identity : 0;
    json_decref(outline->rows);
    outline->rows = rows;
    const uint32_t count = (uint32_t)json_array_size(rows) + 1;
    g_autofree struct item *items = g_new0(struct item, count);
    g_autofree uint32_t *parents = g_new0(uint32_t, count);
    read_rows(outline, result, items, parents);
    g_autofree uint32_t *order = order_items(outline, items, parents, count);
    g_array_set_size(outline->entries, 0);
    for (uint32_t i = 1; i < count; i++) {
        struct item *item = &items[order[i]];
        const struct item *parent = &items[parents[order[i]]];
        item->is_wanted &= parent == items || (parent->is_wanted && !parent->entry.is_folded);
        item->entry.is_folded =
            !outline->search &&
            g_hash_table_contains(outline->folded, GSIZE_TO_POINTER(item->entry.identity));
        if (item->is_wanted && item->entry.identity == chosen)
            outline->cursor = (int)outline->entries->len;
        if (item->is_wanted)
            g_array_append_val(outline->entries, item->entry);
    }
    outline->cursor = MAX(MIN(outline->cursor, (int)outline->entries->len - 1), 0);
}

void outline_move(struct outline *outline, int lines)
{
    outline->follows_row = true;
    outline->cursor = MAX(MIN(outline->cursor + lines, (int)outline->entries->len - 1), 0);
}

void outline_scroll(struct outline *outline, int height)
{
    outline->first = MIN(outline->first, (int)outline->entries->len - height);
    outline->first = MIN(MAX(outline->first, outline->cursor - height + 1), outline->cursor);
    outline->first = MAX(outline->first, 0);
}

void outline_fold(struct outline *outline, bool is_folded)
{
    const struct entry *entry = outline_chosen(outline);
    if (!entry)
        return;
    outline->follows_row = true;
    if (!is_folded)
        g_hash_table_remove(outline->folded, GSIZE_TO_POINTER(entry->identity));
    else if (entry->has_children && !entry->is_folded)
        g_hash_table_add(outline->folded, GSIZE_TO_POINTER(entry->identity));
    else
        while (entry->depth && outline->cursor && outline_chosen(outline)->depth >= entry->depth)
            outline->cursor--;
}

void outline_fold_level(struct outline *outline)
{
    for (int i = 0; i < (int)outline->entries->len; i++)
        if (entry_at(outline, i)->depth == outline_chosen(outline)->depth)
            g_hash_table_add(outline->folded, GSIZE_TO_POINTER(entry_at(outline, i)->identity));
    outline->follows_row = true;
}

void outline_sort_by_next(struct outline *outline, int direction, int screen_width)
{
    const struct page_column *columns = outline->page->columns;
    int count = 1;
    while (columns[count - 1].width)
        count++;
    for (int tried = 0, at = outline->sort; tried < count; tried++) {
        at = (MAX(at + direction, -1) + count) % count;
        if (outline->page->holds != ROWS_OF_TEXT && *columns[at].title && columns[at].key &&
            columns[at].needs <= screen_width) {
            outline->sort = at;
            outline->is_reversed = outline->follows_row = false;
            outline->cursor = 0;
            return;
        }
    }
}
