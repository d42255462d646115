/* What filter files say, and what is said about wrong ones. */
#include "tests/unit/filters.h"

#define END UINT64_MAX

static void assert_range(struct filter_range range, uint64_t first, uint64_t last)
{
    assert_int_equal(range.first, first);
    assert_int_equal(range.last, last);
}

static void patterns_and_counts_are_told_apart(void **state)
{
    (void)state;
    static const struct {
        const char *line, *pattern;
        uint64_t first, last;
    } cases[] = {
        {"spmv:1011", "spmv", 1011, 1011},
        {"spmv : 3 : 7 // why", "spmv", 3, 7},
        {"spmv: 3 :7", "spmv", 3, 7},
        {"spmv:3:", "spmv", 3, END},
        {"spmv :3: [ fence on ]", "spmv", 3, END},
        {"Kokkos::X:2", "Kokkos::X", 2, 2},
        {"Kokkos::3", "Kokkos::3", 1, END},
        {"v::3:4", "v::3", 4, 4},
        {"a.c\\:12", "a.c\\:12", 1, END},
        {"label:", "label:", 1, END},
        {"\"a.c:12\":2", "a.c:12", 2, 2},
        {"\"a # \\\" b\" # c", "a # \\\" b", 1, END},
        {"“a b”", "a b", 1, END},
        {"\tFill  the view # c", "Fill  the view", 1, END},
        {"Phase: 1 setup", "Phase: 1 setup", 1, END},
        {"a#b//c", "a#b//c", 1, END},
        {"[type_a-z]+ [ab]", "[type_a-z]+ [ab]", 1, END},
        {"tool", "tool", 1, END},
        {"excluded [ type fence ]", "excluded", 1, END},
        {"exclude.*", "exclude.*", 1, END},
        {"EXCLUDE\u00a0a\\ b:2", "a\\ b", 2, 2},
        {"global_start[region step:100:]", "step", 100, END},
        {"global_stop [ region a[]0-9[:alpha:]]]", "a[]0-9[:alpha:]]", 1, END},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct filter *filter = parsed(cases[i].line);
        assert_int_equal(filter->rule_count, 1);
        assert_string_equal(filter->rules[0].pattern, cases[i].pattern);
        assert_range(filter->rules[0].calls, cases[i].first, cases[i].last);
        filter_destroy(filter);
    }
}

static void clauses_and_tools_reach_the_rule(void **state)
{
    (void)state;
    struct filter *filter =
        parsed("// first\n"
               "a [region x:2:3][region y] [ sequence y \"z z\" x ] tool t # c\n"
               "b [type fence, python] [Type library] [fence off] tool u tool perfd\n"
               "load_tool [t libt.so]\nload_tool[ u \"my dir/u.so\" ]\n"
               "global_fencing off");
    const struct filter_rule *a = &filter->rules[0], *b = &filter->rules[1];
    assert_string_equal(a->text, "a [region x:2:3][region y] [ sequence y \"z z\" x ] tool t");
    assert_true(a->line == 2 && a->enclosure_count == 2 && a->enclosures[1].context == 1);
    assert_range(a->enclosures[0].instances, 2, 3);
    assert_range(a->enclosures[1].instances, 1, END);
    assert_memory_equal(a->sequence, ((uint32_t[]){1, 2, 0}), 3 * sizeof(uint32_t));
    assert_true(filter->context_count == 3 && filter->history_length == 3);
    assert_true(a->tools == 1 && !a->is_for_perfd && b->tools == 2 && b->is_for_perfd);
    assert_int_equal(b->kinds, 1 << WIRE_FENCE | 1 << WIRE_PYTHON | 1 << WIRE_LIBRARY);
    assert_true(b->fencing == FILTER_FENCING_OFF && !filter->fences);
    assert_string_equal(filter->tools[1].path, "my dir/u.so");
    const struct filter_match *match = match_of(filter, "z z");
    assert_true(match->context_count == 1 && match->contexts[0] == 2);
    filter_destroy(filter);
}

static void a_running_job_keeps_its_tools(void **state)
{
    (void)state;
    const struct filter_tool known[] = {{"a", "liba.so"}, {"b", NULL}};
    const struct filter_options options = {.is_live = true, .tools = known, .tool_count = 2};
    static const char use[] = "k tool b", load[] = "load_tool [c libc.so]";
    struct filter_error error;
    struct filter *filter = filter_parse(use, strlen(use), &options, &error);
    assert_true(filter && filter->rules[0].tools == 2 && !filter->tools[0].path);
    assert_null(filter_parse(load, strlen(load), &options, &error));
    assert_non_null(strstr(error.message, "running job"));
    filter_destroy(filter);
}

static void a_name_gets_its_verdict(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        enum wire_kind kind;
        enum filter_verdict verdict;
        uint32_t decider;
    } cases[] = {
        {"", WIRE_FUNCTION, FILTER_RECORDED, FILTER_NO_RULE},
        {"other", WIRE_PYTHON, FILTER_DROPPED, FILTER_NO_RULE},
        {"other", WIRE_OPENMP, FILTER_RECORDED, FILTER_NO_RULE},
        {"x:3", WIRE_REGION, FILTER_RECORDED, FILTER_NO_RULE},
        {"x:3\n.*", WIRE_FUNCTION, FILTER_RECORDED, 1},
        {"x [region r]", WIRE_FENCE, FILTER_DEPENDS, 0},
        {"x [type fence]", WIRE_FUNCTION, FILTER_DROPPED, FILTER_NO_RULE},
        {"x\nexclude .", WIRE_FUNCTION, FILTER_DROPPED, 1},
        {"x\nexclude x:2", WIRE_FUNCTION, FILTER_DEPENDS, 1},
        {"other\nexclude x:2", WIRE_FUNCTION, FILTER_DROPPED, FILTER_NO_RULE},
        {"exclude x [type mpi]", WIRE_MPI, FILTER_DROPPED, 0},
        {"load_tool [t t.so]\nx tool t", WIRE_PARALLEL_FOR, FILTER_DROPPED, 0},
        {"global_start [region x]", WIRE_FUNCTION, FILTER_RECORDED, FILTER_NO_RULE},
        {REGIONS "EXCLUDE * INCLUDE x", WIRE_REGION, FILTER_RECORDED, 1},
        {REGIONS "INCLUDE x EXCLUDE MANGLED ?#x", WIRE_PARALLEL_FOR, FILTER_DROPPED, 1},
        {REGIONS "EXCLUDE *", WIRE_MPI, FILTER_RECORDED, FILTER_NO_RULE},
        {REGIONS "EXCLUDE *", WIRE_OPENMP, FILTER_RECORDED, FILTER_NO_RULE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct filter *filter = parsed(cases[i].text);
        const struct filter_match *match =
            filter_match(filter, &(struct filter_subject){.kind = cases[i].kind, .name = "x"});
        if (match->verdict != cases[i].verdict || match->decider != cases[i].decider)
            fail_msg("%s: verdict %d by rule %u", cases[i].text, match->verdict, match->decider);
        filter_destroy(filter);
    }
}

static void score_p_rules_meet_the_right_spelling(void **state)
{
    (void)state;
    static const struct filter_subject subject = {WIRE_FUNCTION, "A::f", "A::f(int)", "_ZN1A1fEi",
                                                  "/src/a.cpp"};
    static const struct {
        const char *text;
        bool is_dropped;
    } cases[] = {
        {REGIONS "EXCLUDE A::f", false},
        {REGIONS "EXCLUDE A::f(int)", true},
        {REGIONS "EXCLUDE _ZN1A1fEi", false},
        {REGIONS "EXCLUDE MANGLED _ZN1A*", true},
        {REGIONS "EXCLUDE MANGLED x DEMANGLED A::*", true},
        {REGIONS "EXCLUDE MANGLED x EXCLUDE _ZN1A1fEi", false},
        {REGIONS "EXCLUDE virtual*void*A::f(*)", true},
        {REGIONS "EXCLUDE const\\ char\\*\\ A::f(int)", true},
        {REGIONS "EXCLUDE void*f(int) void* void*(int)", false},
        {"SCOREP_FILE_NAMES_BEGIN EXCLUDE *.cpp SCOREP_FILE_NAMES_END " REGIONS "INCLUDE *", true},
        {"SCOREP_FILE_NAMES_BEGIN EXCLUDE * INCLUDE /src/*", false},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct filter *filter = parsed(cases[i].text);
        if ((filter_match(filter, &subject)->verdict == FILTER_DROPPED) != cases[i].is_dropped)
            fail_msg("%s", cases[i].text);
        filter_destroy(filter);
    }
}

static void an_error_has_its_place_and_advice(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint32_t line, column;
        const char *advice;
    } cases[] = {
        {"a\r\nb\rgröße [ type parallel_reduc ]", 3, 14, "did you mean parallel_reduce?"},
        {"\xef\xbb\xbf"
         "exlude a",
         1, 1, "did you mean exclude?"},
        {"global stop [ region a ]", 1, 1, "did you mean global_stop?"},
        {"include a", 1, 1, "a pattern alone selects"},
        {"a [ regoin b ]", 1, 5, "did you mean region?"},
        {"a [ region b", 1, 3, "add ]"},
        {"a [ region b c ]", 1, 14, "quote"},
        {"a [ sequence ]", 1, 13, "[ sequence FIRST SECOND ]"},
        {"a [ sequence b:2 ]", 1, 15, "no count"},
        {"a [ fence maybe ]", 1, 11, "on or off"},
        {"a:0", 1, 3, "begin at 1"},
        {"a:7:3", 1, 5, "did you mean :3:7?"},
        {"a:99999999999999999999", 1, 3, "too large"},
        {"exclude", 1, 8, ".* fits any name"},
        {"exclude a b", 1, 11, "quote"},
        {"exclude a tool perfd", 1, 11, "selects"},
        {"global_start", 1, 13, "[ region NAME : N ]"},
        {"\"a", 1, 1, "never closed"},
        {"*solve", 1, 1, "write .*"},
        {"ab)c", 1, 3, "put \\ before"},
        {"(*LIMIT_MATCH=9999999999)a", 1, 1, "remove"},
        {"load_tool [timer t.so]\na tool timr", 2, 8, "did you mean timer?"},
        {"load_tool [perfd t.so]", 1, 12, "another name"},
        {"\xff\xfe"
         "a",
         1, 1, "UTF-8"},
        {"a\n" REGIONS, 2, 1, "Score-P"},
        {"# c\nscorep_region_names_begin", 2, 1, "did you mean SCOREP_REGION_NAMES_BEGIN?"},
        {REGIONS "\n main", 2, 2, "INCLUDE or EXCLUDE"},
        {REGIONS "\nEXCLUDE a \\\n b", 2, 11, "backslash"},
        {REGIONS "\n" REGIONS, 2, 1, "SCOREP_REGION_NAMES_END"},
        {REGIONS "\nSCOREP_FILE_NAMES_END", 2, 1, "SCOREP_REGION_NAMES_END"},
        {"SCOREP_FILE_NAMES_BEGIN\nEXCLUDE MANGLED a", 2, 9, "remove"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const struct filter_error error = refusal(cases[i].text, strlen(cases[i].text));
        if (error.line != cases[i].line || error.column != cases[i].column ||
            !strstr(error.message, cases[i].advice))
            fail_msg("%s: %u:%u: %s", cases[i].text, error.line, error.column, error.message);
    }
    assert_int_equal(refusal("ab\0c", 4).column, 3);
}

static void any_text_is_read_or_refused(void **state)
{
    (void)state;
    static const char *const pieces[] = {" ",           " ",
                                         " ",           "\n",
                                         "\r",          "\t",
                                         "[",           "]",
                                         " [region ",   " [type mpi]",
                                         " [sequence ", " [fence on",
                                         ":",           "3",
                                         "0",           "\"",
                                         "\\",          "#",
                                         "//",          "a",
                                         "é",           "\xc3",
                                         "\xe2\x80",    "”",
                                         "exclude ",    "global_start",
                                         "load_tool",   " tool ",
                                         "perfd",       "(",
                                         ")",           ".*",
                                         "*",           "|",
                                         "{2}",         "^",
                                         "void*",       "global",
                                         REGIONS,       "EXCLUDE ",
                                         "MANGLED ",    "\xef\xbb\xbf",
                                         NULL};
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int read_count = 0;
    for (int i = 0; i < 5000; i++) {
        g_autofree char *tail = random_text(random, pieces, 10);
        g_autofree char *text = g_strconcat(i % 5 ? "" : REGIONS "EXCLUDE ", tail, NULL);
        struct filter_error error = {0};
        struct filter *filter = filter_parse(text, strlen(text), NULL, &error);
        if (filter)
            assert_non_null(match_of(filter, tail));
        else if (!error.column || !g_str_has_suffix(error.message, ")") ||
                 !g_utf8_validate(error.message, -1, NULL))
            fail_msg("%s: %s", text, error.message);
        read_count += filter != NULL;
        filter_destroy(filter);
    }
    assert_in_range(read_count, 1000, 4000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_and_counts_are_told_apart),
        cmocka_unit_test(clauses_and_tools_reach_the_rule),
        cmocka_unit_test(a_running_job_keeps_its_tools),
        cmocka_unit_test(a_name_gets_its_verdict),
        cmocka_unit_test(score_p_rules_meet_the_right_spelling),
        cmocka_unit_test(an_error_has_its_place_and_advice),
        cmocka_unit_test(any_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
