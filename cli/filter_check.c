#include <stdlib.h>

#include "cli/arguments.h"
#include "cli/command.h"
#include "cli/filter.h"
#include "cli/filter_file.h"

static const struct usage usage = {
    .operands = "FILE",
    .about = "Validate a filter file.\n",
    .examples = "  perfctl filter check hot.filter\n",
    .min_operands = 1,
    .max_operands = 1,
};

int command_filter_check(char **argv)
{
    struct arguments arguments;
    struct error err;
    if (!arguments_parse(&arguments, &usage, NULL, argv))
        return EXIT_USAGE;
    g_autoptr(filter_file) file = filter_file_open(arguments.operands[0], NULL, &err);
    arguments_clear(&arguments);
    if (!file)
        return fail(&err);
    for (uint32_t i = 0; i < file->filter->rule_count; i++)
        output_line(stdout, "%u: %s", file->filter->rules[i].line, file->filter->rules[i].text);
    return EXIT_SUCCESS;
}
