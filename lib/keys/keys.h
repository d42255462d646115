/* CURVE keys, and the files that hold them: a line for each key, with "perfd-public" or
 * "perfd-secret", the key in base64 and then any remark. Lines that begin with # are comments. */
#ifndef PERFD_KEYS_KEYS_H
#define PERFD_KEYS_KEYS_H

#include <glib.h>
#include <stdint.h>

#include "lib/base/error.h"

#define KEY_BYTES 32

struct key {
    uint8_t bytes[KEY_BYTES];
};

struct key_pair {
    struct key public;
    struct key secret;
};

struct key_text {
    char text[45];
};

struct key_text key_text(const struct key *key);

/* Whether `keys`, of struct key, has this one. */
bool keys_have(const GArray *keys, const struct key *key);

/* Refuses a file that others than its owner can read. */
bool key_pair_read(const char *path, struct key_pair *pair, struct error *err);

/* Writes `path`, for its owner alone, and `path`.pub. Neither may exist. */
bool key_pair_write(const char *path, const struct key_pair *pair, const char *remark,
                    struct error *err);

/* Adds the public keys of a file to `keys`. After a wrong line it goes on, and returns false. */
bool keys_read_public(const char *path, GArray *keys, struct error *err);

/* The same for a file that must have just one. */
bool key_read_public(const char *path, struct key *key, struct error *err);

#endif
