/* perfctl frames: hold a job in memory for Python's perfd.open, and answer its questions.
 *
 * Standard input is a socket. Each message on it carries one end of another, which brings a JSON
 * request and takes the answer: a line of JSON, then any columns. So threads and forks need no
 * lock, and a question that was interrupted does not spoil the next. */
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/export/save.h"
#include "cli/source/source.h"
#include "lib/analysis/analysis.h"
#include "lib/analysis/frame.h"
#include "lib/base/text.h"

#define HEAP_BLOCK_MAX (32 << 20)

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about = "Read a job once, and answer the questions of Python's perfd.open until its input is\n"
             "closed. The package starts this command; scripts should use --json or --csv.\n",
    .examples = "  python3 -c 'import perfd; print(perfd.open(42).regions)'\n",
    .max_operands = 1,
    .has_time_unit = true,
};

/* The directory is percent-encoded, since JSON cannot hold every name. */
static json_t *save(struct job *job, const json_t *request, struct error *err)
{
    g_autofree char *dir = g_uri_unescape_string(text_or(request, "directory", ""), NULL);
    if (!dir)
        error_set(err, ERROR_INVALID, "that cannot be the name of a directory");
    return dir && save_job(job, dir, err) ? json_object() : NULL;
}

static json_t *result_of(struct job *job, const json_t *request, struct cell_table *tables[2],
                         struct error *err)
{
    if (text_is(request, "ask", "save"))
        return save(job, request, err);
    if (!text_is(request, "ask", "frame"))
        return analysis_run(text_or(request, "ask", ""), job, request, err);
    json_auto_t *result = json_object();
    return frame_fill(job, request, tables[0], tables[1], result, err) ? json_incref(result) : NULL;
}

static void answer(struct job *job, int fd, FILE *out)
{
    json_error_t fault;
    json_auto_t *request = json_loadfd(fd, 0, &fault);
    struct error err;
    if (!request)
        error_set(&err, ERROR_INVALID, "the request is not valid: %s", fault.text);
    struct cell_table *tables[] = {cell_table_create(), cell_table_create()};
    json_auto_t *result = request ? result_of(job, request, tables, &err) : NULL;
    json_auto_t *refusal = result ? NULL : json_pack("{so}", "error", text_json(err.message));
    json_dumpf(result ? result : refusal, out, JSON_COMPACT);
    fputc('\n', out);
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        if (result)
            cell_table_write(tables[i], out);
        cell_table_destroy(tables[i]);
    }
}

/* -1 at the end. */
static int next_connection(void)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {0};
    char byte;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    int fd = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(STDIN_FILENO, &message, MSG_CMSG_CLOEXEC)) > 0 &&
        control.header.cmsg_type == SCM_RIGHTS)
        memcpy(&fd, CMSG_DATA(&control.header), sizeof fd);
    return fd;
}

/* A frame then takes the pages that the reader has freed, instead of new ones from the kernel.
 * These are the limits that glibc reaches by itself, once it has freed a block of that size. */
static void reuse_large_blocks(void)
{
    mallopt(M_MMAP_THRESHOLD, HEAP_BLOCK_MAX);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_BLOCK_MAX);
}

static int serve(const char *name, double time_unit_s)
{
    reuse_large_blocks();
    struct error err;
    struct source *source = source_open_in(name, time_unit_s, &err);
    struct job *job = source ? source_job(source, &err) : NULL;
    source_close(source);
    if (!job)
        return fail(&err);
    (void)signal(SIGPIPE, SIG_IGN);
    for (int fd; (fd = next_connection()) >= 0;) {
        FILE *out = fdopen(fd, "w");
        if (out)
            answer(job, fd, out);
        (void)(out ? fclose(out) : close(fd));
    }
    job_destroy(job);
    return EXIT_SUCCESS;
}

int command_frames(int argc G_GNUC_UNUSED, char **argv)
{
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, NULL, argv))
        return EXIT_USAGE;
    struct stat input;
    const bool has_socket = fstat(STDIN_FILENO, &input) == 0 && S_ISSOCK(input.st_mode);
    if (!has_socket)
        say("frames is for the Python package, which starts it: use perfd.open(SOURCE)");
    int status = has_socket ? serve(arguments.operands[0], arguments.time_unit_s) : EXIT_USAGE;
    arguments_clear(&arguments);
    return status;
}
