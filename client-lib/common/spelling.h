/* From a symbol to the name that the programmer wrote. Nothing here allocates. */
#ifndef PERFD_COMMON_SPELLING_H
#define PERFD_COMMON_SPELLING_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#define SPELLING_MAX 8192

enum spelling_form {
    SPELLING_SHORT,      /* ns::f<int> */
    SPELLING_PARAMETERS, /* ns::f<int>(int) const */
    SPELLING_FULL,       /* void ns::f<int>(int) const, as c++filt has it */
};

struct spelling {
    size_t length;
    bool is_cut;
    char text[SPELLING_MAX];
};

/* Returns `out->text`. A symbol that cannot be demangled stays as it is. Needs a large stack. */
const char *spell(const char *symbol, enum spelling_form form, struct spelling *out);

/* The number by which a compiler tells two local functions of one name apart; else "". */
const char *spelling_serial(const char *symbol);

/* Of two symbols at one address, the lower is the name that people know. */
int spelling_compare_aliases(const ElfW(Sym) * first, const char *first_name,
                             const ElfW(Sym) * second, const char *second_name);

#endif
