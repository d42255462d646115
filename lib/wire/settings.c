#include "lib/wire/settings.h"

#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

struct unit {
    const char *name;
    double factor;
};

static const struct unit size_units[] = {
    {"", 1},         {"b", 1},       {"k", 0x1p10},   {"kb", 0x1p10},  {"kib", 0x1p10},
    {"m", 0x1p20},   {"mb", 0x1p20}, {"mib", 0x1p20}, {"g", 0x1p30},   {"gb", 0x1p30},
    {"gib", 0x1p30}, {"t", 0x1p40},  {"tb", 0x1p40},  {"tib", 0x1p40}, {NULL, 0},
};

static const struct unit time_units[] = {
    {"", 1e9},   {"ns", 1},     {"us", 1e3},   {"ms", 1e6},    {"s", 1e9}, {"sec", 1e9},
    {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}, {"d", 86400e9}, {NULL, 0},
};

static bool is_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    text += strspn(text, BLANKS);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, BLANKS)];
}

/* strtod would follow the program's locale. */
static bool parse_decimal(const char **text, double *value)
{
    double divisor = 1;
    bool digits = false, fraction = false;
    const char *at = *text + strspn(*text, BLANKS);
    for (*value = 0; (*at >= '0' && *at <= '9') || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        digits = true;
        *value = *value * 10 + (*at - '0');
        divisor *= fraction ? 10 : 1;
    }
    *value /= divisor;
    *text = at;
    return digits;
}

static bool parse_quantity(const char *text, const struct unit *units, uint64_t *result)
{
    double value;
    if (!parse_decimal(&text, &value))
        return false;
    for (const struct unit *unit = units; unit->name; unit++) {
        if (is_word(text, unit->name) && value * unit->factor < 0x1p62) {
            *result = (uint64_t)(value * unit->factor + 0.5);
            return true;
        }
    }
    return false;
}

static bool parse_between(const char *text, const struct unit *units, uint64_t min, uint64_t max,
                          uint64_t *result)
{
    uint64_t value;
    if (!parse_quantity(text, units, &value) || value < min || value > max)
        return false;
    *result = value;
    return true;
}

bool parse_size(const char *text, uint64_t *bytes)
{
    return parse_quantity(text, size_units, bytes);
}

bool parse_duration(const char *text, uint64_t *ns)
{
    return parse_quantity(text, time_units, ns);
}

bool setting_memory(const char *text, uint64_t *bytes)
{
    return parse_between(text, size_units, SETTING_MEMORY_MIN, SETTING_MEMORY_MAX, bytes);
}

bool setting_slice(const char *text, uint64_t *ns)
{
    return parse_between(text, time_units, SETTING_SLICE_MIN_NS, SETTING_SLICE_MAX_NS, ns);
}

bool setting_clock(const char *text, bool *may_use_tsc)
{
    if (!is_word(text, "auto") && !is_word(text, "monotonic"))
        return false;
    *may_use_tsc = is_word(text, "auto");
    return true;
}

bool setting_is_off(const char *text)
{
    return is_word(text, "0") || is_word(text, "no") || is_word(text, "off") ||
           is_word(text, "false");
}

bool setting_sample(const char *text, enum sample_mode *mode)
{
    if (is_word(text, "pc") || is_word(text, "1") || is_word(text, "on"))
        *mode = SAMPLE_PC;
    else if (is_word(text, "stacks"))
        *mode = SAMPLE_STACKS;
    else if (setting_is_off(text))
        *mode = SAMPLE_OFF;
    else
        return false;
    return true;
}

bool setting_trace(const char *text, struct trace_setting *trace)
{
    static const char last[] = "last:";
    struct trace_setting found = {.is_on = !setting_is_off(text)};
    text += strspn(text, BLANKS);
    if (strncasecmp(text, last, strlen(last)) == 0) {
        if (!parse_between(text + strlen(last), time_units, 1, UINT64_MAX, &found.keep_ns))
            return false;
    } else if (found.is_on && !is_word(text, "1") && !is_word(text, "on") &&
               !is_word(text, "yes") && !is_word(text, "true")) {
        return false;
    }
    *trace = found;
    return true;
}

bool setting_sample_rate(const char *text, uint64_t *per_second)
{
    static const struct unit units[] = {{"", 1}, {"hz", 1}, {"khz", 1e3}, {NULL, 0}};
    return parse_between(text, units, 1, SETTING_SAMPLE_RATE_MAX, per_second);
}

bool setting_budget(const char *text, double *share)
{
    double percent;
    if (!parse_decimal(&text, &percent) || !(is_word(text, "") || is_word(text, "%")) ||
        !(percent > 0 && percent <= 100))
        return false;
    *share = percent / 100;
    return true;
}
