#include "lib/filter/clauses.h"

#include "lib/filter/rules.h"
#include "lib/filter/tokens.h"
#include "lib/filter/tools.h"
#include "lib/filter/words.h"

/* A rule whose clauses are being read. */
struct draft {
    struct filter_rule *rule;
    struct span *pattern;
    const char *bracket;
    uint32_t named_kinds;
    bool names_tools;
    struct filter_enclosure enclosures[FILTER_ENCLOSURES_MAX];
    uint32_t sequence[FILTER_SEQUENCE_MAX];
};

static bool is_switch(const struct filter_rule *rule)
{
    return rule->action == FILTER_START || rule->action == FILTER_STOP;
}

static bool is_at_clause_end(const struct parser *parser)
{
    const char *next = token_next(parser->at);
    return *next == ']' || token_is_line_end(next) || clause_opens(next);
}

static bool read_region(struct parser *parser, struct draft *draft)
{
    struct filter_rule *rule = draft->rule;
    struct span pattern;
    if (!token_read_pattern(parser, true, &pattern))
        return false;
    if (token_past_count(pattern.start) > pattern.start)
        return parser_fail(parser, pattern.start,
                           "a pattern must come before the count (write [ region NAME : N ])");
    if (is_switch(rule) && draft->pattern->start)
        return parser_fail(parser, draft->bracket,
                           "global_start and global_stop take one region (write a line for each)");
    if (is_switch(rule)) {
        *draft->pattern = pattern;
        return token_read_count(parser, &rule->calls);
    }
    if (rule->enclosure_count == FILTER_ENCLOSURES_MAX)
        return parser_fail(parser, draft->bracket,
                           "a rule may have %d region clauses (leave out some: gaps are allowed)",
                           FILTER_ENCLOSURES_MAX);
    struct filter_enclosure *enclosure = &draft->enclosures[rule->enclosure_count++];
    enclosure->instances = (struct filter_range){1, UINT64_MAX};
    return rules_add_context(parser, pattern, &enclosure->context) &&
           token_read_count(parser, &enclosure->instances);
}

static bool fail_unknown_type(struct parser *parser, struct span word)
{
    const char *known[WIRE_KIND_COUNT] = {0};
    for (enum wire_kind kind = WIRE_REGION; kind < WIRE_KIND_COUNT; kind++)
        known[kind - WIRE_REGION] = filter_kind_name(kind);
    const char *nearest = word_nearest(word, known, word.length > 4 ? 2 : 1);
    if (nearest)
        return parser_fail(parser, word.start, "unknown type \"%.*s\" (did you mean %s?)",
                           SHOWN(word), nearest);
    return parser_fail(parser, word.start,
                       "unknown type \"%.*s\" (write parallel_for, parallel_reduce, parallel_scan, "
                       "deep_copy, fence, function, python, library, mpi, openmp or region)",
                       SHOWN(word));
}

static bool read_types(struct parser *parser, struct draft *draft)
{
    while (!is_at_clause_end(parser)) {
        const char *start = token_next(parser->at);
        const struct span word = word_at(start);
        const enum wire_kind kind = filter_kind_named(word.start, word.length);
        if (kind == WIRE_TEXT)
            return fail_unknown_type(parser, token_at(start, true));
        draft->named_kinds |= (uint32_t)1 << kind;
        const char *next = token_next(span_end(word));
        parser->at = *next == ',' || *next == '|' ? next + 1 : span_end(word);
    }
    return true;
}

static bool read_sequence(struct parser *parser, struct draft *draft)
{
    uint32_t *length = &draft->rule->sequence_length;
    if (*length)
        return parser_fail(parser, draft->bracket,
                           "a rule has one sequence (write a rule for each)");
    for (struct span step; !is_at_clause_end(parser);) {
        if (!token_read_pattern(parser, true, &step))
            return false;
        if (token_past_count(parser->at) > parser->at)
            return parser_fail(
                parser, token_next(parser->at),
                "a step of a sequence has no count (repeat the step, or quote its name)");
        if (*length == FILTER_SEQUENCE_MAX)
            return parser_fail(parser, step.start,
                               "a sequence may have %d steps (keep the last ones)",
                               FILTER_SEQUENCE_MAX);
        if (!rules_add_context(parser, step, &draft->sequence[(*length)++]))
            return false;
    }
    return true;
}

bool clause_read_switch(struct parser *parser, bool *is_on)
{
    const struct span word = token_at(token_next(parser->at), true);
    *is_on = word_is(word, "on");
    parser->at = span_end(word);
    return *is_on || word_is(word, "off") ||
           parser_fail(parser, word.start, "fencing cannot be \"%.*s\" (write on or off)",
                       SHOWN(word));
}

static bool read_fence(struct parser *parser, struct draft *draft)
{
    bool is_on;
    if (draft->rule->fencing != FILTER_FENCING_DEFAULT)
        return parser_fail(parser, draft->bracket, "a rule has one fence clause (remove one)");
    if (!clause_read_switch(parser, &is_on))
        return false;
    draft->rule->fencing = is_on ? FILTER_FENCING_ON : FILTER_FENCING_OFF;
    return true;
}

static const struct clause {
    const char *keyword;
    bool (*read)(struct parser *parser, struct draft *draft);
    unsigned edits; /* that still make a near miss */
    bool suits_switches;
    const char *form;
} clauses[] = {
    {"region", read_region, 2, true,
     "[ region NAME ] or [ region NAME : FIRST : LAST ], and quote a name that has blanks"},
    {"type", read_types, 1, true, "[ type parallel_for ]"},
    {"sequence", read_sequence, 2, false, "[ sequence FIRST SECOND ]"},
    {"fence", read_fence, 1, false, "[ fence on ] or [ fence off ]"},
};

/* A near miss must have an argument, or it would take in classes such as [types]. */
static const struct clause *clause_at(const char *at)
{
    if (*at != '[')
        return NULL;
    const struct span word = word_at(token_next(at + 1));
    const char *end = span_end(word);
    const bool has_argument = token_blank_length(end) || token_is_quoted(end);
    if (!has_argument && *end != ']' && *end != ':' && *end != '=' && !token_is_line_end(end))
        return NULL;
    for (size_t i = 0; i < sizeof clauses / sizeof *clauses; i++)
        if (word_is_near(word, clauses[i].keyword, has_argument ? clauses[i].edits : 0))
            return &clauses[i];
    return NULL;
}

bool clause_opens(const char *at)
{
    return clause_at(at) != NULL;
}

bool clause_or_tool_opens(const char *at)
{
    return clause_opens(at) || word_is(token_at(at, false), "tool");
}

static bool read_clause(struct parser *parser, struct draft *draft, const struct clause *clause)
{
    const struct span word = word_at(token_next(draft->bracket + 1));
    if (!word_is(word, clause->keyword))
        return parser_fail(parser, word.start, "unknown clause \"%.*s\" (did you mean %s?)",
                           SHOWN(word), clause->keyword);
    if (is_switch(draft->rule) && !clause->suits_switches)
        return parser_fail(parser, word.start,
                           "global_start and global_stop take no %s clause (remove it)",
                           clause->keyword);
    parser->at = span_end(word);
    if (is_at_clause_end(parser) || *parser->at == ':' || *parser->at == '=')
        return parser_fail(parser, parser->at, "a blank and a value must follow \"%s\" (write %s)",
                           clause->keyword, clause->form);
    if (!clause->read(parser, draft))
        return false;
    const char *next = token_next(parser->at);
    if (!is_at_clause_end(parser))
        return parser_fail(parser, next, "unexpected \"%.*s\" in the clause (write %s)",
                           SHOWN(token_at(next, true)), clause->form);
    if (*next != ']')
        return parser_fail(parser, draft->bracket, "this clause is never closed (add ])");
    parser->at = next + 1;
    return true;
}

static bool read_tool(struct parser *parser, struct draft *draft, struct span word)
{
    if (draft->rule->action != FILTER_SELECT)
        return parser_fail(parser, word.start,
                           "only a rule that selects can name a tool (remove it, or quote a "
                           "pattern that has the word tool)");
    if (!draft->names_tools)
        draft->rule->is_for_perfd = false;
    draft->names_tools = true;
    parser->at = span_end(word);
    return tools_read_use(parser, draft->rule);
}

static const char *advice_on(struct span token, const struct draft *draft)
{
    if (*token.start == '[')
        return "a clause begins with region, type, sequence or fence";
    if (is_switch(draft->rule))
        return "name the region in a clause: [ region NAME : N ]";
    if (*token.start == ':')
        return "a count comes right after its pattern";
    if (word_is_near(token, "tool", 1))
        return "did you mean tool?";
    return "a rule has one pattern: quote it if it has blanks, or join several with |";
}

static bool read_next(struct parser *parser, struct draft *draft, const char *at)
{
    const struct clause *clause = clause_at(at);
    const struct span token = token_at(at, false);
    draft->bracket = at;
    if (clause)
        return read_clause(parser, draft, clause);
    if (word_is(token, "tool"))
        return read_tool(parser, draft, token);
    return parser_fail(parser, at, "unexpected \"%.*s\" (%s)", SHOWN(token),
                       advice_on(token, draft));
}

bool clauses_read(struct parser *parser, struct filter_rule *rule, struct span *pattern)
{
    struct draft draft = {.rule = rule, .pattern = pattern};
    for (const char *next; !token_is_line_end(next = token_next(parser->at));)
        if (!read_next(parser, &draft, next))
            return false;
    if (draft.named_kinds)
        rule->kinds &= draft.named_kinds;
    rule->enclosures =
        parser_keep(parser, draft.enclosures, rule->enclosure_count * sizeof *draft.enclosures);
    rule->sequence =
        parser_keep(parser, draft.sequence, rule->sequence_length * sizeof *draft.sequence);
    return rule->enclosures && rule->sequence;
}
