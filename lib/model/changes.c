#include "lib/model/change_key.h"

#define FEW 64

GArray *changes_create(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct change));
}

static inline int compare(const void *left, const void *right)
{
    return change_key_compare(change_key_of(left), change_key_of(right));
}

static bool is_combined(const GArray *changes)
{
    const struct change *list = (const struct change *)changes->data;
    for (guint i = 1; i < changes->len; i++)
        if (compare(&list[i - 1], &list[i]) >= 0)
            return false;
    return true;
}

/* GLib's sort takes several times as long over a report's few values, pairs and counters. Those
 * come in runs that fall or rise, so most belong at one end of those before them. */
static void sort_few(struct change *list, guint count)
{
    struct change room[2 * FEW], *first = &room[FEW], *end = first;
    for (const struct change *next = list; next < list + count; next++) {
        struct change *at = first < end && compare(next, first) < 0 ? --first : end++;
        for (; at > first && compare(at - 1, next) > 0; at--)
            *at = at[-1];
        *at = *next;
    }
    memcpy(list, first, count * sizeof *list);
}

void changes_combine(GArray *changes)
{
    if (is_combined(changes))
        return;
    if (changes->len <= FEW)
        sort_few((struct change *)changes->data, changes->len);
    else
        g_array_sort(changes, compare);
    struct change *list = (struct change *)changes->data;
    guint kept = 1;
    for (guint i = 1; i < changes->len; i++) {
        if (compare(&list[kept - 1], &list[i]) == 0)
            change_add(&list[kept - 1], &list[i]);
        else
            list[kept++] = list[i];
    }
    g_array_set_size(changes, kept);
}

/* Adds up those that `sum` has, and returns the number of the others. */
static guint add_known(GArray *sum, const GArray *more)
{
    struct change *known = (struct change *)sum->data, *const end = known + sum->len;
    guint unknown = 0;
    for (guint i = 0; i < more->len; i++) {
        const struct change *change = &g_array_index(more, struct change, i);
        int order = 1;
        while (known < end && (order = compare(known, change)) < 0)
            known++;
        if (order == 0)
            change_add(known++, change);
        else
            unknown++;
    }
    return unknown;
}

void changes_add(GArray *sum, const GArray *more)
{
    guint old = sum->len, next = more->len;
    g_array_set_size(sum, old + (old ? add_known(sum, more) : next));
    struct change *list = (struct change *)sum->data;
    for (guint end = sum->len; end > old;) {
        const struct change *change = &g_array_index(more, struct change, next - 1);
        const int order = old ? compare(&list[old - 1], change) : -1;
        list[--end] = order < 0 ? *change : list[--old];
        next -= order <= 0;
    }
}
