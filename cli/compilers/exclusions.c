#include "cli/compilers/exclusions.h"

#include <string.h>

#define EXCLUDE_FUNCTIONS "-finstrument-functions-exclude-function-list="

/* gcc hands all of its flags on in one variable, and Linux allows that 128 KiB. */
#define FLAGS_BYTES_MAX ((size_t)100 << 10)

struct choice {
    GPtrArray *dropped;
    GString *kept; /* one a line */
};

static struct choice choice_create(void)
{
    return (struct choice){g_ptr_array_new(), g_string_new("")};
}

static void choice_note(struct choice *choice, const char *text, bool is_dropped)
{
    if (is_dropped)
        g_ptr_array_add(choice->dropped, (char *)text);
    else
        g_string_append_c(g_string_append(choice->kept, text), '\n');
}

/* Short ones first, as more of them fit; and in one order, for ccache. */
static int compare_entries(const void *first, const void *second)
{
    const char *a = *(char *const *)first, *b = *(char *const *)second;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

/* Uses up `choice`. */
static void add_list(GPtrArray *command, const char *flag, struct choice choice, size_t *room)
{
    g_autoptr(GString) list = g_string_new("");
    g_ptr_array_sort(choice.dropped, compare_entries);
    for (guint i = 0; i < choice.dropped->len; i++) {
        const char *text = choice.dropped->pdata[i];
        if (list->len + 2 * strlen(text) >= *room)
            break;
        if ((i && strcmp(text, choice.dropped->pdata[i - 1]) == 0) || strpbrk(text, "\\'") ||
            strstr(choice.kept->str, text))
            continue;
        g_string_append(list, list->len ? "," : "");
        for (; *text; text++)
            g_string_append_c(g_string_append(list, *text == ',' ? "\\" : ""), *text);
    }
    if (list->len)
        g_ptr_array_add(command, g_strconcat(flag, list->str, NULL));
    *room -= list->len;
    g_ptr_array_unref(choice.dropped);
    g_string_free(choice.kept, TRUE);
}

static struct choice choose_files(const struct survey *survey, struct filter *filter)
{
    struct choice choice = choice_create();
    GHashTableIter files;
    g_hash_table_iter_init(&files, survey->files);
    for (void *file; g_hash_table_iter_next(&files, &file, NULL);) {
        g_autofree char *path = g_canonicalize_filename(file, NULL);
        choice_note(&choice, file, verdicts_drop_file(filter, path));
    }
    return choice;
}

/* The survey does not say which file a function is defined in, so these go by name alone. */
static struct choice choose_functions(const struct survey *survey, struct filter *filter)
{
    struct choice choice = choice_create();
    verdicts_give(filter, survey->functions);
    for (guint i = 0; i < survey->functions->len; i++) {
        const struct surveyed_function *function = survey->functions->pdata[i];
        choice_note(&choice, function->name, function->candidate.is_dropped);
    }
    return choice;
}

static size_t bytes_of(const GPtrArray *words)
{
    size_t bytes = 0;
    for (guint i = 0; i < words->len; i++)
        bytes += strlen(words->pdata[i]) + strlen("'' ");
    return bytes;
}

void exclusions_add(GPtrArray *command, const struct command_line *line, struct filter *filter)
{
    struct survey *survey = survey_take(command, line);
    if (!survey)
        return;
    size_t room = FLAGS_BYTES_MAX - MIN(FLAGS_BYTES_MAX, bytes_of(line->settings));
    add_list(command, EXCLUDE_FILES, choose_files(survey, filter), &room);
    add_list(command, EXCLUDE_FUNCTIONS, choose_functions(survey, filter), &room);
    survey_destroy(survey);
}
