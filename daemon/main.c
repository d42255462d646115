/* perfd: the daemon of one node. */
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>

#include "daemon/base/log.h"
#include "daemon/base/runtime.h"
#include "daemon/config/options.h"
#include "daemon/daemon.h"
#include "daemon/detach.h"
#include "daemon/reload.h"
#include "schema/control.h"

#define EXIT_USAGE 2

/* Each of these must be an error for one write or one terminal, not the end of all monitoring. */
static void set_up_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
}

static int check_config(const struct options *options)
{
    if (!reload_check(&options->config))
        return EXIT_FAILURE;
    const bool exists = g_file_test(options->config_path, G_FILE_TEST_EXISTS);
    return printf("%s %s\n", options->config_path,
                  exists ? "is in order" : "does not exist, so the defaults hold") < 0;
}

static int serve(struct options *options, int ready_fd)
{
    struct error err;
    struct daemon daemon = {
        .runtime = runtime_claim(options->runtime_dir,
                                 options->is_system || options->runtime_dir_was_chosen,
                                 options->idle_exit_ns, &err),
        .state_dir = options->state_dir,
        .is_system = options->is_system,
        .idle_exit_ns = (int64_t)options->idle_exit_ns,
        .options = options,
        .config = &options->config,
        .spool_limits = {.recorder_bytes = options->config.recorder_bytes,
                         .reserve_bytes = options->config.reserve_bytes},
    };
    if (!daemon.runtime) {
        log_error("%s", err.message);
        return err.code == ERROR_LIMIT ? CONTROL_EXIT_LOCKED : EXIT_FAILURE;
    }
    bool started = daemon_start(&daemon, &err);
    if (started) {
        if (ready_fd >= 0)
            detach_finish(ready_fd, options->runtime_dir);
        log_info("version " PACKAGE_VERSION " is ready in %s, and keeps its state in %s",
                 options->runtime_dir, options->state_dir);
        daemon_run(&daemon);
    }
    daemon_clear(&daemon);
    if (started)
        log_info("stopped");
    else
        log_error("%s", err.message);
    runtime_release(daemon.runtime);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int act_on(struct options *options)
{
    if (options->show_version)
        return puts("perfd " PACKAGE_VERSION) < 0;
    if (options->check_config)
        return check_config(options);
    set_up_signals();
    int ready_fd = options->detach ? detach_begin() : -1;
    if (!options->detach || ready_fd >= 0)
        return serve(options, ready_fd);
    log_error("cannot go into the background: %s", g_strerror(errno));
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct options options = {0};
    struct error err;
    int status = EXIT_USAGE;
    setlocale(LC_CTYPE, "");
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); /* a lock around every allocation */
    log_start();
    if (options_load(&options, argc, argv, &err))
        status = act_on(&options);
    else
        log_error("%s", err.message);
    options_clear(&options);
    return status;
}
