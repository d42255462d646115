#include "cli/compilers/additions.h"

#include <string.h>

#include "cli/base/installation.h"
#include "cli/compilers/exclusions.h"
#include "client-lib/compiler/link/marker.h"

/* gcc leaves out a function if its file's name contains one of these. */
#define SYSTEM_DIRS                                                                                \
    "/usr/include/,/usr/local/include/,/include/c++/,/lib/gcc/,/lib64/gcc/,/openmpi/include/,"     \
    "/include/python3.,/numpy/core/include/,/numpy/_core/include/"

enum family {
    FAMILY_GNU,
    FAMILY_CLANG,
    FAMILY_OTHER,
};

struct build {
    char *const *compiler;
    const struct command_line *line;
    enum family family;
    const struct wishes *wishes;
    char *const *arguments;
    struct plan *plan;
    GPtrArray *before; /* the user's arguments, which thus have the last word */
    GPtrArray *after;
};

G_GNUC_NULL_TERMINATED static void add(GPtrArray *words, ...)
{
    va_list list;
    va_start(list, words);
    for (const char *word; (word = va_arg(list, const char *));)
        g_ptr_array_add(words, g_strdup(word));
    va_end(list);
}

static void add_all(GPtrArray *words, char *const *more)
{
    for (; *more; more++)
        add(words, *more, NULL);
}

/* A name such as cc or mpicc does not tell. */
static enum family family_of(char *const *compiler)
{
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *version = NULL;
    add_all(command, compiler);
    add(command, "--version", NULL);
    g_ptr_array_add(command, NULL);
    if (!g_spawn_sync(NULL, (char **)command->pdata, NULL,
                      G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version, NULL,
                      NULL, NULL))
        return FAMILY_OTHER;
    if (strstr(version, "Free Software Foundation"))
        return FAMILY_GNU;
    return strstr(version, "clang version") ? FAMILY_CLANG : FAMILY_OTHER;
}

static bool is_called(const struct build *build, const char *pattern)
{
    for (char *const *word = build->compiler; *word; word++) {
        g_autofree char *name = g_path_get_basename(*word);
        if (name[0] != '-' && g_pattern_match_simple(pattern, name))
            return true;
    }
    return false;
}

/* A folder that would also match the sources, as "." or "src" may, is not left out. */
static void exclude_system_dir(struct build *build, const char *dir)
{
    g_autofree char *prefix =
        g_str_has_suffix(dir, "/") ? g_strdup(dir) : g_strconcat(dir, "/", NULL);
    bool is_safe = g_path_is_absolute(dir) && !strchr(dir, ',');
    for (guint i = 0; is_safe && i < build->line->sources->len; i++) {
        g_autofree char *source = g_canonicalize_filename(build->line->sources->pdata[i], NULL);
        is_safe = !strstr(source, prefix);
    }
    if (is_safe)
        g_ptr_array_add(build->before, g_strconcat(EXCLUDE_FILES, prefix, NULL));
}

static bool hooks_after_inlining(const struct build *build)
{
    return build->family == FAMILY_CLANG && !build->wishes->with_system_headers &&
           !(build->line->traits & COMMAND_CHOOSES_HOOKS);
}

static void add_for_compiling(struct build *build)
{
    const struct command_line *line = build->line;
    bool skips_headers = !build->wishes->with_system_headers;
    if (!(line->traits & COMMAND_CHOOSES_HOOKS))
        add(build->before,
            hooks_after_inlining(build) ? "-finstrument-functions-after-inlining"
                                        : "-finstrument-functions",
            NULL);
    if (build->family == FAMILY_GNU && skips_headers) {
        add(build->before, EXCLUDE_FILES SYSTEM_DIRS, NULL);
        for (guint i = 0; i < line->system_dirs->len; i++)
            exclude_system_dir(build, line->system_dirs->pdata[i]);
    }
    g_autofree char *header = installation_header("perfd.h", NULL);
    if (header && !(line->traits & COMMAND_HAS_FORTRAN)) {
        add(build->after, "-idirafter", NULL);
        g_ptr_array_add(build->after, g_path_get_dirname(header));
    }
}

/* By full name, since -L would change where the program's own libraries are found. */
static bool add_library(GPtrArray *words, const char *name, struct error *err)
{
    g_autofree char *path = installation_library(name, err);
    if (path)
        add(words, "-Xlinker", path, NULL);
    return path;
}

static bool add_for_clang(struct build *build, struct error *err)
{
    bool has_cxx_library = (is_called(build, "*++*") || is_called(build, "*cxx*")) &&
                           !(build->line->traits & COMMAND_OMITS_LIBCXX);
    if (has_cxx_library)
        add(build->before, "-Wl,--wrap=__cxa_begin_catch,-u,__wrap___cxa_begin_catch", NULL);
    if (!build->wishes->with_system_headers)
        add(build->before, "-Wl,-u," MARKER_NAME, NULL);
    return add_library(build->before, PACKAGE "/libperfd-link.a", err);
}

/* The MPI adapter answers every MPI call, so --as-needed would drop the MPI library behind it. */
static void keep_mpi(struct build *build)
{
    add(build->after, "-Wl,--no-as-needed", NULL);
    for (guint i = 0; i < build->line->mpi_libraries->len; i++)
        add(build->after, "-Xlinker", build->line->mpi_libraries->pdata[i], NULL);
}

/* perfd's libraries come first, to stand in front of MPI and the C library. */
static bool add_for_linking(struct build *build, struct error *err)
{
    g_autofree char *core = installation_library("libperfd.so", err);
    if (!core || (build->family == FAMILY_CLANG && !add_for_clang(build, err)))
        return false;
    add(build->before, "-Wl,--push-state,--no-as-needed", NULL);
    if ((is_called(build, "mpi*") || build->line->mpi_libraries->len > 0) &&
        add_library(build->before, "libperfd-mpi.so", NULL))
        keep_mpi(build);
    if (!add_library(build->before, "libperfd-compiler.so", err) ||
        !add_library(build->before, "libperfd-process.so", err))
        return false;
    add(build->before, "-Xlinker", core, "-Wl,--pop-state", NULL);
    g_autofree char *dir = g_path_get_dirname(core);
    if (!g_str_has_prefix(dir, "/usr/lib"))
        add(build->after, "-Xlinker", "-rpath", "-Xlinker", dir, NULL);
    return true;
}

/* A static program gets the C library's empty hooks. */
static bool links_dynamically(unsigned traits)
{
    return traits & COMMAND_HAS_LINK_INPUT &&
           !(traits & (COMMAND_STOPS_EARLY | COMMAND_IS_STATIC)) &&
           (traits & COMMAND_IS_SHARED || !(traits & COMMAND_OMITS_LIBC));
}

static bool open_filter(struct build *build, struct error *err)
{
    const char *path = build->wishes->filter_path;
    if (!path[0] || (build->plan->filter = filter_file_open(path, NULL, err)))
        return true;
    if (err->code == ERROR_NOT_FOUND && !g_path_is_absolute(path))
        error_set(err, err->code, "%s (builds change folders, so give its full path)",
                  err->message);
    return false;
}

/* The flags that come with the compiler's name are in the command already, so they are left out. */
static void add_for_filter(struct build *build, bool compiles)
{
    struct command_line *line = command_line_create(build->arguments);
    struct filter *filter = build->plan->filter->filter;
    if (compiles && filter->needs_files)
        add(build->before, build->family == FAMILY_OTHER ? "-g" : "-g1", NULL);
    if (compiles && build->family == FAMILY_GNU && line->traits & COMMAND_HAS_LINK_INPUT) {
        for (guint i = 0; i < build->after->len; i++)
            add(line->settings, build->after->pdata[i], NULL);
        exclusions_add(build->before, line, filter);
    }
    build->plan->products = command_line_products(line);
    build->plan->finishing = (struct finishing){
        .filter = filter,
        .has_own_hooks = hooks_after_inlining(build) && line->traits & COMMAND_MAKES_OBJECTS &&
                         line->sources->len == line->inputs->len,
        .should_have_lines = compiles,
    };
    command_line_destroy(line);
}

static bool choose(struct build *build, struct error *err)
{
    unsigned traits = build->line->traits;
    bool links = links_dynamically(traits);
    bool compiles = traits & (COMMAND_HAS_C | COMMAND_HAS_FORTRAN) &&
                    (links || traits & COMMAND_STOPS_EARLY || !(traits & COMMAND_HAS_LINK_INPUT));
    if (traits & (COMMAND_PROBES | COMMAND_IS_FOREIGN) || !(compiles || links))
        return true;
    if (!open_filter(build, err))
        return false;
    build->family = family_of(build->compiler);
    if (compiles)
        add_for_compiling(build);
    if (build->plan->filter)
        add_for_filter(build, compiles);
    return !links || add_for_linking(build, err);
}

bool additions_apply(char *const *compiler, char *const *arguments, const struct wishes *wishes,
                     struct plan *plan, struct error *err)
{
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) command = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) after = g_ptr_array_new_with_free_func(g_free);
    for (char *const *word = compiler; *word; word++)
        if (**word == '-') /* as in PERFD_CC="gcc -m32" */
            add(given, *word, NULL);
    add_all(given, arguments);
    g_ptr_array_add(given, NULL);
    add_all(command, compiler);

    struct command_line *line = command_line_create((char **)given->pdata);
    struct build build = {compiler, line, FAMILY_OTHER, wishes, arguments, plan, command, after};
    bool is_chosen = choose(&build, err);
    command_line_destroy(line);
    if (!is_chosen)
        return false;
    add_all(command, arguments);
    g_ptr_array_extend_and_steal(command, g_steal_pointer(&after));
    g_ptr_array_add(command, NULL);
    plan->command = (char **)g_ptr_array_free(g_steal_pointer(&command), FALSE);
    return true;
}

void plan_clear(struct plan *plan)
{
    g_strfreev(plan->command);
    g_strfreev(plan->products);
    filter_file_destroy(plan->filter);
}
