#include "lib/model/rank_set.h"

#include "lib/model/process.h"

#define PHRASE_LENGTH_MAX 60

/* A stride is harder to read than a few numbers, so it has to save some. */
#define STRIDED_RANKS_MIN 5

static struct rank_range *range_at(const GArray *set, guint index)
{
    return &g_array_index(set, struct rank_range, index);
}

static int64_t range_size(const struct rank_range *range)
{
    return ((int64_t)range->last - range->first) / range->stride + 1;
}

GArray *rank_set_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct rank_range));
}

static bool parse_number(const char **at, int32_t *number)
{
    if (!g_ascii_isdigit(**at))
        return false;
    char *end;
    guint64 value = g_ascii_strtoull(*at, &end, 10);
    *at = end;
    *number = (int32_t)MIN(value, INT32_MAX);
    return value <= INT32_MAX;
}

/* Reads `mark` and a number, if the mark is next. */
static bool parse_after(const char **at, char mark, int32_t *number)
{
    if (**at != mark)
        return true;
    ++*at;
    return parse_number(at, number);
}

static bool parse_range(const char *text, struct rank_range *range)
{
    *range = (struct rank_range){NO_RANK, NO_RANK, 1};
    if (strcmp(text, "none") == 0)
        return true;
    if (!parse_number(&text, &range->first))
        return false;
    range->last = range->first;
    return parse_after(&text, '-', &range->last) && parse_after(&text, ':', &range->stride) &&
           !*text && range->first <= range->last && range->stride > 0;
}

GArray *rank_set_parse(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    g_autoptr(GArray) set = rank_set_create();
    for (char **part = parts; *part; part++) {
        struct rank_range range;
        if (!parse_range(g_strstrip(*part), &range))
            return NULL;
        g_array_append_val(set, range);
    }
    return set->len ? g_steal_pointer(&set) : NULL;
}

GArray *rank_set_read(const char *text, struct error *err)
{
    GArray *set = rank_set_parse(text);
    if (!set)
        error_set(err, ERROR_INVALID,
                  "\"%.40s\" is no list of ranks; write it like 3 or 0-3,8 or 0-62:2", text);
    return set;
}

void rank_set_add_range(GArray *set, int32_t first, int32_t last)
{
    struct rank_range range = {first, last, 1};
    g_array_append_val(set, range);
}

void rank_set_add(GArray *set, int32_t rank)
{
    struct rank_range *tail = set->len ? range_at(set, set->len - 1) : NULL;
    if (tail && tail->last == rank)
        return;
    if (!tail || rank == NO_RANK) {
        rank_set_add_range(set, rank, rank);
        return;
    }
    int32_t gap = rank - tail->last;
    if (tail->first == tail->last || gap == tail->stride) {
        tail->stride = gap;
        tail->last = rank;
    } else if (gap == 1) {
        /* "0,2-3" rather than "0,2,3" */
        tail->last -= tail->stride;
        rank_set_add_range(set, rank - 1, rank);
    } else {
        rank_set_add_range(set, rank, rank);
    }
}

bool rank_set_has(const GArray *set, int32_t rank)
{
    for (guint i = 0; i < set->len; i++) {
        const struct rank_range *range = range_at(set, i);
        if (rank >= range->first && rank <= range->last &&
            (rank - range->first) % range->stride == 0)
            return true;
    }
    return false;
}

static void append_range(GString *text, const struct rank_range *range)
{
    int64_t size = range_size(range);
    g_string_append_printf(text, "%s%d", text->len ? "," : "", range->first);
    if (size > 1 && range->stride == 1)
        g_string_append_printf(text, "-%d", range->last);
    else if (size >= STRIDED_RANKS_MIN)
        g_string_append_printf(text, "-%d:%d", range->last, range->stride);
    else
        for (int32_t i = 1; i < size; i++)
            g_string_append_printf(text, ",%d", range->first + i * range->stride);
}

int64_t rank_set_size(const GArray *set)
{
    int64_t size = 0;
    for (guint i = 0; i < set->len; i++)
        size += range_size(&g_array_index(set, struct rank_range, i));
    return size;
}

char *rank_set_phrase(const GArray *set)
{
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t shown = 0;
    int64_t hidden = 0;
    bool has_none = false;
    for (guint i = 0; i < set->len; i++) {
        const struct rank_range *range = range_at(set, i);
        if (range->first == NO_RANK) {
            has_none = true;
        } else if (text->len < PHRASE_LENGTH_MAX) {
            append_range(text, range);
            shown += range_size(range);
        } else {
            hidden += range_size(range);
        }
    }
    if (shown == 0)
        return g_strdup("no rank");
    if (hidden)
        g_string_append_printf(text, " and %" G_GINT64_FORMAT " more", hidden);
    return g_strconcat(shown == 1 ? "rank " : "ranks ", text->str, has_none ? " and no rank" : "",
                       NULL);
}
