/* Patterns fit what fnmatch and plain PCRE2 say they fit. */
#include "tests/unit/filters.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <fnmatch.h>
#include <pcre2.h>

#include "lib/filter/regex.h"

#define PATTERNS 4000
#define NAMES 60

static const char *const letters[] = {"a", "a", "b", "b", "1", "]", "[", "-", "*", ".", "", NULL};

static const char *const glob_pieces[] = {"a",
                                          "a",
                                          "b",
                                          "1",
                                          "*",
                                          "*",
                                          "?",
                                          "]",
                                          "-",
                                          ".",
                                          "\\*",
                                          "\\a",
                                          "\\[",
                                          "[ab]",
                                          "[!a]",
                                          "[^b-z]",
                                          "[]a]",
                                          "[!]]",
                                          "[a-]",
                                          "[[]",
                                          "[\\]1]",
                                          "[[:digit:]b]",
                                          "[![:alpha:]]",
                                          "[b-a]",
                                          "[*-a]",
                                          NULL};

static const char *const regex_pieces[] = {
    "a",   "a",     "b",     "ab",    "1",      "é",      ".",
    ".*",  ".*",    "*",     "+",     "?",      "|",      "(",
    ")",   "(?:",   "(a|b)", "[ab]",  "[^a]",   "[]|]",   "[(]",
    "[",   "]",     "{2}",   "{0,1}", "{",      "^",      "$",
    "\\.", "\\*",   "\\d",   "\\b",   "\\x61",  "\\1",    "\\Q",
    "\\E", "(?i)A", "(?!a)", "(?=a)", "(?<=b)", "(?>a*)", "[[:digit:]|]",
    "\\|", "-",     NULL};

static void shell_patterns_agree_with_fnmatch(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int fit_count = 0;
    for (int i = 0; i < PATTERNS; i++) {
        g_autofree char *pattern = random_text(random, glob_pieces, 5);
        g_autofree char *text = g_strconcat(REGIONS "EXCLUDE ", pattern, NULL);
        struct filter *filter = parsed(text);
        for (int n = 0; n < NAMES; n++) {
            g_autofree char *name = random_text(random, letters, 5);
            const bool fits = fnmatch(pattern, name, 0) == 0;
            if (match_of(filter, name)->rule_count != fits)
                fail_msg("%s on %s", pattern, name);
            fit_count += fits;
        }
        filter_destroy(filter);
    }
    assert_true(fit_count > PATTERNS);
}

static pcre2_code *reference_for(const char *pattern)
{
    int code;
    size_t offset;
    return pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                         PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF | PCRE2_UCP |
                             PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE,
                         &code, &offset, NULL);
}

static bool reference_fits(const pcre2_code *reference, const char *name)
{
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    const int result = pcre2_match(reference, (PCRE2_SPTR)name, strlen(name), 0, 0, data, NULL);
    pcre2_match_data_free(data);
    return result >= 0;
}

/* Both ways of matching are compared, since small names never need the second. */
static int compare_on_names(GRand *random, struct filter *filter, const pcre2_code *reference)
{
    static const char *const pieces[] = {"a", "a", "b", "ab", "1", "é", ".", "]", "", NULL};
    const char *pattern = filter->rules[0].pattern;
    struct pool pool = {.limit_bytes = FILTER_MEMORY_MAX};
    struct recycler memory = {.pool = &pool};
    struct regex_matcher *matcher = regex_matcher_create(&memory);
    const struct regex *regex = regex_compile(&memory, pattern, &(struct regex_error){0});
    int fit_count = 0;
    for (int n = 0; n < NAMES; n++) {
        g_autofree char *name = random_text(random, pieces, 4);
        const bool fits = reference_fits(reference, name);
        if (match_of(filter, name)->rule_count != fits)
            fail_msg("%s on %s", pattern, name);
        if ((fits || n % 8 == 0) &&
            regex_try_in_one_pass(matcher, regex, (struct span){name, strlen(name)},
                                  &(int64_t){100000}) == (fits ? OUTCOME_MISS : OUTCOME_FIT))
            fail_msg("%s on %s in one pass", pattern, name);
        fit_count += fits;
    }
    pool_release(&pool);
    return fit_count;
}

static void regular_expressions_agree_with_pcre2(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int fit_count = 0;
    for (int i = 0; i < PATTERNS; i++) {
        g_autofree char *pattern = random_text(random, regex_pieces, 5);
        g_autofree char *text = g_strdup_printf("\"%s\"", pattern);
        struct filter *filter = filter_parse(text, strlen(text), NULL, &(struct filter_error){0});
        pcre2_code *reference = reference_for(pattern);
        if (!filter != !reference)
            fail_msg("%s is %s", pattern, filter ? "accepted" : "refused");
        if (filter)
            fit_count += compare_on_names(random, filter, reference);
        pcre2_code_free(reference);
        filter_destroy(filter);
    }
    assert_true(fit_count > PATTERNS);
}

static void names_of_any_bytes_can_be_matched(void **state)
{
    (void)state;
    static const struct {
        const char *text, *name;
        bool fits;
    } cases[] = {
        {"gr..e", "größe", true},
        {"gr....e", "größe", false},
        {"\\w+", "計算", true},
        {"a.b", "a\nb", true},
        {"(?=a).*a", "a", true},
        {"caf.", "caf\xe9", true},
        {"café", "caf\xe9", true},
        {"caf\xe9", "café", true},
        {"caf\\xe9", "caf\xe9", true},
        {"caf\\\\xe9", "caf\xe9", true},
        {"caf\\xe8", "caf\xe9", false},
        {".{3}", "\xed\xa0\x80", true},
        {REGIONS "EXCLUDE gr[ä-ü]?e", "größe", true},
        {REGIONS "EXCLUDE *?", "\xff", true},
        {REGIONS "EXCLUDE operator[]*", "operator[](int)", true},
        {REGIONS "EXCLUDE \\ a\\#b", " a#b", true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct filter *filter = parsed(cases[i].text);
        if (match_of(filter, cases[i].name)->rule_count != cases[i].fits)
            fail_msg("%s on %s", cases[i].text, cases[i].name);
        filter_destroy(filter);
    }
}

static void rules_come_in_order_whatever_their_prefixes(void **state)
{
    (void)state;
    g_autofree char *name = g_strnfill(100, 'a');
    g_autoptr(GString) text = g_string_new(NULL);
    for (int length = 101; length >= 0; length--)
        g_string_append_printf(text, "%.*s%s\n", length, name,
                               length > 100  ? "a.*"
                               : length > 99 ? ""
                                             : ".*");
    struct filter *filter = parsed(text->str);
    const struct filter_match *match = match_of(filter, name);
    assert_int_equal(match->rule_count, 101);
    for (uint32_t i = 0; i < match->rule_count; i++)
        assert_int_equal(match->rules[i], i + 1);
    filter_destroy(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shell_patterns_agree_with_fnmatch),
        cmocka_unit_test(regular_expressions_agree_with_pcre2),
        cmocka_unit_test(names_of_any_bytes_can_be_matched),
        cmocka_unit_test(rules_come_in_order_whatever_their_prefixes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
