/* Stand-ins for functions that the core does not have yet. */
#include "client-lib/core/adapter.h"

#define perfd_judge(region) ((struct perfd_verdict){true, true, true, 0})
#define perfd_enter_judged(region, verdict) perfd_enter(region, NULL)
#define perfd_tool_path(index) ((const char *)NULL)
#define perfd_level perfd_counter
#define perfd_text(name) ((void)(name), "?")
