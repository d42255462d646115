/* Leaving a last report in a file, for the next daemon. */
#ifndef PERFD_CORE_PENDING_H
#define PERFD_CORE_PENDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whole or not at all. */
bool pending_leave(const char *runtime_dir, uint64_t process_id, const uint8_t *report,
                   size_t size);

#endif
