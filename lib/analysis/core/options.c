#include "lib/analysis/core/options.h"

#include <glib.h>

/* Thirty years: longer than any job, and far from overflowing in nanoseconds. */
#define DURATION_MAX_S 1e9

static const json_t *given(const json_t *options, const char *key)
{
    const json_t *value = json_object_get(options, key);
    return json_is_null(value) ? NULL : value;
}

static bool refuse(const char *key, const char *rule, struct error *err)
{
    return error_set(err, ERROR_INVALID, "\"%s\" must be %s", key, rule);
}

bool option_flag(const json_t *options, const char *key, bool *flag, struct error *err)
{
    const json_t *value = given(options, key);
    if (!value)
        return true;
    if (!json_is_boolean(value))
        return refuse(key, "true or false", err);
    *flag = json_is_true(value);
    return true;
}

bool option_text(const json_t *options, const char *key, const char **text, struct error *err)
{
    const json_t *value = given(options, key);
    if (!value)
        return true;
    if (!json_is_string(value))
        return refuse(key, "a string", err);
    *text = json_string_value(value);
    return true;
}

bool option_duration(const json_t *options, const char *key, int64_t *ns, struct error *err)
{
    const json_t *value = given(options, key);
    if (!value)
        return true;
    if (json_number_value(value) <= 0)
        return refuse(key, "a positive number of seconds", err);
    *ns = (int64_t)CLAMP(json_number_value(value) * 1e9 + 0.5, 1, DURATION_MAX_S * 1e9);
    return true;
}

bool option_limit(const json_t *options, const char *key, uint32_t *limit, struct error *err)
{
    const json_t *value = given(options, key);
    if (!value)
        return true;
    json_int_t number = json_integer_value(value);
    if (!json_is_integer(value) || number < 0)
        return refuse(key, "a whole number, or 0 for no limit", err);
    *limit = number == 0 || number > NO_LIMIT ? NO_LIMIT : (uint32_t)number;
    return true;
}

bool option_word(const json_t *options, const char *key, char **word, struct error *err)
{
    const json_t *value = given(options, key);
    if (json_is_integer(value))
        *word = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_string(value))
        *word = g_strdup(json_string_value(value));
    else if (value)
        return refuse(key, "a string or a whole number", err);
    return true;
}
