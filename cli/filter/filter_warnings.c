#include "cli/filter/filter_warnings.h"

#include "cli/base/command.h"

#include "lib/base/text.h"
#include "lib/base/units.h"

#define WARNINGS_MAX 20
#define EXAMINED_BYTES_MAX 1000

enum subject {
    ANY_PATTERN, /* in perfd's language, those of clauses too */
    SELECTING_PATTERN,
    UNQUOTED_PATTERN, /* of a rule */
    SCOREP_PATTERN,
    SCOREP_EXCLUDED_NAME,
};

static const struct sign {
    enum subject subject;
    const char *regex;
    const char *message; /* comes after the pattern */
} signs[] = {
    {UNQUOTED_PATTERN, "(?i)\\S\\[\\s*(region|type|sequence|fence)\\s",
     "is one pattern (put a blank before a clause)"},
    {UNQUOTED_PATTERN, "\\s\\[\\s*[a-zA-Z]{3,}\\s[^]]*\\]$",
     "is one pattern (a clause begins with region, type, sequence or fence)"},
    {UNQUOTED_PATTERN, "(?i)^(exclude|include|global_start|global_stop|global_fencing)($|[:=(])",
     "is taken as a pattern (a blank follows a keyword)"},
    {UNQUOTED_PATTERN, "(?i)^global_(begin|end)$",
     "is taken as a pattern (the keywords are global_start and global_stop)"},
    {ANY_PATTERN, "[^:]:\\s*(\\d+\\s*(-|\\.\\.|,)\\s*\\d*|-\\d+)$",
     "is one pattern (a count is :N, :FIRST:LAST or :FIRST:)"},
    {UNQUOTED_PATTERN, "\\s\\*$|^[\\w:.*]+(,\\s*[\\w:.*]+)+$",
     "is one pattern (write one a line, or join them with |)"},
    {ANY_PATTERN, "^('|\\xe2\\x80\\x98).*('|\\xe2\\x80\\x99)$",
     "has its single quotes as part of the name (use double quotes)"},
    {ANY_PATTERN, "^[\\w:<> ]*[\\w:<]\\*([\\w:<> ]+\\*?)*+$",
     "is a regular expression, where * repeats the character before it (write .* for any text)"},
    {ANY_PATTERN, "^_Z[A-Z0-9]\\w+$",
     "is a mangled name, but patterns meet names as reports show them (demangle it)"},
    {ANY_PATTERN, "^[\\w:~<>]+\\([\\w\\s,:&<>]*\\)( const)?$",
     "has a group, not parentheses (names omit parameters; write \\( and \\) in operator\\(\\))"},
    {SELECTING_PATTERN, "^\\^?MPI_[^|]*$",
     "selects no MPI call, since those are always recorded; but functions and kernels that no rule "
     "selects are dropped (use exclude to drop MPI calls)"},
    {SCOREP_PATTERN, "(?i)^(include|exclude|mangled|demangled|scorep_(region|file)\\w+)$",
     "is taken as a pattern (check its spelling: keywords are in capitals)"},
    {SCOREP_PATTERN, "^\"|\"$|^//$",
     "is taken as it stands (Score-P's filters have no quotes and "
     "no // comments: write \\ before a blank, and # for a comment)"},
    {SCOREP_EXCLUDED_NAME, "\\.\\*",
     "is a shell pattern, where a dot is only a dot (write * for any text)"},
    {SCOREP_EXCLUDED_NAME, "^(MPI_|!\\$omp)",
     "drops no MPI call or OpenMP construct, as in Score-P (exclude does, in perfd's language)"},
};

struct review {
    const struct filter_file *file;
    GRegex *regexes[G_N_ELEMENTS(signs)];
    GHashTable *excluded; /* the patterns that are excluded with no condition */
    uint32_t contexts_seen;
    GPtrArray *warnings;
    size_t count;
};

static void warn(struct review *review, uint32_t line, const char *quoted, const char *message)
{
    if (review->count++ >= WARNINGS_MAX)
        return;
    g_autofree char *warning =
        g_strdup_printf("%s:%u: warning: \"%s\" %s", review->file->name, line, quoted, message);
    g_ptr_array_add(review->warnings, text_valid(warning, strlen(warning)));
}

static bool is_unquoted(const struct filter_rule *rule)
{
    const char *pattern = strstr(rule->text, rule->pattern);
    return pattern == rule->text || (pattern && g_ascii_isspace(pattern[-1]));
}

static unsigned subjects_of(const struct filter *filter, const struct filter_rule *rule)
{
    if (filter->is_scorep)
        return 1u << SCOREP_PATTERN |
               (unsigned)(rule->action == FILTER_EXCLUDE && rule->field != FILTER_FILE)
                   << SCOREP_EXCLUDED_NAME;
    return 1u << ANY_PATTERN | (unsigned)(rule->action == FILTER_SELECT) << SELECTING_PATTERN |
           (unsigned)is_unquoted(rule) << UNQUOTED_PATTERN;
}

static void review_pattern(struct review *review, uint32_t line, const char *pattern,
                           unsigned subjects)
{
    if (strlen(pattern) > EXAMINED_BYTES_MAX)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (subjects >> signs[i].subject & 1 &&
            g_regex_match(review->regexes[i], pattern, 0, NULL)) {
            warn(review, line, pattern, signs[i].message);
            return;
        }
    }
}

/* Contexts are numbered as they first appear. */
static void review_contexts(struct review *review, const struct filter_rule *rule)
{
    uint32_t end = 0;
    for (uint32_t i = 0; i < rule->enclosure_count; i++)
        end = MAX(end, rule->enclosures[i].context + 1);
    for (uint32_t i = 0; i < rule->sequence_length; i++)
        end = MAX(end, rule->sequence[i] + 1);
    while (review->contexts_seen < end)
        review_pattern(review, rule->line, review->file->filter->contexts[review->contexts_seen++],
                       1u << ANY_PATTERN);
}

static void review_selection(struct review *review, const struct filter_rule *rule)
{
    if (!rule->kinds)
        warn(review, rule->line, rule->text,
             "selects nothing, since named regions, MPI and OpenMP are always recorded; but "
             "functions and kernels that no rule selects are dropped (use exclude to drop the "
             "former)");
    else if (g_hash_table_contains(review->excluded, rule->pattern))
        warn(review, rule->line, rule->pattern,
             "is also excluded, which wins (remove one of the two)");
}

static void review_switches(struct review *review, const struct filter *filter)
{
    const struct filter_rule *start = NULL, *stop = NULL;
    unsigned count = 0;
    for (const struct filter_rule *rule = filter->rules; rule < filter->rules + filter->rule_count;
         rule++) {
        start = rule->action == FILTER_START ? rule : start;
        stop = rule->action == FILTER_STOP ? rule : stop;
        count += rule == start || rule == stop;
    }
    if (count == 2 && start && stop && g_str_equal(start->pattern, stop->pattern) &&
        stop->calls.last < start->calls.first)
        warn(review, stop->line, stop->text,
             "comes before the start, so recording never stops (swap the numbers)");
}

static bool drops_all_it_fits(const struct filter_rule *rule)
{
    const uint32_t all_kinds = (1u << WIRE_KIND_COUNT) - (1u << WIRE_REGION);
    return rule->action == FILTER_EXCLUDE && filter_rule_is_plain(rule) && rule->kinds == all_kinds;
}

static void review_rules(struct review *review, const struct filter *filter)
{
    for (uint32_t i = 0; i < filter->rule_count; i++)
        if (drops_all_it_fits(&filter->rules[i]))
            g_hash_table_add(review->excluded, (gpointer)filter->rules[i].pattern);
    for (uint32_t i = 0; i < filter->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[i];
        if (rule->kinds)
            review_pattern(review, rule->line, rule->pattern, subjects_of(filter, rule));
        review_contexts(review, rule);
        if (rule->action == FILTER_SELECT)
            review_selection(review, rule);
    }
    if (filter->rule_count)
        review_switches(review, filter);
}

char **filter_warnings(const struct filter_file *file)
{
    g_autoptr(GHashTable) excluded = g_hash_table_new(g_str_hash, g_str_equal);
    struct review review = {.file = file, .excluded = excluded, .warnings = g_ptr_array_new()};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        review.regexes[i] = g_regex_new(signs[i].regex, G_REGEX_RAW, 0, NULL);
    review_rules(&review, file->filter);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        g_regex_unref(review.regexes[i]);
    if (review.count > WARNINGS_MAX)
        g_ptr_array_add(
            review.warnings,
            g_strdup_printf(
                "and %s",
                format_plural((double)(review.count - WARNINGS_MAX), "more warning").text));
    g_ptr_array_add(review.warnings, NULL);
    return (char **)g_ptr_array_free(review.warnings, FALSE);
}

void filter_warnings_say(const struct filter_file *file)
{
    g_auto(GStrv) warnings = filter_warnings(file);
    for (GStrv warning = warnings; *warning; warning++)
        say("%s", *warning);
}
