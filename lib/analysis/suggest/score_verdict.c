#include "lib/analysis/suggest/score_verdict.h"

#include "lib/analysis/suggest/score_rules.h"

static enum filter_verdict verdict_as(struct filter *filter, enum wire_kind kind, const char *name)
{
    const struct filter_match *match =
        filter_match(filter, &(struct filter_subject){.kind = kind, .name = name});
    return match ? match->verdict : FILTER_DEPENDS;
}

static enum filter_verdict either(enum filter_verdict one, enum filter_verdict other)
{
    return one == other ? one : FILTER_DEPENDS;
}

/* "solve" of "ns::Grid<int>::solve<3>(int) const", which is in its symbol and its signature. */
static char *identifier_of(const char *name)
{
    const char *start = name;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (depth == 0 && g_str_has_prefix(at, "::"))
            start = at + 2;
    }
    start += *start == '~';
    /* Symbols spell operators in a code of their own. */
    return g_strndup(start, g_str_has_prefix(start, "operator") ? 0 : strcspn(start, "<( "));
}

/* The plain text that a pattern wants right before a parameter list, with that "(". NULL if it asks
 * nothing of the parameters, like `name(*`. */
static char *text_before_parameters(const char *pattern)
{
    const char *open = strchr(pattern, '(');
    while (open && g_str_has_prefix(open, "(anonymous"))
        open = strchr(open + 1, '(');
    if (!open || g_str_equal(strrchr(pattern, '('), "(*"))
        return !open && g_str_has_suffix(pattern, "const") ? g_strdup("(") : NULL;
    const char *start = open;
    while (start > pattern && !strchr("*?] \\", start[-1]))
        start--;
    return g_strndup(start, (size_t)(open + 1 - start));
}

/* Whether a Score-P rule may fit the function by its symbol or its parameters. */
static bool may_fit_unseen(const struct filter_rule *rule, const char *name)
{
    const char *pattern = rule->pattern;
    if (rule->field == FILTER_MANGLED_NAME) {
        g_autofree char *identifier = identifier_of(name);
        return strchr("_*?[", *pattern) && (strstr(pattern, identifier) || strpbrk(pattern, "*?["));
    }
    g_autofree char *wanted = rule->field == FILTER_NAME ? text_before_parameters(pattern) : NULL;
    g_autofree char *call = wanted ? g_strconcat(name, "(", NULL) : NULL;
    return wanted && strstr(call, wanted);
}

/* A name with no qualifier is taken for C's or Fortran's, unless a rule wants it to be C++'s. */
static enum filter_verdict by_signature(struct filter *filter, const char *name)
{
    g_autofree char *signature =
        g_strconcat(g_str_has_suffix(name, ">") ? "T " : "", name, "(\x01)", NULL);
    enum filter_verdict plain = verdict_as(filter, WIRE_FUNCTION, name);
    enum filter_verdict full = verdict_as(filter, WIRE_FUNCTION, signature);
    bool is_qualified = strstr(name, "::") || strchr(name, '<');
    return is_qualified || full == FILTER_DROPPED ? either(plain, full) : plain;
}

/* An overload's name has its parameters already, and a template's still lacks its result. */
static bool is_signature(const char *name)
{
    const char *end = strrchr(name, ')');
    bool is_call_operator = g_str_has_suffix(name, "operator()");
    return end && !strpbrk(end, ":>") && !is_call_operator && !strstr(name, ">(");
}

static enum filter_verdict as_function(struct filter *filter, const char *shown)
{
    g_autofree char *name = g_strndup(shown, name_length_without_remark(shown));
    bool is_whole = is_signature(name);
    enum filter_verdict verdict =
        is_whole ? verdict_as(filter, WIRE_FUNCTION, name) : by_signature(filter, name);
    for (uint32_t i = 0; i < filter->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[i];
        bool disagrees = (rule->action == FILTER_EXCLUDE) != (verdict == FILTER_DROPPED);
        if (disagrees && (!is_whole || rule->field != FILTER_NAME) && may_fit_unseen(rule, name))
            return FILTER_DEPENDS;
    }
    return verdict;
}

static enum filter_verdict by_file(struct filter *filter, const struct region *region,
                                   const char *file)
{
    if (!file)
        return region->kind == WIRE_FUNCTION || region->kind == WIRE_PYTHON ? FILTER_DEPENDS
                                                                            : FILTER_RECORDED;
    const struct filter_subject subject = {
        .kind = region->kind, .name = region->name, .file = file};
    const struct filter_match *match = filter_match(filter, &subject);
    for (uint32_t i = 0; match && i < match->rule_count; i++) {
        const struct filter_rule *rule = &filter->rules[match->rules[i]];
        if (rule->field == FILTER_FILE && rule->action == FILTER_EXCLUDE)
            return FILTER_DROPPED;
    }
    return match ? FILTER_RECORDED : FILTER_DEPENDS;
}

enum filter_verdict verdict_on(struct filter *filter, const struct region *region, const char *file)
{
    g_autofree char *bytes = name_as_bytes(region->name);
    enum filter_verdict verdict = verdict_as(filter, region->kind, region->name);
    if (strcmp(bytes, region->name) != 0)
        verdict = either(verdict, verdict_as(filter, region->kind, bytes));
    if (filter->is_scorep && region->kind == WIRE_FUNCTION)
        verdict = as_function(filter, region->name);
    if (!filter->needs_files || verdict == FILTER_DROPPED)
        return verdict;
    enum filter_verdict of_file = by_file(filter, region, file);
    return of_file == FILTER_RECORDED ? verdict : of_file;
}
