/* perfctl web: serve the page for one SOURCE. */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/web/site.h"

#define PARTING_US 500000

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about = "Serve a page that shows a job, live while it runs, until Ctrl-C. It listens only on\n"
             "loopback, and answers only to the address that it prints, which holds a secret.\n",
    .examples = "  perfctl web                      your latest job\n"
                "  perfctl web 42 --port 8042       the same port each time, for a lasting tunnel\n"
                "  perfctl web new --against old    with a comparison of the two\n",
    .max_operands = 1,
    .has_time_unit = true,
};

static void announce(const struct web_site *site)
{
    const unsigned port = web_site_port(site);
    printf("Open http://" WEB_HOST ":%u/?token=%s\n", port, web_site_token(site));
    puts("From another machine, first run this there (on a compute node, add -J LOGIN_NODE):");
    output_line(stdout, "    ssh -N -L %u:" WEB_HOST ":%u %s@%s", port, port, g_get_user_name(),
                g_get_host_name());
    puts("Whoever has the address can see the job and change what it records. Ctrl-C stops.");
    fflush(stdout);
}

static void stop(evutil_socket_t number G_GNUC_UNUSED, short events G_GNUC_UNUSED, void *base)
{
    event_base_loopbreak(base);
}

/* An analysis cannot be interrupted, and nobody waits for its result any more. */
static void let_answers_end(struct event_base *base, const struct desk *desk)
{
    const gint64 deadline_us = g_get_monotonic_time() + PARTING_US;
    event_base_loopexit(base, &(struct timeval){.tv_usec = PARTING_US});
    while (desk_is_busy(desk) && !event_base_got_exit(base) && g_get_monotonic_time() < deadline_us)
        event_base_loop(base, EVLOOP_ONCE);
    if (desk_is_busy(desk))
        _exit(EXIT_SUCCESS);
}

static void run_loop(struct event_base *base, const struct web_site *site, const struct desk *desk)
{
    struct event *signals[] = {evsignal_new(base, SIGINT, stop, base),
                               evsignal_new(base, SIGTERM, stop, base)};
    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        event_add(signals[i], NULL);
    announce(site);
    event_base_dispatch(base);
    let_answers_end(base, desk);
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        event_free(signals[i]);
}

static bool serve(struct web_subject *subject, uint16_t port, struct error *err)
{
    struct event_base *base = event_base_new();
    struct desk *desk = desk_create(base, subject, err);
    struct web_site *site = desk ? web_site_create(base, desk, port, err) : NULL;
    const bool has_served = site;
    if (site) {
        run_loop(base, site, desk);
        web_site_destroy(site);
    } else if (desk) {
        error_set(err, ERROR_FAILED, "cannot listen on port %u: %s%s", port, err->message,
                  port ? "; without --port, any free one is taken" : "");
    }
    if (desk)
        desk_destroy(desk);
    event_base_free(base);
    return has_served;
}

static int start(const struct arguments *arguments, const char *port_text, const char *against)
{
    guint64 port = 0;
    if (port_text && !g_ascii_string_to_unsigned(port_text, 10, 0, UINT16_MAX, &port, NULL)) {
        say("--port takes a number up to 65535, not \"%s\"", port_text);
        return EXIT_USAGE;
    }
    struct error err;
    struct web_subject subject;
    return web_subject_open(&subject, arguments->operands[0], against, arguments->time_unit_s,
                            &err) &&
                   serve(&subject, (uint16_t)port, &err)
               ? EXIT_SUCCESS
               : fail(&err);
}

int command_web(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *port = NULL, *against = NULL;
    const GOptionEntry entries[] = {
        {"port", 0, 0, G_OPTION_ARG_FILENAME, &port, "the port to listen on (any free one)", "N"},
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &against,
         "the run to compare with (the previous one of its command)", "A"},
        {0},
    };
    struct arguments arguments;
    const int status = arguments_parse(&arguments, &usage, entries, argv)
                           ? start(&arguments, port, against)
                           : EXIT_USAGE;
    arguments_clear(&arguments);
    return status;
}
