#include "client-lib/core/reporter_mark.h"

static __attribute__((tls_model("initial-exec"))) _Thread_local bool is_reporter;

void reporter_mark(bool is_caller)
{
    is_reporter = is_caller;
}

bool reporter_is_caller(void)
{
    return is_reporter;
}
