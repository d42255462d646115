/* Stand-ins for functions that the core does not have yet. */
#include "client-lib/core/adapter.h"

#define perfd_level perfd_counter
#define perfd_text(name) ((void)(name), "?")
