#include "lib/filter/rules.h"

#include <string.h>

#include "lib/filter/cpu_time.h"
#include "lib/filter/regex.h"
#include "lib/filter/words.h"

#define COMPILE_SECONDS_MAX 2

static bool can_apply(const struct filter *filter, enum filter_action action, enum wire_kind kind)
{
    if (filter->is_scorep)
        return kind != WIRE_MPI && kind != WIRE_OPENMP;
    return action != FILTER_SELECT || filter_selects_kind(kind);
}

struct filter_rule rules_begin(const struct parser *parser, enum filter_action action)
{
    struct filter_rule rule = {
        .action = action, .line = parser->line, .calls = {1, UINT64_MAX}, .is_for_perfd = true};
    for (enum wire_kind kind = WIRE_REGION; kind < WIRE_KIND_COUNT; kind++)
        rule.kinds |= (uint32_t)can_apply(&parser->compiled->filter, action, kind) << kind;
    return rule;
}

static struct pattern *read_pattern(struct parser *parser, struct span text)
{
    const struct filter *filter = &parser->compiled->filter;
    struct pattern *pattern = parser_take(parser, sizeof *pattern + 2 * text.length + 1);
    if (!pattern)
        return NULL;
    char *copy = memcpy(pattern + 1, text.start, text.length), *room = copy + text.length + 1;
    pattern->text = copy;
    pattern->length = text.length;
    pattern->rule = filter->rule_count;
    pattern->literals =
        filter->is_scorep ? literals_of_glob(copy, room) : literals_of_regex(copy, room);
    return pattern;
}

/* Some patterns take PCRE2 milliseconds to compile, and nothing but the clock tells which. */
static bool is_in_time(struct parser *parser, const char *where)
{
    if (parser->is_called_off && parser->is_called_off())
        return parser_fail(parser, NULL, "reading the filter was called off");
    return !cpu_time_exceeds(&parser->start_cpu_ms, COMPILE_SECONDS_MAX * 1000) ||
           parser_fail(
               parser, where,
               "the patterns up to here take over %d s to compile (use fewer or simpler ones)",
               COMPILE_SECONDS_MAX);
}

static bool explain(struct parser *parser, struct span text, const struct regex_error *error)
{
    if (!*error->message)
        return parser_fail_for_memory(parser);
    if (text.length > REGEX_BYTES_MAX)
        return parser_fail(parser, text.start,
                           "a pattern that is more than plain text may have %d bytes (split it "
                           "into several rules)",
                           REGEX_BYTES_MAX);
    if (*text.start == '*' || *text.start == '?')
        return parser_fail(parser, text.start,
                           "\"%.*s\" is a shell pattern, but patterns here are regular expressions "
                           "(write .* for any text and . for one character)",
                           SHOWN(text));
    const size_t offset = error->offset < text.length ? error->offset : text.length;
    return parser_fail(parser, text.start + offset,
                       "bad pattern \"%.*s\": %s (put \\ before any of ( ) [ ] { * + ? | \\ that "
                       "is part of the name)",
                       SHOWN(text), error->message);
}

static bool compile(struct parser *parser, struct pattern *pattern, struct span text)
{
    if (parser->compiled->filter.is_scorep || pattern->literals.shape != SHAPE_OTHER)
        return true;
    if (strncmp(pattern->text, "(*", 2) == 0 && ascii_is_upper(pattern->text[2]))
        return parser_fail(parser, text.start,
                           "a pattern cannot change PCRE2's settings (remove \"(*%.*s...)\")",
                           SHOWN(word_at(pattern->text + 2)));
    if (!is_in_time(parser, text.start))
        return false;
    struct regex_error error;
    parser->compiled->has_regex = true;
    pattern->regex = regex_compile(&parser->regex_memory, pattern->text, &error);
    return pattern->regex || explain(parser, text, &error);
}

static bool add_pattern(struct parser *parser, enum pattern_group group, struct pattern *pattern,
                        struct span text)
{
    struct compiled_filter *compiled = parser->compiled;
    return compile(parser, pattern, text) &&
           (patterns_add(&compiled->index, &compiled->pool, group, pattern) ||
            parser_fail_for_memory(parser));
}

static void take_note(struct filter *filter, const struct filter_rule *rule)
{
    filter->needs_files |= rule->field == FILTER_FILE && rule->action == FILTER_EXCLUDE;
    filter->has_selection |= rule->action == FILTER_SELECT;
    filter->has_start |= rule->action == FILTER_START;
    if (rule->sequence_length > filter->history_length)
        filter->history_length = rule->sequence_length;
}

bool rules_add(struct parser *parser, const struct filter_rule *rule, struct span text)
{
    struct filter *filter = &parser->compiled->filter;
    if (filter->rule_count == FILTER_RULES_MAX)
        return parser_fail(parser, text.start,
                           "a filter may have %d rules (let one pattern stand for many names)",
                           FILTER_RULES_MAX);
    struct pattern *pattern = read_pattern(parser, text);
    if (!pattern || !add_pattern(parser, (enum pattern_group)rule->field, pattern, text))
        return false;
    filter->rules = parser->rules =
        pool_extend(&parser->compiled->pool, parser->rules, filter->rule_count, sizeof *rule);
    if (!parser->rules)
        return parser_fail_for_memory(parser);
    pattern->id = filter->rule_count++;
    parser->rules[pattern->id] = *rule;
    parser->rules[pattern->id].pattern = pattern->text;
    take_note(filter, rule);
    return true;
}

bool rules_add_signature(struct parser *parser, struct span text)
{
    struct pattern *pattern = read_pattern(parser, text);
    if (!pattern)
        return false;
    pattern->id = pattern->rule = parser->compiled->filter.rule_count - 1;
    return add_pattern(parser, GROUP_SIGNATURES, pattern, text);
}

static bool add_new_context(struct parser *parser, struct pattern *pattern, struct span text)
{
    struct filter *filter = &parser->compiled->filter;
    if (filter->context_count == FILTER_CONTEXTS_MAX)
        return parser_fail(parser, text.start,
                           "the clauses of a filter may have %d different patterns (let one "
                           "pattern stand for many names)",
                           FILTER_CONTEXTS_MAX);
    filter->contexts = parser->contexts = pool_extend(
        &parser->compiled->pool, parser->contexts, filter->context_count, sizeof *parser->contexts);
    if (!parser->contexts)
        return parser_fail_for_memory(parser);
    pattern->id = filter->context_count++;
    parser->contexts[pattern->id] = pattern->text;
    return add_pattern(parser, GROUP_CONTEXTS, pattern, text);
}

bool rules_add_context(struct parser *parser, struct span text, uint32_t *context)
{
    struct compiled_filter *compiled = parser->compiled;
    struct pattern **known = patterns_by_text(&compiled->index, &compiled->pool, text);
    if (!known)
        return parser_fail_for_memory(parser);
    if (!*known &&
        (!(*known = read_pattern(parser, text)) || !add_new_context(parser, *known, text)))
        return false;
    *context = (*known)->id;
    return true;
}
