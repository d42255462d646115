/* Small files that users type. */
#ifndef PERFD_BASE_TEXT_FILE_H
#define PERFD_BASE_TEXT_FILE_H

#include "lib/base/error.h"

#define TEXT_FILE_BYTES_MAX (1 << 20)

/* The text as UTF-8 with no byte order mark, "\n" between lines and plain spaces. Free it with
 * g_free. NULL when the file cannot be read, is too large or is no text. */
char *text_file_read(const char *path, struct error *err);

/* Any text with no byte order mark, and "\n" for each CRLF or lone CR. Free it with g_free. */
char *text_plain_lines(const char *text);

#endif
