/* Users' text, made safe to keep and to show. Free each result with g_free. */
#ifndef PERFD_BASE_TEXT_H
#define PERFD_BASE_TEXT_H

#include <jansson.h>
#include <stddef.h>

/* Valid UTF-8 with no NUL. Other bytes become \xNN, so that different names stay different. */
char *text_valid(const char *bytes, size_t length);

/* The same for a terminal or a log: control characters and direction overrides are escaped too. */
char *text_printable(const char *text);

/* A JSON string of any bytes, or JSON null for NULL. */
json_t *text_json(const char *text);

#endif
