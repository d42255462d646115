#include "lib/filter/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <errno.h>
#include <pcre2.h>
#include <signal.h>
#include <string.h>
#include <ucontext.h>

#include "lib/filter/cpu_time.h"

/* A callout before each item counts the work, which PCRE2's own limit does not tell. */
#define COMPILE_OPTIONS                                                                            \
    (PCRE2_ANCHORED | PCRE2_UTF | PCRE2_UCP | PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY |                \
     PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT)
#define NESTING_MAX 32
#define HEAP_LIMIT_KIB 640
#define BYTES_PER_STEP 8

#define NAME_CPU_MS_MAX 500
#define ITEMS_PER_CLOCK_READ 4096
#define LATE_STEPS 64

#define PASS_WAYS_MAX 200 /* at once; the time grows with their square */
#define PASS_WORKSPACE_INTS (6 * PASS_WAYS_MAX)
#define PASS_STACK_BYTES ((size_t)128 << 10)
#define PASS_DEPTH_MAX 16
#define PASS_STEPS_TO_START 200
#define PASS_STEPS_PER_ITEM 2
#define PASS_WAYS_PER_STEP 4

struct regex {
    pcre2_code *code;
    bool allows_one_pass;
    bool repeats_group;
    bool counts_repeats; /* one pass then follows a way for each count */
};

/* pcre2_dfa_match needs 30 KiB of stack, more than a signal handler or a fibre may have. */
struct pass {
    ucontext_t caller;
    ucontext_t callee;
    const pcre2_code *code;
    struct span name;
    int result;
    int workspace[PASS_WORKSPACE_INTS];
    char stack[PASS_STACK_BYTES];
};

struct regex_matcher {
    struct pool *pool;
    pcre2_match_context *context;
    pcre2_match_data *data;
    struct pass *pass;
    int64_t steps;
    int64_t steps_per_item;
    size_t position;
    unsigned items;
    int64_t start_cpu_ms;
    bool is_late;
};

/* Where the first way that succeeds shuts out the others, one pass would answer differently. */
static bool allows_one_pass(const char *pattern)
{
    static const char *const orderly[] = {"*+", "++", "?+", "}+", "(*", "\\g", "\\E"};
    for (size_t i = 0; i < sizeof orderly / sizeof *orderly; i++)
        if (strstr(pattern, orderly[i]))
            return false;
    for (const char *group = pattern; (group = strstr(group, "(?")); group++)
        if (!strchr(":=!<", group[2]) && strncmp(group, "(?i)", 4) != 0)
            return false;
    return true;
}

/* With its shortcuts, PCRE2 10.42 finds that (?=a).*a does not fit "a". */
static uint32_t options_for(const char *pattern)
{
    const bool may_look_ahead = strstr(pattern, "(?=") || strstr(pattern, "(*");
    return COMPILE_OPTIONS | (may_look_ahead ? PCRE2_NO_START_OPTIMIZE : 0);
}

static pcre2_code *compile(struct recycler *memory, const char *pattern, int *code, size_t *offset)
{
    pcre2_general_context *general =
        pcre2_general_context_create(recycler_take, recycler_return, memory);
    pcre2_compile_context *context = general ? pcre2_compile_context_create(general) : NULL;
    pcre2_code *compiled = NULL;
    if (context) {
        pcre2_set_parens_nest_limit(context, NESTING_MAX);
        pcre2_set_max_pattern_length(context, REGEX_BYTES_MAX);
        compiled = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options_for(pattern),
                                 code, offset, context);
    }
    pcre2_compile_context_free(context);
    pcre2_general_context_free(general);
    return compiled;
}

struct regex *regex_compile(struct recycler *memory, const char *pattern, struct regex_error *error)
{
    int code = PCRE2_ERROR_HEAP_FAILED;
    *error = (struct regex_error){0};
    struct regex *regex = pool_take(memory->pool, sizeof *regex);
    if (regex && (regex->code = compile(memory, pattern, &code, &error->offset))) {
        regex->allows_one_pass = allows_one_pass(pattern);
        regex->repeats_group =
            strstr(pattern, ")*") || strstr(pattern, ")+") || strstr(pattern, "){");
        regex->counts_repeats = strpbrk(pattern, "+{") != NULL;
        return regex;
    }
    if (code != PCRE2_ERROR_HEAP_FAILED)
        pcre2_get_error_message(code, (PCRE2_UCHAR *)error->message, sizeof error->message);
    return NULL;
}

bool regex_repeats_group(const struct regex *regex)
{
    return regex->repeats_group;
}

/* One item can run over much of the name, so the way that it went counts too. */
static int count_step(pcre2_callout_block *block, void *context)
{
    struct regex_matcher *matcher = context;
    const size_t from = matcher->position, to = block->current_position;
    matcher->steps -= matcher->steps_per_item + (to > from ? to - from : 0) / BYTES_PER_STEP;
    matcher->position = to;
    if (++matcher->items % ITEMS_PER_CLOCK_READ == 0 && !matcher->is_late &&
        (matcher->is_late = cpu_time_exceeds(&matcher->start_cpu_ms, NAME_CPU_MS_MAX)))
        matcher->steps = -1;
    return matcher->steps < 0 ? PCRE2_ERROR_CALLOUT : 0;
}

void regex_matcher_begin_name(struct regex_matcher *matcher)
{
    matcher->items = 0;
    matcher->start_cpu_ms = 0;
    matcher->is_late = false;
}

struct regex_matcher *regex_matcher_create(struct recycler *memory)
{
    struct regex_matcher *matcher = pool_take(memory->pool, sizeof *matcher);
    pcre2_general_context *general =
        pcre2_general_context_create(recycler_take, recycler_return, memory);
    if (!matcher || !general || !(matcher->context = pcre2_match_context_create(general)) ||
        !(matcher->data = pcre2_match_data_create(1, general)))
        return NULL;
    matcher->pool = memory->pool;
    pcre2_set_heap_limit(matcher->context, HEAP_LIMIT_KIB);
    pcre2_set_callout(matcher->context, count_step, matcher);
    return matcher;
}

static void allow(struct regex_matcher *matcher, int64_t steps, int64_t per_item, uint32_t depth)
{
    matcher->steps = matcher->is_late && steps > LATE_STEPS ? LATE_STEPS : steps;
    matcher->steps_per_item = per_item;
    matcher->position = 0;
    pcre2_set_depth_limit(matcher->context, depth);
}

static enum outcome outcome_of(int result)
{
    return result >= 0                     ? OUTCOME_FIT
           : result == PCRE2_ERROR_NOMATCH ? OUTCOME_MISS
                                           : OUTCOME_UNKNOWN;
}

enum outcome regex_try(struct regex_matcher *matcher, const struct regex *regex, struct span name,
                       int64_t *steps)
{
    allow(matcher, *steps, 1, UINT32_MAX);
    const int result =
        pcre2_match(regex->code, (PCRE2_SPTR)name.start, name.length, 0,
                    PCRE2_ENDANCHORED | PCRE2_NO_UTF_CHECK, matcher->data, matcher->context);
    *steps = matcher->steps;
    return outcome_of(result);
}

/* makecontext passes only ints. */
static void run_pass(unsigned high, unsigned low)
{
    struct regex_matcher *matcher = (void *)(uintptr_t)((uint64_t)high << 32 | low);
    struct pass *pass = matcher->pass;
    pass->result = pcre2_dfa_match(pass->code, (PCRE2_SPTR)pass->name.start, pass->name.length, 0,
                                   PCRE2_NO_UTF_CHECK, matcher->data, matcher->context,
                                   pass->workspace, PASS_WORKSPACE_INTS);
    /* Here PCRE2_ENDANCHORED would bind lookaheads too. The longest match is listed first. */
    if (pass->result >= 0 && pcre2_get_ovector_pointer(matcher->data)[1] != pass->name.length)
        pass->result = PCRE2_ERROR_NOMATCH;
}

/* Signals wait meanwhile, so that no handler finds itself on this stack. It is not swapcontext,
 * about which AddressSanitizer prints a warning in the program's output. */
static void run_pass_on_own_stack(struct regex_matcher *matcher)
{
    const uint64_t address = (uintptr_t)matcher;
    struct pass *pass = matcher->pass;
    volatile bool has_run = false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (getcontext(&pass->callee) == 0 && getcontext(&pass->caller) == 0 && !has_run) {
        has_run = true;
        pass->callee.uc_stack = (stack_t){.ss_sp = pass->stack, .ss_size = sizeof pass->stack};
        pass->callee.uc_link = &pass->caller;
        makecontext(&pass->callee, (void (*)(void))run_pass, 2, (unsigned)(address >> 32),
                    (unsigned)address);
        setcontext(&pass->callee);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

enum outcome regex_try_in_one_pass(struct regex_matcher *matcher, const struct regex *regex,
                                   struct span name, int64_t *steps)
{
    if (!regex->allows_one_pass || matcher->is_late || *steps < PASS_STEPS_TO_START)
        return OUTCOME_UNKNOWN;
    if (!matcher->pass && !(matcher->pass = pool_take(matcher->pool, sizeof *matcher->pass)))
        return OUTCOME_UNKNOWN;
    const int saved_errno = errno;
    matcher->pass->code = regex->code;
    matcher->pass->name = name;
    matcher->pass->result = PCRE2_ERROR_INTERNAL;
    const int64_t ways = name.length < PASS_WAYS_MAX ? (int64_t)name.length : PASS_WAYS_MAX;
    allow(matcher, *steps - PASS_STEPS_TO_START,
          PASS_STEPS_PER_ITEM + (regex->counts_repeats ? ways / PASS_WAYS_PER_STEP : 0),
          PASS_DEPTH_MAX);
    run_pass_on_own_stack(matcher);
    *steps = matcher->steps;
    errno = saved_errno;
    return outcome_of(matcher->pass->result);
}
