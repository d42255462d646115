#include "cli/symbols/python_code.h"

#include <glib.h>

#include "lib/analysis/core/functions.h"

#define INTERPRETER "(^|/)(python([23][.0-9]*[dmt]*)?|libpython[23][.0-9]*[dmt]*\\.so[.0-9]*)$"
/* The first group has the packages too, where the path shows at which folder they begin. */
#define EXTENSION "(?|-packages/([\\w/]+)|/(\\w+))\\.(cpython-[\\w-]+|abi3t?)\\.so$"

static GRegex *compiled(GRegex **regex, const char *pattern)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_RAW, 0, NULL));
    return *regex;
}

bool python_code_is_interpreter(const char *path)
{
    static GRegex *regex;
    return g_regex_match(compiled(&regex, INTERPRETER), path, 0, NULL);
}

char *python_code_name(const char *path)
{
    static GRegex *regex;
    g_autoptr(GMatchInfo) match = NULL;
    if (python_code_is_interpreter(path))
        return g_strdup(FUNCTION_INTERPRETER);
    if (!g_regex_match(compiled(&regex, EXTENSION), path, 0, &match))
        return NULL;
    g_autofree char *module = g_match_info_fetch(match, 1);
    return g_strdup_printf("(%s)", g_strdelimit(module, "/", '.'));
}
