/* Reading a request's options. Each leaves its result alone when the key is absent or null, and
 * fails when the value has the wrong type. `options` may be NULL. */
#ifndef PERFD_ANALYSIS_CORE_OPTIONS_H
#define PERFD_ANALYSIS_CORE_OPTIONS_H

#include <jansson.h>
#include <stdint.h>

#include "lib/base/error.h"

bool option_flag(const json_t *options, const char *key, bool *flag, struct error *err);
bool option_text(const json_t *options, const char *key, const char **text, struct error *err);

/* A positive number of seconds. */
bool option_duration(const json_t *options, const char *key, int64_t *ns, struct error *err);

/* The most of something to show; 0 in the request is NO_LIMIT. */
#define NO_LIMIT UINT32_MAX
bool option_limit(const json_t *options, const char *key, uint32_t *limit, struct error *err);

/* A string, or an integer as its digits. Free it with g_free. */
bool option_word(const json_t *options, const char *key, char **word, struct error *err);

#endif
