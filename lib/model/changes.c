#include "lib/model/change_key.h"

GArray *changes_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct change));
}

static inline int compare(const void *left, const void *right)
{
    return change_key_compare(change_key_of(left), change_key_of(right));
}

static bool is_combined(const struct change *list, guint count)
{
    for (guint i = 1; i < count; i++)
        if (compare(&list[i - 1], &list[i]) >= 0)
            return false;
    return true;
}

static bool is_falling(const struct change *list, guint count)
{
    for (guint i = 1; i < count; i++)
        if (compare(&list[i - 1], &list[i]) <= 0)
            return false;
    return true;
}

static void reverse(struct change *list, guint count)
{
    for (struct change *last = list + count - 1; list < last; list++, last--) {
        const struct change first = *list;
        *list = *last;
        *last = first;
    }
}

/* GLib's sort takes several times as long over a report's few values, pairs and counters. Those
 * come in runs that fall or rise, so most belong at one end of those before them. */
static void sort_few(struct change *list, guint count)
{
    struct change room[2 * CHANGES_FEW], *first = &room[CHANGES_FEW], *end = first;
    for (const struct change *next = list; next < list + count; next++) {
        struct change *at = first < end && compare(next, first) < 0 ? --first : end++;
        for (; at > first && compare(at - 1, next) > 0; at--)
            *at = at[-1];
        *at = *next;
    }
    memcpy(list, first, count * sizeof *list);
}

static int compare_with_data(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    return compare(left, right);
}

guint changes_combine_list(struct change *list, guint count)
{
    if (is_combined(list, count))
        return count;
    if (is_falling(list, count)) {
        reverse(list, count);
        return count;
    }
    if (count <= CHANGES_FEW)
        sort_few(list, count);
    else
        g_qsort_with_data(list, (gint)count, sizeof *list, compare_with_data, NULL);
    guint kept = 1;
    for (guint i = 1; i < count; i++) {
        if (compare(&list[kept - 1], &list[i]) == 0)
            change_add(&list[kept - 1], &list[i]);
        else
            list[kept++] = list[i];
    }
    return kept;
}

void changes_combine(GArray *changes)
{
    g_array_set_size(changes, changes_combine_list((struct change *)changes->data, changes->len));
}

static inline bool has_same_key(const struct change *a, const struct change *b)
{
    return memcmp(a, b, offsetof(struct change, count)) == 0;
}

/* Lists of one process mostly begin alike. Adds up that part, and returns its length. */
static guint add_alike(GArray *sum, const GArray *more)
{
    struct change *list = (struct change *)sum->data;
    const struct change *added = (const struct change *)more->data;
    guint count = 0;
    for (const guint most = MIN(sum->len, more->len);
         count < most && has_same_key(&list[count], &added[count]); count++)
        change_add(&list[count], &added[count]);
    return count;
}

/* From the back. Equal keys leave a gap, which is closed at the end. */
static void merge_rest(GArray *sum, const GArray *more, guint alike)
{
    guint old = sum->len, next = more->len, end = old + next - alike;
    struct change *list = (struct change *)g_array_set_size(sum, end)->data;
    while (next > alike) {
        const struct change *change = &g_array_index(more, struct change, next - 1);
        const int order = old > alike ? compare(&list[old - 1], change) : -1;
        list[--end] = order < 0 ? *change : list[--old];
        if (order == 0)
            change_add(&list[end], change);
        next -= order <= 0;
    }
    g_array_remove_range(sum, old, end - old);
}

void changes_add(GArray *sum, const GArray *more)
{
    merge_rest(sum, more, add_alike(sum, more));
}
