#include "cli/compilers/filter_option.h"

#include <glib.h>
#include <string.h>

static bool choose(const char *value, const char **path, struct error *err)
{
    if (!value || strcmp(value, "-") == 0)
        return error_set(err, ERROR_INVALID, "name a file, as in " FILTER_OPTION "=app.filter");
    if (*path && strcmp(*path, value) != 0)
        return error_set(err, ERROR_INVALID,
                         FILTER_OPTION " names both %s and %s; put their rules in one file", *path,
                         value);
    *path = value;
    return true;
}

bool filter_option_take(char **words, const char **path, struct error *err)
{
    char **kept = words;
    for (; *words; words++) {
        bool is_fine = true;
        if (g_str_has_prefix(*words, FILTER_OPTION "="))
            is_fine = choose(*words + strlen(FILTER_OPTION "="), path, err);
        else if (strcmp(*words, FILTER_OPTION) == 0)
            is_fine = choose(*++words, path, err);
        else
            *kept++ = *words;
        if (!is_fine)
            return false;
    }
    *kept = NULL;
    return true;
}

/* The other flags of Score-P's wrappers mean nothing here. */
static char *from_scorep_flags(const char *flags, struct error *err)
{
    g_auto(GStrv) words = NULL;
    const char *path = NULL;
    if (!flags || !g_shell_parse_argv(flags, NULL, &words, NULL))
        return g_strdup("");
    g_autofree char **rest = g_memdup2(words, (g_strv_length(words) + 1) * sizeof *words);
    return filter_option_take(rest, &path, err) ? g_strdup(path ? path : "") : NULL;
}

char *filter_option_inherited(struct error *err)
{
    const char *path = g_getenv("PERFD_INSTRUMENT_FILTER");
    return path ? g_strdup(path)
                : from_scorep_flags(g_getenv("SCOREP_WRAPPER_INSTRUMENTER_FLAGS"), err);
}
