/* perfctl top: its command line, and the loop between keys, answers and the screen. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/source/order.h"
#include "cli/top/courier.h"
#include "cli/top/top.h"

#define DEFAULT_INTERVAL_S 1
#define DEFAULT_TRACE_S 5
#define TICK_MS 250
/* The daemon shares its node with the job, so it rests four times as long as an answer took. */
#define REST_FACTOR 4
#define REST_MAX_S 5

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about =
        "Watch a job full screen: its regions, call tree, ranks, anomalies and verdict. Press ?\n"
        "for the keys. SOURCE is a job id, an experiment directory or another tool's file; left\n"
        "out, your running job, or the list of them.\n",
    .examples = "  perfctl top                 what the running job is doing now\n"
                "  perfctl top 42 --every 5s   job 42, asked less often\n",
    .max_operands = 1,
    .has_time_unit = true,
};

struct loop {
    struct top top;
    struct screen screen;
    struct courier *courier;
    double interval_s;
    double sent_s; /* of the question that is on its way, or NAN */
    double due_s;
    unsigned sent_revision;
};

static double now_s(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

static void ask_if_due(struct loop *loop)
{
    struct top *top = &loop->top;
    const bool has_ended =
        top->answer.result && top->answer.job && !text_is(top->answer.job, "state", "running");
    const bool is_new = loop->sent_revision != top->revision || top->question.deed;
    if (!isnan(loop->sent_s) ||
        !(is_new || (now_s() >= loop->due_s && !top->is_paused && !has_ended)))
        return;
    struct question question = top->question;
    question.source = g_strdup(question.source);
    top->question.deed = DEED_NONE;
    top->question.subject = NULL;
    courier_send(loop->courier, question);
    loop->sent_s = now_s();
    loop->sent_revision = top->revision;
}

static void open_lone_job(struct top *top)
{
    const json_t *jobs = json_object_get(top->answer.result, "jobs");
    const char *id = NULL;
    size_t running = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (text_is(json_array_get(jobs, i), "state", "running") && running++ == 0)
            id = text_at(json_array_get(jobs, i), "id");
    if (running == 1)
        top_open_job(top, id);
    top->awaits_job = running == 0;
}

static void take_answer(struct loop *loop)
{
    struct top *top = &loop->top;
    struct answer answer = courier_receive(loop->courier);
    loop->due_s = MAX(loop->sent_s + loop->interval_s,
                      now_s() + MIN(REST_FACTOR * (now_s() - loop->sent_s), REST_MAX_S));
    loop->sent_s = NAN;
    if (answer.notice)
        top_notify(top, g_steal_pointer(&answer.notice));
    if (loop->sent_revision != top->revision || (top->is_paused && top->answer.result)) {
        answer_clear(&answer);
        return;
    }
    answer_clear(&top->answer);
    top->answer = answer;
    top_refill(top);
    if (top->awaits_job)
        open_lone_job(top);
}

/* The latest line of what the rest of perfctl says. */
static void take_messages(struct loop *loop)
{
    char text[4096];
    const ssize_t size = read(loop->screen.messages_fd, text, sizeof text - 1);
    text[MAX(size, 0)] = '\0';
    const char *newline = strrchr(g_strchomp(text), '\n');
    if (size > 0)
        top_notify(&loop->top, g_utf8_make_valid(newline ? newline + 1 : text, -1));
}

/* Signals end the poll, and ncurses turns that of a new size into a key. */
static void run_loop(struct loop *loop)
{
    while (!loop->top.has_quit) {
        ask_if_due(loop);
        loop->top.waiting_s = now_s() - loop->sent_s;
        top_draw(&loop->top);
        struct pollfd fds[] = {{.fd = STDIN_FILENO, top_holds_keys(&loop->top) ? 0 : POLLIN},
                               {.fd = courier_fd(loop->courier), POLLIN},
                               {.fd = loop->screen.messages_fd, POLLIN}};
        const double due_ms = (loop->due_s - now_s()) * 1000;
        poll(fds, G_N_ELEMENTS(fds), due_ms > 0 && due_ms < TICK_MS ? (int)due_ms + 1 : TICK_MS);
        /* Keys first, since they are about the rows that the user saw. */
        top_read_keys(&loop->top);
        loop->top.has_quit |= fds[0].revents & (POLLHUP | POLLERR | POLLNVAL);
        if (fds[1].revents)
            take_answer(loop);
        if (fds[2].revents)
            take_messages(loop);
    }
}

static int watch(struct loop *loop, const char *source)
{
    struct error err;
    if (!screen_open(&loop->screen, &err))
        return fail(&err);
    for (size_t i = 0; i < TOP_PAGES; i++)
        outline_init(&loop->top.outlines[i], page_at(i));
    if (source)
        top_open_job(&loop->top, source);
    else
        top_ask_anew(&loop->top);
    run_loop(loop);
    screen_close(&loop->screen);
    for (size_t i = 0; i < TOP_PAGES; i++)
        outline_clear(&loop->top.outlines[i]);
    question_clear(&loop->top.question);
    answer_clear(&loop->top.answer);
    top_notify(&loop->top, NULL);
    return EXIT_SUCCESS;
}

static int start(struct loop *loop, const char *name)
{
    struct error err;
    struct source *source = name ? source_open(name, &err) : NULL;
    source_close(source);
    if ((name && !source) || !(loop->courier = courier_create(&err)))
        return fail(&err);
    const int status = watch(loop, name);
    if (!courier_destroy(loop->courier))
        _exit(output_finish(status));
    return status;
}

int command_top(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *every = NULL, *trace_for = NULL;
    const GOptionEntry entries[] = {
        {"every", 0, 0, G_OPTION_ARG_FILENAME, &every, "the time between updates (1s)", "TIME"},
        {"trace-for", 0, 0, G_OPTION_ARG_FILENAME, &trace_for, "how long the key T traces (5s)",
         "TIME"},
        {0},
    };
    struct arguments arguments;
    struct loop loop = {.top = {.question = {&page_jobs, .rank = ALL_RANKS}, .awaits_job = true},
                        .sent_s = NAN};
    struct question *question = &loop.top.question;
    const bool is_valid = arguments_parse(&arguments, &usage, entries, argv) &&
                          arguments_time("every", every, &loop.interval_s) &&
                          arguments_time("trace-for", trace_for, &question->trace_s);
    loop.interval_s = every ? loop.interval_s : DEFAULT_INTERVAL_S;
    question->trace_s = trace_for ? question->trace_s : DEFAULT_TRACE_S;
    question->time_unit_s = arguments.time_unit_s;
    const int status = is_valid ? start(&loop, arguments.operands[0]) : EXIT_USAGE;
    arguments_clear(&arguments);
    return status;
}
