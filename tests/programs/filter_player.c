/* Makes the calls that stdin names, of every kind and on several threads, one thread at a time.
 * Build it with -finstrument-functions: only `fa`, `fb` and `fc` get hooks. */
#include <semaphore.h>
#include <setjmp.h>

#include "client-lib/core/adapter.h"
#include "scenario.h"

#define UNHOOKED __attribute__((no_instrument_function))
#define THREADS 4
#define DEPTH_MAX 256

struct frame {
    char *name;
    enum wire_kind kind;
    const char *file;
    const char *parameter;
};

static sem_t turns[THREADS];
static _Thread_local long self;
static _Thread_local jmp_buf *landings[DEPTH_MAX];

UNHOOKED static void play(int depth);

#define FUNCTION(name)                                                                             \
    __attribute__((noinline)) void name(int depth)                                                 \
    {                                                                                              \
        play(depth);                                                                               \
    }
FUNCTION(fa)
FUNCTION(fb)
FUNCTION(fc)

UNHOOKED static void play_region(const struct frame *frame, int depth)
{
    if (frame->parameter)
        perfd_parameter_int("n", atol(frame->parameter));
    play(depth);
}

UNHOOKED static void by_hooks(const struct frame *frame, int depth)
{
    void (*const functions[])(int) = {fa, fb, fc};
    CHECK(frame->name);
    functions[frame->name[1] - 'a'](depth);
}

UNHOOKED static void by_string(const struct frame *frame, int depth)
{
    perfd_begin(frame->name);
    play_region(frame, depth);
    perfd_end(frame->name);
}

UNHOOKED static void by_handle(const struct frame *frame, int depth)
{
    const void *handle = perfd_begin_handle(frame->name);
    play_region(frame, depth);
    perfd_end_handle(handle);
}

#define LITERAL(text)                                                                              \
    if (strcmp(frame->name, text) == 0) {                                                          \
        PERFD_BEGIN(text);                                                                         \
        play_region(frame, depth);                                                                 \
        PERFD_END(text);                                                                           \
    }

UNHOOKED static void by_literal(const struct frame *frame,
                                int depth){LITERAL("ra") LITERAL("rb") LITERAL("rc")}

UNHOOKED static const struct perfd_name *intern(const struct frame *frame)
{
    return frame->file ? perfd_intern_at(frame->kind, frame->name, frame->file, 1)
                       : perfd_intern(frame->kind, frame->name);
}

UNHOOKED static void by_enter(const struct frame *frame, int depth)
{
    struct perfd_node *node = perfd_enter(intern(frame), NULL);
    play(depth);
    perfd_leave(node);
}

UNHOOKED static void by_verdict(const struct frame *frame, int depth)
{
    const struct perfd_verdict verdict = perfd_judge(intern(frame));
    struct perfd_node *node = perfd_enter_judged(intern(frame), verdict);
    printf("verdict %d %d %u\n", verdict.is_recorded, verdict.wants_fence, verdict.tools);
    play(depth);
    perfd_leave(node);
}

UNHOOKED static char *next_word(char **rest)
{
    char *word = strsep(rest, " \n");
    CHECK(word);
    return strcmp(word, "-") == 0 ? NULL : word;
}

UNHOOKED static enum wire_kind kind_named(const char *word)
{
    static const char *const words[WIRE_KIND_COUNT] = {
        [WIRE_REGION] = "region",
        [WIRE_MPI] = "mpi",
        [WIRE_FUNCTION] = "function",
        [WIRE_PYTHON] = "python",
        [WIRE_LIBRARY] = "library",
        [WIRE_OPENMP] = "openmp",
        [WIRE_PARALLEL_FOR] = "parallel_for",
        [WIRE_PARALLEL_REDUCE] = "parallel_reduce",
        [WIRE_PARALLEL_SCAN] = "parallel_scan",
        [WIRE_DEEP_COPY] = "deep_copy",
        [WIRE_FENCE] = "fence",
    };
    for (int kind = 0; kind < WIRE_KIND_COUNT; kind++)
        if (words[kind] && strcmp(words[kind], word) == 0)
            return (enum wire_kind)kind;
    check_failed(word, __LINE__);
}

/* WAY NAME KIND FILE PARAMETER, with "-" for none. Returns when the call is left. */
UNHOOKED static void call(const char *way, char *rest, int depth)
{
    static const struct {
        const char *name;
        void (*call)(const struct frame *frame, int depth);
    } ways[] = {{"hooks", by_hooks},     {"string", by_string}, {"handle", by_handle},
                {"literal", by_literal}, {"enter", by_enter},   {"judge", by_verdict}};
    struct frame frame = {.name = next_word(&rest)};
    frame.kind = kind_named(next_word(&rest));
    frame.file = next_word(&rest);
    frame.parameter = next_word(&rest);
    size_t i = 0;
    while (strcmp(ways[i].name, way) != 0)
        CHECK(++i < COUNT(ways));
    ways[i].call(&frame, depth);
}

UNHOOKED static void await_turn(void)
{
    while (sem_wait(&turns[self]) != 0)
        CHECK(errno == EINTR);
}

UNHOOKED static void obey(const char *verb, char *rest, int depth)
{
    if (strcmp(verb, "jump") == 0) {
        longjmp(*landings[depth - atoi(rest)], 1);
    } else if (strcmp(verb, "thread") == 0) {
        sem_post(&turns[atoi(rest)]);
        await_turn();
    } else if (strcmp(verb, "recording") == 0) {
        perfd_recording(atoi(rest));
    } else if (strcmp(verb, "mark") == 0) {
        fflush(stdout);
        perfd_metadata("mark", next_word(&rest));
    } else {
        call(verb, rest, depth + 1);
    }
}

/* Obeys until "leave". The end of input ends the process with all still open. */
UNHOOKED static void play(int depth)
{
    char line[256];
    jmp_buf landing;
    CHECK(depth < DEPTH_MAX);
    landings[depth] = &landing;
    setjmp(landing);
    while (fgets(line, sizeof line, stdin)) {
        char *rest = line;
        const char *verb = next_word(&rest);
        if (strcmp(verb, "leave") == 0) {
            landings[depth] = NULL;
            return;
        }
        obey(verb, rest, depth);
    }
    exit(0);
}

UNHOOKED static void *take_turns(void *number)
{
    self = (long)number;
    await_turn();
    play(0);
    return NULL;
}

UNHOOKED int main(void)
{
    for (long i = 0; i < THREADS; i++) {
        sem_init(&turns[i], 0, 0);
        if (i > 0)
            start_thread(take_turns, (void *)i);
    }
    play(0);
    return 1;
}
