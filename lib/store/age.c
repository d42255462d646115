#include "lib/store/age.h"

#include <glib.h>

bool age_may_be_months(const char *text)
{
    return text &&
           g_regex_match_simple("^[\\s\\d.]+m\\s*$", text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}
