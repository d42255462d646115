#include "daemon/config/config.h"

#include <sys/stat.h>

#include "daemon/config/config_keys.h"
#include "lib/base/text_file.h"
#include "lib/filter/words.h"

#define SECTION "[daemon]"
#define FAULTS_MAX 10

static bool is_plain(const char *path, unsigned mib_max, struct error *err)
{
    struct stat status;
    return stat(path, &status) != 0 ||
           (S_ISREG(status.st_mode) && status.st_size <= (off_t)mib_max << 20) ||
           error_set(err, ERROR_INVALID, "%s is not a plain file of at most %u MiB", path, mib_max);
}

GBytes *config_read_file(const char *path, unsigned mib_max, struct error *err)
{
    g_autoptr(GError) failure = NULL;
    char *text;
    size_t size;
    if (!is_plain(path, mib_max, err))
        return NULL;
    if (!g_file_get_contents(path, &text, &size, &failure))
        error_set(err, ERROR_INVALID, "%s", failure->message);
    else
        return g_bytes_new_take(text, size);
    return NULL;
}

/* One begins after a blank, outside quotes. */
static void cut_comment(char *value)
{
    char *closing = value[0] && strchr("\"'", value[0]) ? strchr(value + 1, value[0]) : NULL;
    char *at = closing ? closing : value;
    while (*at && !(g_ascii_isspace(at[0]) && (at[1] == '#' || at[1] == ';')))
        at++;
    *at = '\0';
}

/* Without a comment, the blanks, no-break ones too, and the quotes around it. Changes `value`. */
static const char *bare(char *value)
{
    while (g_unichar_isspace(g_utf8_get_char(value)))
        value = g_utf8_next_char(value);
    cut_comment(value);
    size_t length = strlen(g_strchomp(value));
    if (length < 2 || !strchr("\"'", value[0]) || value[length - 1] != value[0])
        return value;
    value[length - 1] = '\0';
    return value + 1;
}

static void refuse_key(const char *written, const char *name, struct error *err)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const struct config_key *key = config_keys; key->name; key++)
        g_ptr_array_add(names, (void *)key->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *all = g_strjoinv(", ", (char **)names->pdata);
    const char *nearest =
        word_nearest((struct span){name, strlen(name)}, (const char *const *)names->pdata, 2);
    if (nearest)
        error_set(err, ERROR_INVALID, "unknown key \"%s\" (did you mean %s?)", written, nearest);
    else
        error_set(err, ERROR_INVALID, "unknown key \"%.80s\"; the keys are %s", written, all);
}

static const struct config_key *find_key(const char *written, struct error *err)
{
    g_autofree char *name = g_strdelimit(g_ascii_strdown(written, -1), "_", '-');
    for (const struct config_key *key = config_keys; key->name; key++)
        if (strcmp(name, key->name) == 0)
            return key;
    refuse_key(written, name, err);
    return NULL;
}

struct reader {
    struct config *config;
    struct config *unshared; /* where the keys that are CONFIG_NOT_SHARED go */
    const char *dir;
};

static bool read_setting(const struct reader *reader, const char *name, const char *value,
                         struct error *err)
{
    const struct config_key *key = find_key(name, err);
    if (!key)
        return false;
    struct config *config = key->flags & CONFIG_NOT_SHARED ? reader->unshared : reader->config;
    return config_set(config, key, value, reader->dir) ||
           error_set(err, ERROR_INVALID, "%s must be %s%s, not \"%.200s\"", key->name,
                     key->type->rule, key->flags & CONFIG_OPTIONAL ? ", or none" : "", value);
}

static bool read_line(const struct reader *reader, char *line, struct error *err)
{
    if (!g_strstrip(line)[0] || strchr("#;", line[0]))
        return true;
    if (line[0] == '[')
        return g_ascii_strcasecmp(bare(line), SECTION) == 0 ||
               error_set(err, ERROR_INVALID, "unknown section %.80s; the only one is " SECTION,
                         line);
    char *equals = strchr(line, '=');
    if (!equals)
        return error_set(err, ERROR_INVALID, "expected KEY = VALUE, not \"%.200s\"", line);
    *equals = '\0';
    return read_setting(reader, g_strchomp(line), bare(equals + 1), err);
}

static void read_lines(const struct reader *reader, const char *path, char *text)
{
    struct error fault;
    GPtrArray *faults = reader->config->faults;
    for (unsigned number = 1; text; number++) {
        if (read_line(reader, strsep(&text, "\n"), &fault) || faults->len > FAULTS_MAX)
            continue;
        const char *cause = faults->len < FAULTS_MAX ? fault.message : "more lines are wrong";
        g_ptr_array_add(faults, g_strdup_printf("%s:%u: %s", path, number, cause));
    }
}

bool config_load(struct config *config, const char *path, bool is_borrowed, struct error *err)
{
    g_autofree char *text =
        is_plain(path, TEXT_FILE_BYTES_MAX >> 20, err) ? text_file_read(path, err) : NULL;
    if (!text)
        return false;
    struct config ignored;
    config_init(&ignored);
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *dir = g_path_get_dirname(absolute);
    read_lines(&(struct reader){config, is_borrowed ? &ignored : config, dir}, path, text);
    config_clear(&ignored);
    return true;
}
