#include "lib/base/error.h"

#include <glib.h>

static const char *const code_names[] = {
    [ERROR_FAILED] = "failed",
    [ERROR_INVALID] = "invalid",
    [ERROR_NOT_FOUND] = "not_found",
    [ERROR_LIMIT] = "limit",
};

bool error_set(struct error *err, enum error_code code, const char *format, ...)
{
    if (!err)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    err->code = code;
    g_strlcpy(err->message, message, sizeof err->message);
    return false;
}

const char *error_code_name(enum error_code code)
{
    return code_names[code];
}

enum error_code error_code_named(const char *name)
{
    for (size_t code = 0; code < G_N_ELEMENTS(code_names); code++)
        if (g_strcmp0(name, code_names[code]) == 0)
            return (enum error_code)code;
    return ERROR_FAILED;
}
