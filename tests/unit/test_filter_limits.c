/* A filter inside a user's process: bounded in time, memory and stack, and safe in threads. */
#include "tests/unit/filters.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

#define ENDLESS "(\\w+)+\\d{9}" /* doubles its work with each letter, where it does not fit */
#define STACK_BYTES 65536
#define MATCH_STACK_BYTES_MAX 6144

/* Each line is its number between two texts. */
static char *numbered_lines(const char *head, const char *before, const char *after, int count)
{
    GString *text = g_string_new(head);
    for (int i = 0; i < count; i++)
        g_string_append_printf(text, "%s%d%s\n", before, i, after);
    return g_string_free(text, FALSE);
}

static const struct filter_match *match_numbered(struct filter *filter, const char *stem,
                                                 int number)
{
    g_autofree char *name = g_strdup_printf("%s%d", stem, number);
    return match_of(filter, name);
}

static void a_pattern_that_backtracks_stays_right(void **state)
{
    (void)state;
    struct filter *filter = parsed(ENDLESS "|.*7");
    for (int i = 0; i < 2000; i++) {
        const struct filter_match *match =
            match_numbered(filter, "a_name_with_some_forty_letters_in_it_", i);
        assert_int_equal(match->rule_count, i % 10 == 7);
        assert_int_equal(match->abandoned, FILTER_NO_RULE);
    }
    filter_destroy(filter);
}

static void a_hopeless_pattern_is_given_up(void **state)
{
    (void)state;
    struct filter *filter = parsed("a.*\n(\\w+)+\\1\\d{9}");
    assert_int_equal(match_of(filter, "aa123456789")->rule_count, 2);
    for (int i = 0; i < 3; i++)
        assert_int_equal(
            match_numbered(filter, "a_name_with_some_forty_letters_in_it_", i)->abandoned, 1);
    const struct filter_match *match = match_of(filter, "aa123456789");
    assert_true(match->rule_count == 1 && match->abandoned == 1);
    filter_destroy(filter);
}

/* Without a shared budget this would not end for hours. */
static void many_endless_patterns_spare_the_others(void **state)
{
    (void)state;
    g_autofree char *text = numbered_lines("a_[a-z_]+\\d*7\n", ENDLESS "|x", "", 1000);
    struct filter *filter = parsed(text);
    for (int i = 0; i < 2000; i++) {
        const struct filter_match *match =
            match_numbered(filter, "a_name_with_some_forty_letters_in_it_", i);
        assert_int_equal(match->verdict, i % 10 == 7 ? FILTER_RECORDED : FILTER_DROPPED);
        assert_true(i < 1999 || match->abandoned != FILTER_NO_RULE);
    }
    filter_destroy(filter);
}

static void the_most_rules_are_read_and_no_more(void **state)
{
    (void)state;
    g_autofree char *most = numbered_lines(REGIONS "EXCLUDE\n", "name_", "", FILTER_RULES_MAX);
    struct filter *filter = parsed(most);
    for (int i = 0; i <= FILTER_RULES_MAX; i++)
        assert_int_equal(match_numbered(filter, "name_", i)->decider,
                         i < FILTER_RULES_MAX ? (uint32_t)i : FILTER_NO_RULE);
    filter_destroy(filter);
    g_autofree char *more = g_strconcat(most, "last", NULL);
    assert_int_equal(refusal(more, strlen(more)).line, FILTER_RULES_MAX + 2);
}

static void each_limit_is_named(void **state)
{
    (void)state;
    g_autofree char *blanks = g_strnfill(FILTER_BYTES_MAX + 1, ' ');
    assert_non_null(strstr(refusal(blanks, FILTER_BYTES_MAX + 1).message, "4 MiB"));
    static const struct {
        const char *before, *after, *joint, *message;
        int count;
    } cases[] = {
        {"s", "", " ", "64 steps", FILTER_SEQUENCE_MAX + 1},
        {"", "] [region", " ", "64 region clauses", FILTER_ENCLOSURES_MAX + 2},
        {"", "", "|", "4096 bytes", 2000},
        {"(?:(?:ab){40}){40}", "]", "\nk [region ", "64 MiB", 5000},
        {"x]\nload_tool [t", "", " lib", "16 tools", FILTER_TOOLS_MAX + 2},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new("k [sequence ");
        for (int n = 0; n < cases[i].count; n++)
            g_string_append_printf(text, "%s%d%s%s", cases[i].before, n, cases[i].after,
                                   cases[i].joint);
        const struct filter_error error = refusal(text->str, text->len);
        if (!strstr(error.message, cases[i].message))
            fail_msg("%s, not %s", error.message, cases[i].message);
    }
}

static void memory_ends_without_harm(void **state)
{
    (void)state;
    struct filter *filter = parsed("a.c");
    size_t taken = 0;
    for (size_t size = 1 << 20; size; size /= 32)
        while (filter_take(filter, size))
            taken += size;
    assert_in_range(taken, FILTER_MEMORY_MAX / 10 * 9, FILTER_MEMORY_MAX);
    assert_null(filter_take(filter, SIZE_MAX));
    assert_null(match_of(filter, "abc"));
    filter_destroy(filter);
}

static struct {
    struct filter *filter;
    const struct filter_match *match;
    const char *frame;
} handled;

static void match_in_handler(int number)
{
    (void)number;
    handled.frame = __builtin_frame_address(0);
    handled.match = match_of(handled.filter, "a_name_with_some_forty_letters_in_it_\xe9_7");
}

static void a_handler_needs_little_stack_and_no_heap(void **state)
{
    (void)state;
    static char stack[STACK_BYTES];
    stack_t before;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &before);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = match_in_handler, .sa_flags = SA_ONSTACK},
              NULL);
    const size_t heap_bytes = mallinfo2().uordblks;
    errno = EDOM;
    handled.filter = parsed(ENDLESS "|.*7");
    raise(SIGUSR1); /* binds this program's own symbols, which takes stack too */
    memset(stack, 0, sizeof stack);
    raise(SIGUSR1);
    assert_int_equal(errno, EDOM);
    assert_int_equal(mallinfo2().uordblks, heap_bytes);
    assert_int_equal(handled.match->rule_count, 1);
    const char *deepest = stack;
    while (!*deepest)
        deepest++;
#ifndef __SANITIZE_ADDRESS__
    assert_in_range(handled.frame - deepest, 1, MATCH_STACK_BYTES_MAX);
#endif
    sigaltstack(&before, NULL);
    filter_destroy(handled.filter);
}

static gpointer count_wrong_matches(gpointer filter)
{
    int wrong = 0;
    for (int i = 0; i < 2000; i++) {
        const struct filter_match *match = match_numbered(filter, "name_", i % 200);
        wrong += match->decider != (uint32_t)i % 200 || match->rule_count != 1 ||
                 match->context_count != 1;
    }
    return GINT_TO_POINTER(wrong);
}

static void threads_share_a_filter(void **state)
{
    (void)state;
    g_autofree char *text = numbered_lines("", "n[a-z]+_", " [region .*e_\\d+]", 200);
    struct filter *filter = parsed(text);
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, count_wrong_matches, filter);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        assert_null(g_thread_join(threads[i]));
    filter_destroy(filter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_that_backtracks_stays_right),
        cmocka_unit_test(a_hopeless_pattern_is_given_up),
        cmocka_unit_test(many_endless_patterns_spare_the_others),
        cmocka_unit_test(the_most_rules_are_read_and_no_more),
        cmocka_unit_test(each_limit_is_named),
        cmocka_unit_test(memory_ends_without_harm),
        cmocka_unit_test(a_handler_needs_little_stack_and_no_heap),
        cmocka_unit_test(threads_share_a_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
