/* The text of the source files that debug information names. */
#ifndef PERFD_CLI_SYMBOLS_SOURCE_TEXT_H
#define PERFD_CLI_SYMBOLS_SOURCE_TEXT_H

/* The lines of the file at `path`, for g_strfreev, if it is still what `module` was built from, for
 * a job that started at `start_time`. Else NULL, and `why_not` ends the sentence "The file ...". */
char **source_text_read(const char *path, const char *module, double start_time,
                        const char **why_not);

#endif
