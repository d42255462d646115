#include "lib/filter/statements.h"

#include "lib/filter/clauses.h"
#include "lib/filter/rules.h"
#include "lib/filter/scorep.h"
#include "lib/filter/tokens.h"
#include "lib/filter/tools.h"
#include "lib/filter/words.h"

#define OR_QUOTE " If it is a name, quote the pattern"

/* A tab is a blank, except inside the pattern. */
static const char *keep_text(struct parser *parser, const char *start, struct span pattern)
{
    char *text = parser_keep(parser, start, (size_t)(parser->at - start));
    for (const char *at = start; text && at < parser->at; at++)
        if (*at == '\t' && (at < pattern.start || at >= pattern.start + pattern.length))
            text[at - start] = ' ';
    return text;
}

static bool finish_rule(struct parser *parser, const char *start, struct filter_rule *rule,
                        struct span pattern)
{
    if (!clauses_read(parser, rule, &pattern))
        return false;
    if (!pattern.start)
        return parser_fail(parser, parser->at, "the region is missing (add [ region NAME : N ])");
    rule->text = keep_text(parser, start, pattern);
    return rule->text && rules_add(parser, rule, pattern);
}

static bool read_rule(struct parser *parser, const char *start, enum filter_action action)
{
    struct filter_rule rule = rules_begin(parser, action);
    struct span pattern;
    const char *next = token_next(parser->at);
    if (token_is_line_end(next) || clause_opens(next) || token_past_count(next) > next)
        return parser_fail(parser, next,
                           "a pattern is missing here (.* fits any name, and a rule is one line)");
    return token_read_pattern(parser, false, &pattern) && token_read_count(parser, &rule.calls) &&
           finish_rule(parser, start, &rule, pattern);
}

/* Where the line's pattern ends, if that is all the line has; else NULL. */
static const char *end_of_sole_pattern(const char *start)
{
    if (token_is_quoted(start) || clause_opens(start))
        return NULL;
    const char *end = start;
    for (const char *at = start; !token_is_line_end(at); at = token_next(end)) {
        if (at > start && clause_or_tool_opens(at))
            return NULL;
        end = span_end(token_at(at, false));
        const char *count = span_end(token_without_count(span_between(at, end)));
        const char *past = token_past_count(count);
        if (past > count && token_is_line_end(token_next(past)))
            return NULL;
        if (past > end && token_blank_length(past))
            end = past;
    }
    return end;
}

static bool read_selection(struct parser *parser, const char *start)
{
    const char *end = end_of_sole_pattern(start);
    if (!end)
        return read_rule(parser, start, FILTER_SELECT);
    struct filter_rule rule = rules_begin(parser, FILTER_SELECT);
    parser->at = end;
    return finish_rule(parser, start, &rule, span_between(start, end));
}

static bool read_exclude(struct parser *parser, const char *start)
{
    return read_rule(parser, start, FILTER_EXCLUDE);
}

static bool read_start(struct parser *parser, const char *start)
{
    struct filter_rule rule = rules_begin(parser, FILTER_START);
    return finish_rule(parser, start, &rule, (struct span){0});
}

static bool read_stop(struct parser *parser, const char *start)
{
    struct filter_rule rule = rules_begin(parser, FILTER_STOP);
    return finish_rule(parser, start, &rule, (struct span){0});
}

static bool expect_line_end(struct parser *parser)
{
    const char *next = token_next(parser->at);
    return token_is_line_end(next) ||
           parser_fail(parser, next, "unexpected \"%.*s\" (write one statement a line)",
                       SHOWN(token_at(next, false)));
}

static bool read_fencing(struct parser *parser, const char *start)
{
    (void)start;
    return clause_read_switch(parser, &parser->compiled->filter.fences) && expect_line_end(parser);
}

static bool read_load(struct parser *parser, const char *start)
{
    return tools_read_load(parser, start) && expect_line_end(parser);
}

static const struct statement {
    const char *keyword;
    bool (*read)(struct parser *parser, const char *start);
    bool takes_clause; /* right after the keyword */
} statements[] = {
    {"exclude", read_exclude, false}, {"global_start", read_start, true},
    {"global_stop", read_stop, true}, {"global_fencing", read_fencing, false},
    {"load_tool", read_load, false},
};

static const struct statement *statement_near(struct span word, unsigned edits)
{
    for (size_t i = 0; i < sizeof statements / sizeof *statements; i++)
        if (word_is_near(word, statements[i].keyword, edits))
            return &statements[i];
    return NULL;
}

static const struct statement *statement_at(const char *start)
{
    const struct span word = word_at(start);
    const struct statement *statement = statement_near(word, 0);
    const char *end = span_end(word);
    if (token_is_line_end(end) || token_blank_length(end) || token_is_quoted(end) ||
        clause_opens(end))
        return statement;
    return statement && statement->read == read_load && *end == '[' ? statement : NULL;
}

/* A mistyped keyword would make a pattern that fits nothing, and so drop every function. */
static bool check_spelling(struct parser *parser, const char *start)
{
    struct span word = token_at(start, false);
    const char *next = token_next(span_end(word));
    if (scorep_is_block_keyword(word))
        return parser_fail(parser, start,
                           "Score-P's rules cannot follow perfd's (a Score-P filter "
                           "begins with SCOREP_REGION_NAMES_BEGIN or SCOREP_FILE_NAMES_BEGIN)");
    if (token_is_line_end(next) || *next == ':')
        return true;
    if (word_is(word, "include") && !clause_or_tool_opens(next))
        return parser_fail(parser, start,
                           "there is no keyword \"%.*s\" (a pattern alone selects." OR_QUOTE ")",
                           SHOWN(word));
    if (word_is(word, "global") || word_is(word, "load")) {
        const struct span both = span_between(start, span_end(word_at(next)));
        word = both.length == word.length + 1 + word_at(next).length ? both : word;
        next = token_next(span_end(word));
    }
    const struct statement *near = statement_near(word, 1);
    if (!near || token_is_line_end(next) || (!near->takes_clause && clause_or_tool_opens(next)))
        return true;
    return parser_fail(parser, start, "unknown keyword \"%.*s\" (did you mean %s?" OR_QUOTE ")",
                       SHOWN(word), near->keyword);
}

static bool read_line(struct parser *parser, bool wants_loads)
{
    const char *start = parser->at = token_next(parser->at);
    if (token_is_line_end(start) || token_is_comment(start))
        return true;
    const struct statement *statement = statement_at(start);
    if (wants_loads != (statement && statement->read == read_load))
        return true;
    if (!statement)
        return check_spelling(parser, start) && read_selection(parser, start);
    parser->at = span_end(word_at(start));
    return statement->read(parser, start);
}

static bool read_lines(struct parser *parser, bool wants_loads)
{
    parser_rewind(parser);
    while (read_line(parser, wants_loads))
        if (!parser_next_line(parser))
            return true;
    return false;
}

/* Tools come first, so that a rule may name one that is loaded further down. */
bool statements_read(struct parser *parser)
{
    return read_lines(parser, true) && read_lines(parser, false);
}
