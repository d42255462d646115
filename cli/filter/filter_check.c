#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/suggest.h"
#include "cli/base/table.h"
#include "cli/filter/filter.h"
#include "cli/filter/filter_decision.h"
#include "cli/filter/filter_warnings.h"
#include "lib/base/text.h"
#include "lib/base/units.h"

static const struct usage usage = {
    .operands = "FILE",
    .about = "Validate a filter file, and warn of likely mistakes. With --name, say whether that\n"
             "name is recorded, and which rule decides. FILE may be - for standard input.\n",
    .examples = "  perfctl filter check hot.filter\n"
                "  perfctl filter check hot.filter --name MPI_Test --type mpi\n"
                "  perfctl filter check scorep.filt --name _ZN4Atom3pbcEv --file src/atom.cpp\n",
    .min_operands = 1,
    .max_operands = 1,
    .has_formats = true,
};

struct question {
    char *name;
    char *type;
    char *file;
    char *mangled_name;
    char **tools;
};

static void question_clear(struct question *question)
{
    g_free(question->name);
    g_free(question->type);
    g_free(question->file);
    g_free(question->mangled_name);
    g_strfreev(question->tools);
}

/* WIRE_TEXT, after saying so, when there is none. */
static enum wire_kind kind_named(const char *type)
{
    const enum wire_kind named = filter_kind_named(type, strlen(type));
    if (named != WIRE_TEXT)
        return named;
    struct suggestion suggestion = {.typed = type};
    g_autoptr(GString) all = g_string_new(NULL);
    for (enum wire_kind kind = WIRE_REGION; kind < WIRE_KIND_COUNT; kind++) {
        suggestion_offer(&suggestion, filter_kind_name(kind));
        g_string_append_printf(all, "%s%s", all->len ? ", " : "", filter_kind_name(kind));
    }
    if (suggestion.best)
        say("unknown type \"%s\" (did you mean %s?)", type, suggestion.best);
    else
        say("unknown type \"%s\"; the types are %s", type, all->str);
    return WIRE_TEXT;
}

static bool read_subject(const struct question *question, struct filter_subject *subject)
{
    *subject =
        (struct filter_subject){.name = question->name ? question->name : question->mangled_name,
                                .mangled_name = question->mangled_name,
                                .file = question->file};
    if (!subject->name && (question->type || question->file)) {
        say("--type and --file describe a name; give it with --name");
        return false;
    }
    subject->kind = question->type ? kind_named(question->type) : WIRE_FUNCTION;
    return subject->kind != WIRE_TEXT;
}

static struct filter_file *open_for(const char *path, char **tool_names, struct error *err)
{
    const guint count = tool_names ? g_strv_length(tool_names) : 0;
    g_autofree struct filter_tool *tools = g_new0(struct filter_tool, count);
    for (guint i = 0; i < count; i++)
        tools[i].name = tool_names[i];
    const struct filter_options options = {
        .is_live = count > 0, .tools = tools, .tool_count = count};
    return filter_file_open(path, &options, err);
}

static json_t *describe_file(const struct filter_file *file)
{
    g_auto(GStrv) texts = filter_warnings(file);
    json_t *warnings = json_array();
    for (GStrv text = texts; *text; text++)
        json_array_append_new(warnings, text_json(*text));
    return json_pack("{so ss so}", "file", text_json(file->name), "language",
                     file->filter->is_scorep ? "scorep" : "perfd", "warnings", warnings);
}

static json_t *describe_rules(const struct filter *filter)
{
    json_t *rules = json_array();
    for (uint32_t i = 0; i < filter->rule_count; i++)
        json_array_append_new(rules, filter_rule_json(&filter->rules[i]));
    return json_pack("{so}", "rules", rules);
}

static void print_summary(const struct filter_file *file)
{
    const struct filter *filter = file->filter;
    output_line(stdout, "%s: valid, %s in %s language", file->name,
                format_plural(filter->rule_count, "rule").text,
                filter->is_scorep ? "Score-P's" : "perfd's");
    if (filter->has_selection)
        puts("Of kernels and functions, only those that a rule selects are recorded.");
    if (filter->has_start)
        puts("Nothing is recorded before global_start.");
}

static void print_decision(const json_t *result)
{
    const json_t *recorded = json_object_get(result, "recorded"), *row;
    size_t i;
    output_line(stdout, "%s (%s) is %s: %s", text_or(result, "name", ""),
                text_or(result, "type", ""),
                json_is_null(recorded)   ? "recorded at times"
                : json_is_true(recorded) ? "recorded"
                                         : "not recorded",
                text_or(result, "reason", ""));
    json_array_foreach(json_object_get(result, "fitting"), i, row)
        output_line(stdout, "  %-9s line %" JSON_INTEGER_FORMAT ": %s",
                    json_equal(row, json_object_get(result, "rule")) ? "decides" : "also fits",
                    json_integer_value(json_object_get(row, "line")), text_or(row, "text", ""));
    json_array_foreach(json_object_get(result, "notes"), i, row)
        output_line(stdout, "note: %s", json_string_value(row));
}

static void print_csv(json_t *result)
{
    const json_t *rules = json_object_get(result, "rules");
    if (rules) {
        table_print_csv(rules, (const char *const[]){"line", "action", "text", NULL});
        return;
    }
    json_t *row = json_copy(result);
    json_auto_t *rows = json_pack("[o]", row);
    json_object_update(row, json_object_get(result, "rule"));
    table_print_csv(
        rows, (const char *const[]){"name", "type", "recorded", "reason", "line", "text", NULL});
}

static void print_result(const struct filter_file *file, json_t *result, enum output_format format)
{
    const json_t *warnings = json_object_get(result, "warnings");
    for (size_t i = 0; format != OUTPUT_JSON && i < json_array_size(warnings); i++)
        say("%s", json_string_value(json_array_get(warnings, i)));
    if (format == OUTPUT_JSON)
        output_json(result);
    else if (format == OUTPUT_CSV)
        print_csv(result);
    else if (json_object_get(result, "name"))
        print_decision(result);
    else
        print_summary(file);
}

static int check(const struct arguments *arguments, const struct question *question)
{
    struct filter_subject subject;
    struct error err;
    if (!read_subject(question, &subject))
        return EXIT_USAGE;
    g_autoptr(filter_file) file = open_for(arguments->operands[0], question->tools, &err);
    if (!file)
        return fail(&err);
    json_auto_t *answer =
        subject.name ? filter_decision(file->filter, subject, &err) : describe_rules(file->filter);
    if (!answer)
        return fail(&err);
    json_auto_t *result = describe_file(file);
    json_object_update(result, answer);
    print_result(file, result, arguments->format);
    return EXIT_SUCCESS;
}

int command_filter_check(char **argv)
{
    struct question question = {0};
    const GOptionEntry entries[] = {
        {"name", 0, 0, G_OPTION_ARG_FILENAME, &question.name, "explain what happens to this name",
         "REGION"},
        {"type", 0, 0, G_OPTION_ARG_FILENAME, &question.type,
         "its type, as in a type clause (function)", "TYPE"},
        {"file", 0, 0, G_OPTION_ARG_FILENAME, &question.file,
         "its source file, for Score-P's rules", "SOURCE"},
        {"mangled", 0, 0, G_OPTION_ARG_FILENAME, &question.mangled_name,
         "its symbol, for Score-P's rules", "SYMBOL"},
        {"tool", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &question.tools,
         "check for a running job that has this tool; may be repeated", "NAME"},
        {0},
    };
    struct arguments arguments;
    const int status = arguments_parse(&arguments, &usage, entries, argv)
                           ? check(&arguments, &question)
                           : EXIT_USAGE;
    arguments_clear(&arguments);
    question_clear(&question);
    return status;
}
