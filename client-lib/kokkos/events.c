/* Events that take no time: marks, the changes of dual views, and metadata. */
#include <string.h>

#include "client-lib/kokkos/counters.h"
#include "client-lib/kokkos/labels.h"
#include "client-lib/kokkos/tools.h"
#include "schema/kokkos.h"

void kokkosp_profile_event(const char *name)
{
    PASS_ON(profile_event, (name));
    perfd_counter(counter_name(COUNTERS_OF_EVENTS, KOKKOS_EVENT, name), 1);
}

void kokkosp_dual_view_sync(const char *label, const void *data, bool is_device)
{
    PASS_ON(dual_view_sync, (label, data, is_device));
    const char *prefix = is_device ? KOKKOS_SYNC_DEVICE : KOKKOS_SYNC_HOST;
    perfd_counter(counter_name(COUNTERS_OF_VIEWS, prefix, label), 1);
}

void kokkosp_dual_view_modify(const char *label, const void *data, bool is_device)
{
    PASS_ON(dual_view_modify, (label, data, is_device));
    const char *prefix = is_device ? KOKKOS_MODIFY_DEVICE : KOKKOS_MODIFY_HOST;
    perfd_counter(counter_name(COUNTERS_OF_VIEWS, prefix, label), 1);
}

void kokkosp_declare_metadata(const char *key, const char *value)
{
    PASS_ON(declare_metadata, (key, value));
    if (key && value && strcmp(key, "Default Device") == 0)
        label_declare_type(key, value);
    else
        perfd_metadata(key, value);
}
