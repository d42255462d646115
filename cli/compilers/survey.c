#include "cli/compilers/survey.h"

#include <stdio.h>
#include <string.h>

#include "lib/base/folders.h"

#define HEADING ";; Function "
#define AFTER_SYMBOL ", funcdef_no="
#define ENTER_CALL " __cyg_profile_func_enter ("

struct reader {
    struct survey *survey;
    const char *unit;
    struct surveyed_function function; /* that is being read, until its hook shows */
};

/* ";; Function NAME (SYMBOL, funcdef_no=..." */
static bool read_heading(struct reader *reader, const char *text)
{
    const char *end = g_strrstr(text, AFTER_SYMBOL);
    const char *gap = end ? g_strrstr_len(text, end - text, " (") : NULL;
    if (!gap)
        return false;
    const char *symbol = gap + 2 + (gap[2] == '*'); /* which marks a name given by asm */
    GStringChunk *texts = reader->survey->texts;
    reader->function = (struct surveyed_function){
        .candidate.mangled = g_string_chunk_insert_len(texts, symbol, end - symbol),
        .candidate.unit = reader->unit,
        .name = g_string_chunk_insert_len(texts, text, gap - text),
    };
    return symbol[0] != '<';
}

static void note_file(struct survey *survey, const char *path)
{
    g_hash_table_add(survey->files, g_string_chunk_insert_const(survey->texts, path));
}

/* "  [FILE:LINE:COLUMN] statement" */
static void read_place(struct survey *survey, char *text)
{
    text += strspn(text, " ");
    for (char *colon = text; text[0] == '[' && (colon = strchr(colon + 1, ':'));) {
        const size_t digits = strspn(colon + 1, "0123456789");
        if (digits && colon[1 + digits] == ':' && g_ascii_isdigit(colon[2 + digits])) {
            *colon = '\0';
            note_file(survey, text + 1);
            return;
        }
    }
}

static bool read_line(struct reader *reader, char *text)
{
    if (g_str_has_prefix(text, HEADING))
        return read_heading(reader, text + strlen(HEADING));
    if (reader->function.name && strstr(text, ENTER_CALL)) {
        g_ptr_array_add(reader->survey->functions,
                        g_memdup2(&reader->function, sizeof reader->function));
        reader->function.name = NULL;
    }
    if (!reader->function.name)
        read_place(reader->survey, text);
    return true;
}

/* A source with no functions has no dump. */
static bool read_dump(struct survey *survey, const char *path, const char *source)
{
    g_autofree char *unit = g_path_get_basename(source), *text = NULL;
    struct reader reader = {survey, g_string_chunk_insert(survey->texts, unit), {{0}, NULL}};
    FILE *in = fopen(path, "re");
    if (!in)
        return errno == ENOENT;
    bool is_understood = true;
    for (size_t room = 0; is_understood && getline(&text, &room, in) > 0;)
        is_understood = read_line(&reader, text);
    is_understood &= !ferror(in);
    fclose(in);
    note_file(survey, source);
    return is_understood;
}

/* -flto ends the pass early, and unlike -O0 leaves the macros as they are. */
static bool run_pass(const GPtrArray *start, const struct command_line *line, guint source,
                     const char *dump)
{
    g_autofree char *dump_flag = g_strconcat("-fdump-tree-cfg-lineno=", dump, NULL);
    g_autofree char *output = g_strconcat(dump, ".s", NULL);
    const char *const last[] = {"-S",
                                "-w",
                                "-g0",
                                "-flto",
                                "-fno-fat-lto-objects",
                                dump_flag,
                                "-o",
                                output,
                                "-x",
                                line->languages->pdata[source],
                                line->sources->pdata[source],
                                NULL};
    g_autoptr(GPtrArray) command = g_ptr_array_new();
    g_ptr_array_extend(command, (GPtrArray *)start, NULL, NULL);
    g_ptr_array_extend(command, line->settings, NULL, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(last); i++)
        g_ptr_array_add(command, (char *)last[i]);
    int status;
    return g_spawn_sync(NULL, (char **)command->pdata, NULL,
                        G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL |
                            G_SPAWN_STDERR_TO_DEV_NULL,
                        NULL, NULL, NULL, NULL, &status, NULL) &&
           status == 0;
}

static bool survey_source(struct survey *survey, const GPtrArray *start,
                          const struct command_line *line, guint index)
{
    const char *source = line->sources->pdata[index];
    if (!g_file_test(source, G_FILE_TEST_IS_REGULAR) || g_str_has_prefix(source, "/dev/std"))
        return false;
    g_autofree char *folder = g_dir_make_tmp("perfd-survey-XXXXXX", NULL);
    if (!folder)
        return false;
    g_autofree char *dump = g_build_filename(folder, "functions", NULL);
    const bool is_read = run_pass(start, line, index, dump) && read_dump(survey, dump, source);
    folder_remove(folder);
    return is_read;
}

struct survey *survey_take(const GPtrArray *start, const struct command_line *line)
{
    struct survey *survey = g_new(struct survey, 1);
    *survey = (struct survey){g_ptr_array_new_with_free_func(g_free),
                              g_hash_table_new(g_str_hash, g_str_equal), g_string_chunk_new(4096)};
    for (guint i = 0; i < line->sources->len; i++) {
        if (!survey_source(survey, start, line, i)) {
            survey_destroy(survey);
            return NULL;
        }
    }
    return survey;
}

void survey_destroy(struct survey *survey)
{
    g_ptr_array_unref(survey->functions);
    g_hash_table_unref(survey->files);
    g_string_chunk_free(survey->texts);
    g_free(survey);
}
