/* perfd-instrument, and under other names perfd-cc, perfd-c++, perfd-fc and perfd-COMPILER: runs a
 * compiler so that what it builds is recorded. It prints nothing of its own unless it fails. */
#include <errno.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/compilers/additions.h"
#include "cli/compilers/filter_option.h"

#define PREFIX "perfd-"
#define GENERAL_NAME "perfd-instrument"

/* Set for the compiler, so that a wrapper inside it, as with OMPI_CC=perfd-cc, adds nothing. */
#define DEPTH_VARIABLE "PERFD_WRAPPER_DEPTH"
#define DEPTH_MAX 8

#define EXIT_USAGE 2
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

static const struct wrapper {
    const char *name;
    const char *variable;
    const char *compiler;
} wrappers[] = {
    {"perfd-cc", "PERFD_CC", "gcc"},
    {"perfd-c++", "PERFD_CXX", "g++"},
    {"perfd-fc", "PERFD_FC", "gfortran"},
};

static const char usage[] =
    "Usage: " GENERAL_NAME " COMPILER [ARGUMENT...]\n"
    "       perfd-cc | perfd-c++ | perfd-fc [ARGUMENT...]\n"
    "       perfd-mpicc | perfd-mpicxx | perfd-mpifort [ARGUMENT...]\n"
    "\n"
    "Run a compiler so that perfd records every function of what it builds. perfd-cc, perfd-c++\n"
    "and perfd-fc run gcc, g++ and gfortran, or the commands in PERFD_CC, PERFD_CXX and PERFD_FC.\n"
    "A link to this program named perfd-X runs X. PERFD_SYSTEM_HEADERS=1 instruments the "
    "functions\n"
    "of system headers too.\n"
    "\n"
    "Options:\n"
    "      " FILTER_OPTION "=FILE  leave out what this filter drops (PERFD_INSTRUMENT_FILTER)\n"
    "\n"
    "Examples:\n"
    "  perfd-cc -O2 app.c -o app                 one file\n"
    "  CC=perfd-mpicc ./configure                a whole project; the same for cmake and meson\n"
    "  " GENERAL_NAME " clang -O2 app.c -o app   any other compiler\n"
    "\n"
    "More: man perfd-cc\n";

G_GNUC_PRINTF(2, 3) G_GNUC_NORETURN static void fail(int status, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, list);
    fputc('\n', stderr);
    va_end(list);
    exit(status);
}

static char **one_word(const char *word)
{
    return g_strdupv((char *[]){(char *)word, NULL});
}

/* An inner wrapper does not follow the variable, which is what led to it. */
static char **compiler_of(const struct wrapper *wrapper, bool is_inner)
{
    const char *text = is_inner ? NULL : getenv(wrapper->variable);
    char **words = NULL;
    if (!text || !text[0])
        return one_word(wrapper->compiler);
    if (!g_shell_parse_argv(text, NULL, &words, NULL))
        fail(EXIT_USAGE, "%s is not a command; set it to one such as \"ccache %s\"",
             wrapper->variable, wrapper->compiler);
    return words;
}

/* In "perfd-instrument ccache gcc", the first word is not yet the compiler. */
static char **take_compiler(char ***arguments)
{
    char **first = *arguments, **end = first;
    if (*first && (strcmp(*first, "--help") == 0 || strcmp(*first, "-h") == 0)) {
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    }
    if (!*first || **first == '-') {
        fputs(usage, stderr);
        exit(EXIT_USAGE);
    }
    while (end[1] && end[1][0] != '-' &&
           (g_str_has_suffix(*end, "ccache") || g_str_has_suffix(*end, "distcc") ||
            g_str_has_suffix(*end, GENERAL_NAME)))
        end++;
    *arguments = ++end;
    char **words = g_new0(char *, end - first + 1);
    for (char **word = first; word < end; word++)
        words[word - first] = g_strdup(*word);
    return words;
}

static char **find_compiler(const char *name, char ***arguments, bool is_inner)
{
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++)
        if (strcmp(name, wrappers[i].name) == 0)
            return compiler_of(&wrappers[i], is_inner);
    if (g_str_has_prefix(name, PREFIX) && strcmp(name, GENERAL_NAME) != 0)
        return one_word(name + strlen(PREFIX));
    return take_compiler(arguments);
}

static bool wants_system_headers(void)
{
    const char *text = getenv("PERFD_SYSTEM_HEADERS");
    if (text && text[0] && strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        fail(EXIT_USAGE, "PERFD_SYSTEM_HEADERS must be 0 or 1");
    return g_strcmp0(text, "1") == 0;
}

static char **unchanged(char **compiler, char **arguments)
{
    GStrvBuilder *builder = g_strv_builder_new();
    for (char **word = compiler; *word; word++)
        g_strv_builder_add(builder, *word);
    for (char **word = arguments; *word; word++)
        g_strv_builder_add(builder, *word);
    char **command = g_strv_builder_end(builder);
    g_strv_builder_unref(builder);
    return command;
}

G_GNUC_NORETURN static void become(char **command)
{
    execvp(command[0], command);
    fail(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN,
         "cannot run %s: %s; install it, or choose a compiler as `" GENERAL_NAME " --help` says",
         command[0], strerror(errno));
}

/* Returns only if the command succeeds, and otherwise ends as it did. */
static void run(char **command)
{
    int status = 0;
    signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0)
        become(command);
    if (child < 0 || waitpid(child, &status, 0) < 0)
        fail(EXIT_CANNOT_RUN, "cannot run %s: %s", command[0], strerror(errno));
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    if (status != 0)
        _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE);
}

static void carry_out(const struct plan *plan)
{
    struct error err = {0};
    if (!plan->filter)
        become(plan->command);
    run(plan->command);
    for (char **product = plan->products; *product; product++)
        if (!finishing_apply(&plan->finishing, *product, &err))
            fail(EXIT_FAILURE, "%s", err.message);
}

static void instrument(char **compiler, char **arguments, const char *filter_path)
{
    struct error err = {0};
    g_autofree char *inherited = filter_path ? NULL : filter_option_inherited(&err);
    const struct wishes wishes = {wants_system_headers(), filter_path ? filter_path : inherited};
    struct plan plan = {0};
    if (!wishes.filter_path || !additions_apply(compiler, arguments, &wishes, &plan, &err))
        fail(EXIT_FAILURE, "%s", err.message);
    carry_out(&plan);
    plan_clear(&plan);
}

int main(int argc, char **argv)
{
    const char *depth_text = getenv(DEPTH_VARIABLE), *filter_path = NULL;
    const size_t depth = depth_text ? strtoul(depth_text, NULL, 10) : 0;
    if (depth >= DEPTH_MAX)
        fail(EXIT_USAGE, "the compiler leads back to this wrapper; name the real one by its path");
    char **arguments = argv + (argc > 0);
    struct error err = {0};
    if (!filter_option_take(arguments, &filter_path, &err))
        fail(EXIT_USAGE, "%s", err.message);
    g_auto(GStrv) compiler = find_compiler(program_invocation_short_name, &arguments, depth > 0);
    g_autofree char *deeper = g_strdup_printf("%zu", depth + 1);
    setenv(DEPTH_VARIABLE, deeper, 1);
    if (depth > 0)
        become(unchanged(compiler, arguments));
    instrument(compiler, arguments, filter_path);
    return EXIT_SUCCESS;
}
