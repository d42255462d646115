#include "cli/run/run_words.h"

#include "cli/base/arguments.h"
#include "cli/run/run_options.h"

static const struct usage usage = {
    .operands = "[--] COMMAND...",
    .about = "Run a command and measure it. Nothing needs rebuilding, and a daemon is started if\n"
             "there is none. The command keeps its input, output, signals and exit status.\n"
             "Each --some-option can also be given as the variable PERFD_SOME_OPTION.\n",
    .examples = "  perfctl run -- mpirun -np 4 ./app         around the launcher\n"
                "  mpirun -np 4 perfctl run -- ./app         inside it\n"
                "  perfctl run -o first-try -- ./serial-app  with a directory of your choice\n",
};

/* The option that `word` names, if that has an operand and `word` does not hold it. */
static const struct run_option *awaiting_operand(const char *word)
{
    for (size_t i = 0; i < run_option_count; i++)
        if (run_options[i].operand &&
            (word[1] == '-' ? strcmp(word + 2, run_options[i].name) == 0
                            : word[strlen(word) - 1] == run_options[i].letter))
            return &run_options[i];
    return NULL;
}

/* An operand in brackets may be left out, and is then "on". */
static bool is_optional(const struct run_option *option)
{
    return option->operand[0] == '[';
}

/* One that may be left out must not take the command for itself. */
static bool is_operand(const struct run_option *option, char **rest)
{
    if (!is_optional(option) || !rest[0])
        return rest[0];
    if (g_ascii_strncasecmp(rest[0], "last:", strlen("last:")) == 0)
        return true;
    bool is_before_more = rest[0][0] != '-' && g_strcmp0(rest[1], "--") == 0;
    g_autofree char *program = g_find_program_in_path(rest[0]);
    return !program && (is_before_more || option->is_valid(rest[0]));
}

/* The options end at "--" or at the first word that is none, so the command's own stay its own.
 * Returns them with every operand spelled out, and moves `argv` to the command. */
static char **take_own_words(char ***argv)
{
    g_autoptr(GStrvBuilder) own = g_strv_builder_new();
    char **at = *argv;
    g_strv_builder_add(own, *at++);
    while (*at && **at == '-' && strcmp(*at, "--") != 0) {
        const struct run_option *option = awaiting_operand(*at);
        g_strv_builder_add(own, *at++);
        if (option && is_operand(option, at))
            g_strv_builder_add(own, *at++);
        else if (option && is_optional(option))
            g_strv_builder_add(own, "on");
    }
    *argv = at + (g_strcmp0(*at, "--") == 0);
    return g_strv_builder_end(own);
}

/* An operand such as "NAME,..." may be given several times. */
static bool is_list(const struct run_option *option)
{
    return option->operand && g_str_has_suffix(option->operand, ",...");
}

/* Takes `given`. Of an option that is no list, the last counts. */
static char *merge(const struct run_option *option, char **given)
{
    g_auto(GStrv) all = given;
    return is_list(option) ? g_strjoinv(",", all) : g_strdup(all[g_strv_length(all) - 1]);
}

bool run_words_read(char ***argv, char **values)
{
    g_auto(GStrv) words = take_own_words(argv);
    g_autofree gboolean *switches = g_new0(gboolean, run_option_count);
    g_autofree char ***given = g_new0(char **, run_option_count);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, run_option_count + 1);
    for (size_t i = 0; i < run_option_count; i++) {
        const struct run_option *option = &run_options[i];
        entries[i] = (GOptionEntry){
            .long_name = option->name,
            .short_name = option->letter,
            .arg = option->operand ? G_OPTION_ARG_FILENAME_ARRAY : G_OPTION_ARG_NONE,
            .arg_data = option->operand ? (void *)&given[i] : &switches[i],
            .description = option->help,
            .arg_description = option->operand,
        };
    }
    struct arguments arguments;
    const bool is_parsed = arguments_parse(&arguments, &usage, entries, words);
    for (size_t i = 0; i < run_option_count; i++)
        if (given[i])
            values[i] = merge(&run_options[i], given[i]);
    if (!is_parsed)
        return false;
    arguments_clear(&arguments);
    for (size_t i = 0; i < run_option_count; i++)
        if (switches[i])
            values[i] = g_strdup("1");
    return true;
}
