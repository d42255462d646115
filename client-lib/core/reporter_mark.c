#include "client-lib/core/reporter_mark.h"

#include "client-lib/common/fast_tls.h"

static FAST_TLS bool is_reporter;

void reporter_mark(bool is_caller)
{
    is_reporter = is_caller;
}

bool reporter_is_caller(void)
{
    return is_reporter;
}
