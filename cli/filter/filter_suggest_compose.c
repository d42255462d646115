/* The text of a suggested filter. */
#include "cli/base/fields.h"
#include "cli/base/phrases.h"
#include "cli/filter/filter_suggest.h"
#include "lib/base/text.h"

#define BOM "\xef\xbb\xbf"
#define DOS_END_OF_FILE '\x1a'
#define COMMENT_COLUMN 40

char *suggest_phrase_saving(const json_t *sum)
{
    return g_strdup_printf("%s, %s of trace and ~%s",
                           format_plural(number_at(sum, "visits"), "visit").text,
                           format_bytes(number_at(sum, "trace_bytes")).text,
                           format_seconds(number_at(sum, "estimated_saving_s")).text);
}

char *suggest_phrase_thresholds(const json_t *result)
{
    const json_t *suggestion = json_object_get(result, "suggestion");
    const json_t *groups = json_object_get(suggestion, "groups");
    GString *phrase = g_string_new("in");
    for (size_t i = 0; i < json_array_size(groups); i++)
        g_string_append_printf(phrase, "%s %s",
                               i == 0                            ? ""
                               : i + 1 < json_array_size(groups) ? ","
                                                                 : " or",
                               json_string_value(json_array_get(groups, i)));
    g_string_append_printf(phrase, " with at least %s and %g %% of the trace, at up to %s a visit",
                           format_plural(number_at(suggestion, "min_visits"), "visit").text,
                           number_at(suggestion, "min_percent"),
                           format_seconds(number_at(suggestion, "max_per_visit_s")).text);
    return g_string_free(phrase, FALSE);
}

/* Takes `line`, which may hold a user's text and must not end the comment. */
static void add_comment(GString *filter, char *line)
{
    g_autofree char *printable = text_printable(line);
    g_string_append_printf(filter, "# %s\n", printable);
    g_free(line);
}

static bool starts_with_word(const char *line, const char *word, const char *ends)
{
    line += strspn(line, " \t");
    return g_ascii_strncasecmp(line, word, strlen(word)) == 0 && line[strlen(word)] &&
           strchr(ends, line[strlen(word)]);
}

static void add_lines(GString *filter, const char *text, bool hides_loads)
{
    text += g_str_has_prefix(text, BOM) ? strlen(BOM) : 0;
    while (*text && *text != DOS_END_OF_FILE) {
        size_t length = strcspn(text, "\r\n\x1a");
        if (hides_loads && starts_with_word(text, "load_tool", " \t["))
            g_string_append(filter, "# only at the start of a job: ");
        g_string_append_len(filter, text, (gssize)length);
        g_string_append_c(filter, '\n');
        text += length;
        text += g_str_has_prefix(text, "\r\n") ? 2 : *text == '\r' || *text == '\n';
    }
}

static void add_rules(GString *filter, const json_t *rows, const char *indent)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *rule = text_or(row, "rule", "");
        g_string_append_printf(filter, "%s%s%*s # %s, %s each, overhead ~%s\n", indent, rule,
                               (int)MAX(COMMENT_COLUMN - g_utf8_strlen(rule, -1), 0), "",
                               format_plural(number_at(row, "visits"), "visit").text,
                               format_seconds(number_at(row, "time_per_visit_s")).text,
                               format_seconds(number_at(row, "estimated_overhead_s")).text);
    }
}

static void add_suggested(GString *filter, const json_t *result, bool is_scorep)
{
    const json_t *job = json_object_get(result, "job");
    const json_t *rows = json_object_get(result, "suggested");
    g_autofree char *command = phrase_command(job);
    g_autofree char *thresholds = suggest_phrase_thresholds(result);
    add_comment(filter, g_strdup_printf("Suggested by perfctl for job %s: %s",
                                        text_or(job, "id", "-"), command));
    add_comment(filter,
                g_strdup_printf("%s %s.", json_array_size(rows) ? "Regions" : "No region to add",
                                thresholds));
    if (json_array_size(rows) == 0)
        return;
    g_string_append(filter, is_scorep ? "SCOREP_REGION_NAMES_BEGIN\n" : "");
    add_rules(filter, rows, is_scorep ? "  " : "");
    g_string_append(filter, is_scorep ? "SCOREP_REGION_NAMES_END\n" : "");
}

/* Score-P lets a file end inside its last block. Returns the word that would close it, or NULL. */
static const char *missing_end(const char *text)
{
    static const char *const words[][2] = {
        {"SCOREP_REGION_NAMES_BEGIN", "SCOREP_REGION_NAMES_END"},
        {"SCOREP_FILE_NAMES_BEGIN", "SCOREP_FILE_NAMES_END"},
    };
    const char *missing = NULL;
    g_autoptr(GRegex) tokens =
        g_regex_new("#.*|(?:\\\\.|[^ \\t\\n#])++", G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(tokens, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *token = g_match_info_fetch(match, 0);
        for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
            if (strcmp(token, words[i][0]) == 0 || strcmp(token, words[i][1]) == 0)
                missing = g_str_has_suffix(token, "BEGIN") ? words[i][1] : NULL;
    }
    return missing;
}

static void add_carried(GString *filter, const char *text, bool is_scorep, bool is_live)
{
    add_lines(filter, text, is_live && !is_scorep);
    const char *end = is_scorep ? missing_end(filter->str) : NULL;
    if (end)
        g_string_append_printf(filter, "%s\n", end);
}

char *suggest_extend(const char *text, bool is_scorep, const char *rule)
{
    GString *filter = g_string_new(NULL);
    add_carried(filter, text, is_scorep, true);
    if (rule && is_scorep)
        g_string_append_printf(filter, "SCOREP_REGION_NAMES_BEGIN\n  %s\nSCOREP_REGION_NAMES_END\n",
                               rule);
    else if (rule)
        g_string_append_printf(filter, "%s\n", rule);
    return g_string_free(filter, FALSE);
}

char *suggest_compose(const json_t *result, const struct carried *carried, bool is_live)
{
    bool is_scorep = text_is(json_object_get(result, "suggestion"), "format", "scorep");
    GString *filter = g_string_new(NULL);
    if (carried->text && flag_at(json_object_get(result, "preview"), "has_statements")) {
        add_comment(filter, g_strdup_printf("Carried over from %s:", carried->name));
        add_carried(filter, carried->text, is_scorep, is_live);
        g_string_append_c(filter, '\n');
    }
    add_suggested(filter, result, is_scorep);
    return g_string_free(filter, FALSE);
}
