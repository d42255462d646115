#include "cli/compilers/command_line.h"

#include <libiberty/libiberty.h>
#include <string.h>

/* gcc's own limit, which also ends a file that names itself. */
#define RESPONSE_FILES_MAX 2000

#define NO_LIBRARIES (COMMAND_OMITS_LIBC | COMMAND_OMITS_LIBCXX)

/* Here and below, a pattern may have `*`. */
static const struct {
    const char *pattern;
    unsigned traits;
} options[] = {
    {"-E", COMMAND_PROBES},
    {"-M", COMMAND_PROBES},
    {"-MM", COMMAND_PROBES},
    {"-###", COMMAND_PROBES},
    {"-fsyntax-only", COMMAND_PROBES},
    {"--version", COMMAND_PROBES},
    {"--help*", COMMAND_PROBES},
    {"--target-help", COMMAND_PROBES},
    {"-dump*version", COMMAND_PROBES},
    {"-dumpmachine", COMMAND_PROBES},
    {"-dumpspecs", COMMAND_PROBES},
    {"-print-*", COMMAND_PROBES},
    {"--print-*", COMMAND_PROBES},
    {"-show*", COMMAND_PROBES}, /* this and the next three are MPI's */
    {"--showme*", COMMAND_PROBES},
    {"-compile?info", COMMAND_PROBES},
    {"-link?info", COMMAND_PROBES},
    {"-c", COMMAND_STOPS_EARLY | COMMAND_MAKES_OBJECTS},
    {"-S", COMMAND_STOPS_EARLY | COMMAND_MAKES_ASSEMBLY},
    {"-r", COMMAND_STOPS_EARLY},
    {"-Wl,-r", COMMAND_STOPS_EARLY},
    {"-Wl,--relocatable", COMMAND_STOPS_EARLY},
    {"--precompile", COMMAND_STOPS_EARLY},
    {"--analyze", COMMAND_STOPS_EARLY},
    {"-m16", COMMAND_IS_FOREIGN},
    {"-m32", COMMAND_IS_FOREIGN},
    {"-mx32", COMMAND_IS_FOREIGN},
    {"-ffreestanding", COMMAND_IS_FOREIGN},
    {"-static", COMMAND_IS_STATIC},
    {"--static", COMMAND_IS_STATIC},
    {"-static-pie", COMMAND_IS_STATIC},
    {"-shared", COMMAND_IS_SHARED},
    {"--shared", COMMAND_IS_SHARED},
    {"-nostdlib", NO_LIBRARIES},
    {"-nodefaultlibs", NO_LIBRARIES},
    {"-nostdlib++", COMMAND_OMITS_LIBCXX},
    {"-finstrument-functions", COMMAND_CHOOSES_HOOKS},
    {"-finstrument-functions-after-inlining", COMMAND_CHOOSES_HOOKS},
    {"-fno-instrument-functions", COMMAND_CHOOSES_HOOKS},
    {"-l*", COMMAND_HAS_LINK_INPUT},
};

/* Options whose value is the next argument, which is thus neither an option nor an input. */
#define TAKING_A_VALUE                                                                             \
    "-o -x -l -e -u -z -A -B -D -F -I -J -L -T -U -MF -MJ -MQ -MT -Xassembler -Xclang -Xlinker "   \
    "-Xpreprocessor -aux-info -dumpbase -dumpbase-ext -dumpdir -idirafter -imacros -imultilib "    \
    "-include -include-pch -iprefix -iquote -isysroot -isystem -iwithprefix -iwithprefixbefore "   \
    "-fintrinsic-modules-path -mllvm -rpath -specs -target -wrapper --output --param --sysroot"

#define ABOUT_OUTPUT "-c -S -o* --output* -x* -M* -Wp,-M* -save-temps* -dump* -aux-info* -fdump-*"

#define C_SUFFIXES "c i ii C CPP c++ cc cp cpp cxx cppm m mm M"
#define HEADER_SUFFIXES "h H HPP h++ hh hp hpp hxx tcc"
#define FORTRAN_SUFFIXES "f for ftn fpp f90 f95 f03 f08 F FOR FTN FPP F90 F95 F03 F08"
#define MPI_LIBRARIES "-lmpi -lmpich libmpi.so* libmpich.so*"

static bool is_among(const char *word, const char *patterns)
{
    g_auto(GStrv) list = g_strsplit(patterns, " ", -1);
    for (char **pattern = list; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, word))
            return true;
    return false;
}

/* A pipe is not read, or the compiler would find it empty. */
static void expand(char *const *arguments, GPtrArray *words, unsigned *files_left)
{
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        g_autofree char *text = NULL;
        if (word[0] == '@' && *files_left > 0 && g_file_test(word + 1, G_FILE_TEST_IS_REGULAR) &&
            g_file_get_contents(word + 1, &text, NULL, NULL)) {
            char **inner = buildargv(text);
            --*files_left;
            expand(inner, words, files_left);
            freeargv(inner);
        } else if (word[0]) {
            g_ptr_array_add(words, g_strdup(word));
        }
    }
}

/* `language` is that of the last -x. */
static unsigned input_traits(const char *path, const char *language)
{
    const char *dot = strrchr(path, '.'), *suffix = dot ? dot + 1 : "";
    bool by_suffix = strcmp(language, "none") == 0;
    if (by_suffix ? is_among(suffix, HEADER_SUFFIXES) : is_among(language, "*-header"))
        return COMMAND_HAS_C;
    if (by_suffix ? is_among(suffix, FORTRAN_SUFFIXES) : is_among(language, "f77* f95*"))
        return COMMAND_HAS_FORTRAN | COMMAND_HAS_LINK_INPUT;
    if (by_suffix ? is_among(suffix, C_SUFFIXES) : is_among(language, "c c++* cpp-* objective-*"))
        return COMMAND_HAS_C | COMMAND_HAS_LINK_INPUT;
    return COMMAND_HAS_LINK_INPUT;
}

static void note_input(struct command_line *line, const char *path, const char *language)
{
    g_autofree char *name = g_path_get_basename(path);
    unsigned traits = input_traits(path, language);
    line->traits |= traits;
    g_ptr_array_add(line->inputs, g_strdup(path));
    if (traits & (COMMAND_HAS_C | COMMAND_HAS_FORTRAN)) {
        g_ptr_array_add(line->sources, g_strdup(path));
        g_ptr_array_add(line->languages, g_strdup(language));
    } else if (is_among(name, MPI_LIBRARIES)) {
        g_ptr_array_add(line->mpi_libraries, g_strdup(path));
    }
}

static void note_option(struct command_line *line, const char *option)
{
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (g_pattern_match_simple(options[i].pattern, option))
            line->traits |= options[i].traits;
    if (g_str_has_prefix(option, "-isystem"))
        g_ptr_array_add(line->system_dirs, g_strdup(option + strlen("-isystem")));
    else if (is_among(option, MPI_LIBRARIES))
        g_ptr_array_add(line->mpi_libraries, g_strdup(option));
}

/* `value` is the next argument, if the option takes it. */
static void note_setting(struct command_line *line, const char *word, const char *value)
{
    if (is_among(word, "-o* --output --output=*")) {
        g_free(line->output);
        line->output = g_strdup(value ? value : word + strlen(word[1] == 'o' ? "-o" : "--output="));
    }
    if (is_among(word, ABOUT_OUTPUT))
        return;
    g_ptr_array_add(line->settings, g_strdup(word));
    if (value)
        g_ptr_array_add(line->settings, g_strdup(value));
}

static void read_words(struct command_line *line, const GPtrArray *words)
{
    g_autofree char *language = g_strdup("none");
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        if (word[0] != '-' || !word[1]) {
            note_input(line, word, language);
            continue;
        }
        bool has_value = is_among(word, TAKING_A_VALUE);
        if (has_value && ++i == words->len) {
            line->traits |= COMMAND_PROBES; /* or it would take an added argument for its value */
            break;
        }
        g_autofree char *option = g_strconcat(word, has_value ? words->pdata[i] : NULL, NULL);
        if (g_str_has_prefix(option, "-x")) {
            g_free(language);
            language = g_strdup(option + 2);
        }
        note_option(line, option);
        note_setting(line, word, has_value ? words->pdata[i] : NULL);
    }
}

struct command_line *command_line_create(char *const *arguments)
{
    struct command_line *line = g_new0(struct command_line, 1);
    line->inputs = g_ptr_array_new_with_free_func(g_free);
    line->languages = g_ptr_array_new_with_free_func(g_free);
    line->settings = g_ptr_array_new_with_free_func(g_free);
    line->sources = g_ptr_array_new_with_free_func(g_free);
    line->system_dirs = g_ptr_array_new_with_free_func(g_free);
    line->mpi_libraries = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
    unsigned files_left = RESPONSE_FILES_MAX;
    expand(arguments, words, &files_left);
    read_words(line, words);
    return line;
}

void command_line_destroy(struct command_line *line)
{
    g_free(line->output);
    g_ptr_array_unref(line->inputs);
    g_ptr_array_unref(line->languages);
    g_ptr_array_unref(line->settings);
    g_ptr_array_unref(line->sources);
    g_ptr_array_unref(line->system_dirs);
    g_ptr_array_unref(line->mpi_libraries);
    g_free(line);
}

static char *object_of(const char *source)
{
    g_autofree char *name = g_path_get_basename(source);
    const char *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s.o", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

char **command_line_products(const struct command_line *line)
{
    char **products = g_new0(char *, line->sources->len + 2);
    if (line->traits & COMMAND_MAKES_ASSEMBLY || !(line->traits & COMMAND_HAS_LINK_INPUT))
        return products;
    if (line->output || !(line->traits & COMMAND_MAKES_OBJECTS))
        products[0] = g_strdup(line->output ? line->output : "a.out");
    else
        for (guint i = 0; i < line->sources->len; i++)
            products[i] = object_of(line->sources->pdata[i]);
    return products;
}
