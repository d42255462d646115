/* The page of web/, as one document. */
#ifndef PERFD_CLI_WEB_PAGE_H
#define PERFD_CLI_WEB_PAGE_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* Its content security policy: its own script and style, by their hashes, and nothing else. Free it
 * with g_free. */
char *page_policy(bool is_served);

/* With `answers` NULL, the page asks the server that it came from. */
GBytes *page_document(const json_t *answers);

/* Compact, and with no "<", so that it can stand inside a script element. */
GString *page_json(const json_t *value);

#endif
