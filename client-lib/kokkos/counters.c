#include "client-lib/kokkos/counters.h"

#include <limits.h>

#include "client-lib/kokkos/labels.h"
#include "client-lib/kokkos/table.h"

#define NAMES_MAX 200
#define OTHERS "(others)"

static struct table families[COUNTER_FAMILY_COUNT];

const char *counter_name(enum counter_family family, const char *prefix, const char *label)
{
    struct table *table = &families[family];
    const struct entry *entry = table_get(table, prefix, label_or_default(label), NAMES_MAX);
    if (!entry)
        entry = table_get(table, prefix, OTHERS, UINT_MAX);
    return entry ? entry->text : NULL;
}
