/* A failure, told so that a user can act on it. */
#ifndef PERFD_BASE_ERROR_H
#define PERFD_BASE_ERROR_H

#include <stdbool.h>

enum error_code {
    ERROR_FAILED,
    ERROR_INVALID,   /* the request or input is wrong */
    ERROR_NOT_FOUND, /* also for what belongs to another user */
    ERROR_LIMIT,
};

struct error {
    enum error_code code;
    char message[1024];
};

/* Returns false, for `return error_set(...)`. `err` may be NULL, and its message an argument. */
bool error_set(struct error *err, enum error_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The code's name in the control protocol, and back; an unknown name is ERROR_FAILED. */
const char *error_code_name(enum error_code code);
enum error_code error_code_named(const char *name);

#endif
