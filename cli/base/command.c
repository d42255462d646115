#include "cli/base/command.h"

#include <glib.h>
#include <stdlib.h>

#include "cli/base/output.h"

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    output_line(stderr, "perfctl: %s", message);
}

int fail(const struct error *err)
{
    say("%s", err->message);
    return EXIT_FAILURE;
}
