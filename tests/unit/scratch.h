/* cmocka, and a fixture that gives each test a directory of its own as its state. */
#ifndef PERFD_TESTS_SCRATCH_H
#define PERFD_TESTS_SCRATCH_H

#include <ftw.h>
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#define scratch_test(name) cmocka_unit_test_setup_teardown(name, scratch_make, scratch_remove)

static inline int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                               int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static inline int remove_tree(const char *dir)
{
    return nftw(dir, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline int scratch_make(void **state)
{
    *state = g_dir_make_tmp("perfd-unit-XXXXXX", NULL);
    return *state ? 0 : -1;
}

static inline int scratch_remove(void **state)
{
    int result = remove_tree(*state);
    g_free(*state);
    return result;
}

static inline void assert_mentions(const char *message, const char *part)
{
    if (!strstr(message, part))
        fail_msg("\"%s\" does not mention \"%s\"", message, part);
}

#endif
