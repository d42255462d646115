#include "lib/base/error.h"

#include <glib.h>

#include "lib/base/enum_names.h"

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
    return ENUM_NAMED(code_names, name, ERROR_FAILED);
}
