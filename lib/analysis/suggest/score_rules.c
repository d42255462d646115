#include "lib/analysis/suggest/score_rules.h"

#include "lib/filter/filter.h"

#define BYTE_ESCAPE_LENGTH 4

/* 0 unless the text begins like text_valid's form of a byte that is not UTF-8. */
static int escaped_byte(const char *at)
{
    bool is_escape = at[0] == '\\' && at[1] == 'x' && at[2] && strchr("89abcdef", at[2]) && at[3] &&
                     strchr("0123456789abcdef", at[3]);
    return is_escape ? g_ascii_xdigit_value(at[2]) * 16 + g_ascii_xdigit_value(at[3]) : 0;
}

char *name_as_bytes(const char *name)
{
    GString *bytes = g_string_new(NULL);
    while (*name) {
        int byte = escaped_byte(name);
        g_string_append_c(bytes, byte ? (char)byte : *name);
        name += byte ? BYTE_ESCAPE_LENGTH : 1;
    }
    return g_string_free(bytes, FALSE);
}

size_t name_length_without_remark(const char *name)
{
    const char *remark = g_str_has_suffix(name, "]") ? g_strrstr(name, " [") : NULL;
    return remark ? (size_t)(remark - name) : strlen(name);
}

static bool is_visible(gunichar character)
{
    return character == ' ' || (g_unichar_isgraph(character) && !g_unichar_isspace(character));
}

static void append_literal(GString *regex, gunichar character)
{
    if (character < 0x80 && strchr("\\\"^$.|?*+()[]{}", (int)character))
        g_string_append_c(regex, '\\');
    if (is_visible(character))
        g_string_append_unichar(regex, character);
    else
        g_string_append_printf(regex, "\\x{%02x}", character);
}

/* A rule may be past one of the language's limits, and would then spoil the whole file. */
static char *if_it_works(GString *rule, const char *opening, const struct region *region)
{
    struct filter_error error;
    g_autofree char *text = g_strconcat(opening, rule->str, NULL);
    struct filter *filter = filter_parse(text, strlen(text), NULL, &error);
    const struct filter_subject subject = {.kind = region->kind, .name = region->name};
    const struct filter_match *match = filter ? filter_match(filter, &subject) : NULL;
    bool works = match && match->verdict == FILTER_DROPPED;
    if (filter)
        filter_destroy(filter);
    return g_string_free(rule, !works);
}

char *rule_for_perfd(const struct region *region, bool is_shared)
{
    GString *rule = g_string_new(*region->name ? "exclude \"" : "exclude \"^$");
    for (const char *at = region->name; *at; at = g_utf8_next_char(at))
        append_literal(rule, g_utf8_get_char(at));
    g_string_append_c(rule, '"');
    if (is_shared)
        g_string_append_printf(rule, " [ type %s ]", filter_kind_name(region->kind));
    return if_it_works(rule, "", region);
}

/* NULL for a name with characters that a Score-P file cannot hold. */
static char *glob_for(const char *name)
{
    bool may_be_keyword = g_str_has_prefix(name, "SCOREP_") || g_str_has_suffix(name, "CLUDE") ||
                          g_str_has_suffix(name, "MANGLED");
    GString *glob = g_string_new(may_be_keyword && g_ascii_isupper(*name) ? "\\" : "");
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        if (!is_visible(g_utf8_get_char(at)))
            return g_string_free(glob, TRUE);
        if (strchr("\\*?[# ", *at))
            g_string_append_c(glob, '\\');
        g_string_append_unichar(glob, g_utf8_get_char(at));
    }
    return g_string_free(glob, !*name);
}

/* Whether the patterns for a function's signature may fit another region: a lambda inside it, or a
 * template that has it among its arguments. */
static bool signature_fits_another(const char *name, const GPtrArray *regions)
{
    g_autofree char *call = g_strconcat(name, "(", NULL);
    g_autofree char *inner = strchr(name, '>') ? g_strconcat(" ", name, NULL) : NULL;
    for (guint id = 0; id < regions->len; id++) {
        const char *other = ((const struct region *)regions->pdata[id])->name;
        if (g_str_has_prefix(other, call) || (inner && strstr(other, inner)))
            return true;
    }
    return false;
}

/* Score-P's rules see a C++ function with its parameters, and a template with its result too. They
 * do not see what perfd adds to tell functions apart, as in "helper [io.c]". */
char *rule_for_scorep(const struct region *region, bool is_shared, const GPtrArray *regions)
{
    const char *name = region->name;
    bool is_function = region->kind == WIRE_FUNCTION;
    bool has_remark = name_length_without_remark(name) < strlen(name);
    g_autofree char *glob = glob_for(name);
    if (!glob || is_shared ||
        (is_function && (has_remark || signature_fits_another(name, regions))))
        return NULL;
    GString *rule = g_string_new(NULL);
    g_string_printf(rule, "EXCLUDE %s", glob);
    if (is_function)
        g_string_append_printf(rule, " %s(*", glob);
    if (is_function && g_str_has_suffix(name, ">"))
        g_string_append_printf(rule, " *\\ %s(*", glob);
    else if (is_function && strstr(name, ">("))
        g_string_append_printf(rule, " *\\ %s", glob);
    return if_it_works(rule, "SCOREP_REGION_NAMES_BEGIN ", region);
}
