#include "lib/filter/scorep.h"

#include <string.h>

#include "lib/filter/rules.h"
#include "lib/filter/tokens.h"
#include "lib/filter/words.h"

enum keyword {
    REGIONS_BEGIN,
    REGIONS_END,
    FILES_BEGIN,
    FILES_END,
    INCLUDE,
    EXCLUDE,
    MANGLED,
    DEMANGLED,
    NO_KEYWORD,
};

static const char *const keywords[] = {
    [REGIONS_BEGIN] = "SCOREP_REGION_NAMES_BEGIN",
    [REGIONS_END] = "SCOREP_REGION_NAMES_END",
    [FILES_BEGIN] = "SCOREP_FILE_NAMES_BEGIN",
    [FILES_END] = "SCOREP_FILE_NAMES_END",
    [INCLUDE] = "INCLUDE",
    [EXCLUDE] = "EXCLUDE",
    [MANGLED] = "MANGLED",
    [DEMANGLED] = "DEMANGLED",
    [NO_KEYWORD] = NULL,
};

/* The keywords in force, each NO_KEYWORD when there is none. */
struct scope {
    enum keyword block;
    enum keyword action;
    enum keyword spelling;
};

/* Letter case counts, as in Score-P: `include` may be a function. */
static enum keyword keyword_of(struct span word)
{
    enum keyword keyword = 0;
    while (keyword < NO_KEYWORD && (strncmp(keywords[keyword], word.start, word.length) != 0 ||
                                    keywords[keyword][word.length]))
        keyword++;
    return keyword;
}

bool scorep_is_block_keyword(struct span word)
{
    for (enum keyword keyword = REGIONS_BEGIN; keyword <= FILES_END; keyword++)
        if (word_is_near(word, keywords[keyword], 2))
            return true;
    return false;
}

static struct span word_before_comment(const char *start)
{
    const char *at = start;
    while (!token_is_line_end(at) && !token_blank_length(at) && *at != '#')
        at += *at == '\\' && !token_is_line_end(at + 1) ? 2 : 1;
    return span_between(start, at);
}

/* Empty at the end of the text. */
static struct span next_word(struct parser *parser)
{
    for (;;) {
        for (size_t length; (length = token_blank_length(parser->at));)
            parser->at += length;
        const struct span word = word_before_comment(parser->at);
        if (word.length || !parser_next_line(parser))
            return word;
    }
}

bool scorep_begins(struct parser *parser)
{
    struct span word = next_word(parser);
    while (word.length && token_is_comment(word.start) && parser_next_line(parser))
        word = next_word(parser);
    return !token_is_comment(word.start) && scorep_is_block_keyword(word);
}

static bool fail_misplaced(struct parser *parser, const struct scope *scope, struct span word)
{
    const char *nearest = word_nearest(word, keywords, 2);
    if (nearest && keyword_of(word) == NO_KEYWORD)
        return parser_fail(parser, word.start, "unknown keyword \"%.*s\" (did you mean %s?)",
                           SHOWN(word), nearest);
    if (scope->block == NO_KEYWORD)
        return parser_fail(parser, word.start,
                           "\"%.*s\" is outside any block (begin one with %s or %s)", SHOWN(word),
                           keywords[REGIONS_BEGIN], keywords[FILES_BEGIN]);
    return parser_fail(parser, word.start,
                       "\"%.*s\" belongs to no rule (put INCLUDE or EXCLUDE before it)",
                       SHOWN(word));
}

static bool read_block_keyword(struct parser *parser, struct scope *scope, struct span word)
{
    const enum keyword keyword = keyword_of(word);
    const bool begins = keyword == REGIONS_BEGIN || keyword == FILES_BEGIN;
    if (scope->block == NO_KEYWORD && !begins)
        return fail_misplaced(parser, scope, word);
    if (scope->block != NO_KEYWORD && keyword != scope->block + 1)
        return parser_fail(parser, word.start, "%s is inside another block (end that with %s)",
                           keywords[keyword], keywords[scope->block + 1]);
    *scope = (struct scope){begins ? keyword : NO_KEYWORD, NO_KEYWORD, NO_KEYWORD};
    return true;
}

static bool ends_in_lone_backslash(struct span word)
{
    size_t count = 0;
    while (count < word.length && word.start[word.length - 1 - count] == '\\')
        count++;
    return count % 2;
}

static const char *text_of(struct parser *parser, const struct scope *scope, struct span pattern)
{
    char *text = parser_take(parser, sizeof "EXCLUDE MANGLED " + pattern.length);
    if (text)
        memcpy(stpcpy(stpcpy(text, keywords[scope->action]),
                      scope->spelling == MANGLED ? " MANGLED " : " "),
               pattern.start, pattern.length);
    return text;
}

static bool is_type_word(struct span word)
{
    static const char *const words[] = {
        "void",   "bool",     "char",   "short", "int",       "long",   "float",   "double",
        "signed", "unsigned", "size_t", "const", "constexpr", "static", "virtual", NULL};
    return word_nearest(word, words, 0) != NULL;
}

/* Score-P's GCC plug-in names a function "virtual void A::f()", but its symbol has no return type.
 * This is the pattern without a built-in one; empty if it has none. */
static struct span signature_in(struct span pattern)
{
    const char *at = pattern.start;
    for (struct span word; is_type_word(word = word_at(at));) {
        const char *next = span_end(word);
        while (*next == '*' || *next == '&' || (*next == '\\' && next[1] && strchr(" *", next[1])))
            next += *next == '\\' ? 2 : 1;
        if (next == span_end(word))
            break;
        at = next;
    }
    const struct span rest = span_between(at, span_end(pattern));
    const bool is_function = word_at(at).length && memchr(rest.start, '(', rest.length);
    return at > pattern.start && is_function ? rest : (struct span){0};
}

static bool read_pattern(struct parser *parser, const struct scope *scope, struct span word)
{
    if (ends_in_lone_backslash(word))
        return parser_fail(
            parser, span_end(word) - 1,
            "a backslash cannot end a line (remove it: a rule goes on over lines by itself)");
    struct filter_rule rule =
        rules_begin(parser, scope->action == INCLUDE ? FILTER_INCLUDE : FILTER_EXCLUDE);
    if (scope->block == FILES_BEGIN)
        rule.field = FILTER_FILE;
    else if (scope->spelling == MANGLED)
        rule.field = FILTER_MANGLED_NAME;
    rule.text = text_of(parser, scope, word);
    const struct span signature = rule.field == FILTER_NAME ? signature_in(word) : (struct span){0};
    return rule.text && rules_add(parser, &rule, word) &&
           (!signature.length || rules_add_signature(parser, signature));
}

static bool read_word(struct parser *parser, struct scope *scope, struct span word)
{
    const enum keyword keyword = keyword_of(word);
    if (keyword <= FILES_END)
        return read_block_keyword(parser, scope, word);
    if (scope->block != NO_KEYWORD && (keyword == INCLUDE || keyword == EXCLUDE)) {
        *scope = (struct scope){scope->block, keyword, DEMANGLED};
        return true;
    }
    if (scope->action == NO_KEYWORD)
        return fail_misplaced(parser, scope, word);
    if (keyword == NO_KEYWORD)
        return read_pattern(parser, scope, word);
    if (scope->block == FILES_BEGIN)
        return parser_fail(parser, word.start, "files have no %s names (remove the word)",
                           keywords[keyword]);
    scope->spelling = keyword;
    return true;
}

bool scorep_read(struct parser *parser)
{
    struct scope scope = {NO_KEYWORD, NO_KEYWORD, NO_KEYWORD};
    parser->compiled->filter.is_scorep = true;
    for (struct span word; (word = next_word(parser)).length; parser->at = span_end(word))
        if (!read_word(parser, &scope, word))
            return false;
    return true;
}
