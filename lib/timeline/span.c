#include "lib/timeline/span.h"

#include "lib/analysis/core/result.h"
#include "lib/base/fields.h"

static struct interval *item_at(const GArray *items, size_t size, guint index)
{
    return (struct interval *)(void *)(items->data + size * index);
}

static int64_t earlier_end(const struct interval *interval)
{
    return MIN(interval->from_ns, interval->to_ns);
}

static int64_t later_end(const struct interval *interval)
{
    return MAX(interval->from_ns, interval->to_ns);
}

static int by_beginning(const void *a, const void *b)
{
    return COMPARE(earlier_end(a), earlier_end(b));
}

void intervals_sort(GArray *items)
{
    const size_t size = g_array_get_element_size(items);
    g_array_sort(items, by_beginning);
    int64_t reach_ns = INT64_MIN;
    for (guint i = 0; i < items->len; i++) {
        struct interval *item = item_at(items, size, i);
        item->reach_ns = reach_ns = MAX(reach_ns, later_end(item));
    }
}

const void *intervals_next(GArray *items, const struct span *span, guint *at)
{
    const size_t size = g_array_get_element_size(items);
    for (guint high = *at ? 0 : items->len; *at < high;) {
        const guint middle = *at + (high - *at) / 2;
        if (item_at(items, size, middle)->reach_ns < span->from_ns)
            *at = middle + 1;
        else
            high = middle;
    }
    while (*at < items->len && earlier_end(item_at(items, size, *at)) <= span->to_ns) {
        const struct interval *item = item_at(items, size, (*at)++);
        if (later_end(item) >= span->from_ns)
            return item;
    }
    return NULL;
}

double option_within(const json_t *options, const char *key, double least, double most,
                     double otherwise)
{
    const double number = number_at(options, key);
    return fmin(fmax(isnan(number) ? otherwise : number, least), most);
}
