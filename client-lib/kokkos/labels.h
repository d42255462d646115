/* From what Kokkos says about an event to the name that reports show and filters match. */
#ifndef PERFD_KOKKOS_LABELS_H
#define PERFD_KOKKOS_LABELS_H

#include "client-lib/core/adapter.h"
#include "client-lib/kokkos/interface.h"

#define UNLABELLED "(unlabelled)"

static inline const char *label_or_default(const char *label)
{
    return label && label[0] ? label : UNLABELLED;
}

/* Each is NULL once memory is used up. */
const struct perfd_name *label_of_kernel(enum wire_kind kind, const char *label);
const struct perfd_name *label_of_fence(const char *label);
const struct perfd_name *label_of_copy(const struct space *from, const struct space *to);

/* Metadata whose value may be a mangled class. */
void label_declare_type(const char *key, const char *type);

/* Whether Kokkos makes this fence for a tool's sake. */
bool label_is_tool_fence(const char *label);

/* Write the name of a space at `end`, and return the new end. */
char *label_append_space(char *end, const struct space *space);

#endif
