#include "lib/keys/keys.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/text_file.h"

#define PUBLIC "perfd-public"
#define SECRET "perfd-secret"
#define BASE64 G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/"
#define BASE64_DIGITS 43

struct key_text key_text(const struct key *key)
{
    struct key_text text;
    g_autofree char *encoded = g_base64_encode(key->bytes, KEY_BYTES);
    g_strlcpy(text.text, encoded, sizeof text.text);
    return text;
}

bool keys_have(const GArray *keys, const struct key *key)
{
    for (guint i = 0; i < keys->len; i++)
        if (memcmp(&g_array_index(keys, struct key, i), key, sizeof *key) == 0)
            return true;
    return false;
}

static bool decode(const char *word, GArray *keys)
{
    gsize size;
    if (strspn(word, BASE64) != BASE64_DIGITS || strcmp(word + BASE64_DIGITS, "=") != 0)
        return false;
    g_autofree void *bytes = g_base64_decode(word, &size);
    g_array_append_vals(keys, bytes, 1);
    return true;
}

/* What is wrong with the line, or NULL. It never quotes the line, which may hold a secret. */
static const char *read_line(char *line, GArray *publics, GArray *secrets)
{
    char *rest;
    const char *label = strtok_r(line, " \t", &rest);
    if (!label || label[0] == '#')
        return NULL;
    const bool is_secret = g_ascii_strcasecmp(label, SECRET) == 0;
    if (is_secret && !secrets)
        return "this is a secret key, which belongs on its own host; use the .pub file";
    if (!is_secret && g_ascii_strcasecmp(label, PUBLIC) != 0)
        return "expected \"" PUBLIC " KEY\", as `perfctl keygen` writes it";
    const char *word = strtok_r(NULL, " \t", &rest);
    return word && decode(word, is_secret ? secrets : publics)
               ? NULL
               : "the key is damaged: it must be 44 characters of base64";
}

static bool read_keys(const char *path, GArray *publics, GArray *secrets, struct error *err)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(err, ERROR_INVALID, "%s is not a plain file", path);
    g_autofree char *text = text_file_read(path, err);
    bool is_fine = text != NULL;
    unsigned number = 1;
    for (char *rest = text; rest; number++) {
        const char *fault = read_line(strsep(&rest, "\n"), publics, secrets);
        if (fault && is_fine)
            is_fine = error_set(err, ERROR_INVALID, "%s:%u: %s", path, number, fault);
    }
    return is_fine;
}

bool keys_read_public(const char *path, GArray *keys, struct error *err)
{
    return read_keys(path, keys, NULL, err);
}

bool key_read_public(const char *path, struct key *key, struct error *err)
{
    g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof *key);
    if (!keys_read_public(path, keys, err))
        return false;
    if (keys->len != 1)
        return error_set(err, ERROR_INVALID, "%s has %u keys, and must have one", path, keys->len);
    *key = g_array_index(keys, struct key, 0);
    return true;
}

bool key_pair_read(const char *path, struct key_pair *pair, struct error *err)
{
    struct stat status;
    g_autoptr(GArray) publics = g_array_new(FALSE, FALSE, sizeof(struct key));
    g_autoptr(GArray) secrets = g_array_new(FALSE, FALSE, sizeof(struct key));
    if (!read_keys(path, publics, secrets, err))
        return false;
    if (publics->len != 1 || secrets->len != 1)
        return error_set(err, ERROR_INVALID,
                         "%s is not a pair of keys; give the file of `perfctl keygen` that does "
                         "not end in .pub",
                         path);
    if (stat(path, &status) != 0 || status.st_mode & (S_IRWXG | S_IRWXO))
        return error_set(err, ERROR_INVALID,
                         "other users can get at the secret key in %s; chmod 600 it", path);
    *pair = (struct key_pair){g_array_index(publics, struct key, 0),
                              g_array_index(secrets, struct key, 0)};
    return true;
}

static bool write_new(const char *path, mode_t mode, const char *text, struct error *err)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0 && errno == EEXIST)
        return error_set(err, ERROR_INVALID, "%s exists; a key is never overwritten", path);
    if (fd < 0)
        return error_set(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
    const bool is_written = dprintf(fd, "%s", text) == (int)strlen(text) && fsync(fd) == 0;
    if (!is_written) {
        error_set(err, ERROR_FAILED, "cannot write %s: %s", path, g_strerror(errno));
        unlink(path);
    }
    close(fd);
    return is_written;
}

bool key_pair_write(const char *path, const struct key_pair *pair, const char *remark,
                    struct error *err)
{
    g_autofree char *public_path = g_strconcat(path, ".pub", NULL);
    g_autofree char *public =
        g_strdup_printf(PUBLIC " %s %s\n", key_text(&pair->public).text, remark);
    g_autofree char *both = g_strdup_printf(SECRET " %s\n%s", key_text(&pair->secret).text, public);
    if (!write_new(path, 0600, both, err))
        return false;
    if (write_new(public_path, 0644, public, err))
        return true;
    unlink(path);
    return false;
}
