#include "cli/launchers/launcher.h"

#include <stdlib.h>

#include "cli/launchers/places.h"
#include "lib/wire/launcher.h"

const struct launcher *launcher_at(const char *path)
{
    static const struct launcher *const launchers[] = {
        [LAUNCH_BY_OPENMPI] = &launcher_openmpi,
        [LAUNCH_BY_HYDRA] = &launcher_hydra,
        [LAUNCH_BY_SRUN] = &launcher_srun,
        [LAUNCH_BY_OTHER] = NULL,
    };
    char real[PATH_MAX];
    return path && realpath(path, real) ? launchers[launch_program_at(real)] : NULL;
}

bool option_is_among(const char *option, const char *names)
{
    const char *name = option + strspn(option, "-");
    const size_t length = strcspn(name, "=");
    for (const char *at = names; *(at += strspn(at, " ")); at += strcspn(at, " "))
        if (strcspn(at, " ") == length && strncmp(at, name, length) == 0)
            return true;
    return false;
}

static bool is_colon(const char *word)
{
    return strcmp(word, ":") == 0;
}

/* Returns the index of the last word of the option at `at`. */
static guint read_option(struct launch_line *line, const struct launcher *launcher, guint at)
{
    int operands = launcher->operands(line->words[at]);
    g_array_append_val(line->options, at);
    if (operands == OPERANDS_UNKNOWN && !line->obstacle)
        line->obstacle = line->words[at];
    if (operands == OPERANDS_VARIABLE)
        operands = line->words[at + 1] && strchr(line->words[at + 1], '=') ? 1 : 2;
    for (; operands > 0 && line->words[at + 1]; operands--)
        at++;
    return at;
}

/* Returns the index of its last argument. */
static guint read_program(struct launch_line *line, guint at)
{
    g_array_append_val(line->programs, at);
    while (line->words[at + 1] && !is_colon(line->words[at + 1]))
        at++;
    return at;
}

void launch_line_read(struct launch_line *line, const struct launcher *launcher, char **words)
{
    *line = (struct launch_line){
        .words = words,
        .options = g_array_new(FALSE, FALSE, sizeof(guint)),
        .programs = g_array_new(FALSE, FALSE, sizeof(guint)),
    };
    for (guint at = 1; words[at]; at++) {
        if (strcmp(words[at], "--") == 0 && words[at + 1] && !line->obstacle)
            at = read_program(line, at + 1);
        else if (words[at][0] == '-')
            at = read_option(line, launcher, at);
        else if (!line->obstacle && !is_colon(words[at]))
            at = read_program(line, at);
    }
    if (!line->obstacle && launcher->other_obstacle)
        line->obstacle = launcher->other_obstacle(line);
}

void launch_line_clear(struct launch_line *line)
{
    g_array_unref(line->options);
    g_array_unref(line->programs);
}

const char *launch_line_operand(const struct launch_line *line, guint index, const char *names)
{
    char **option = line->words + g_array_index(line->options, guint, index);
    const char *equals = strchr(*option, '=');
    return !option_is_among(*option, names) ? NULL : equals ? equals + 1 : option[1];
}

bool launcher_is_expected_to_leave(char **command)
{
    g_autofree char *path = g_find_program_in_path(command[0]);
    const struct launcher *launcher = launcher_at(path);
    if (!launcher)
        return places_allocation_leaves();
    struct launch_line line;
    launch_line_read(&line, launcher, command);
    const bool leaves = launcher->leaves_node(&line);
    launch_line_clear(&line);
    return leaves;
}
