#include "client-lib/common/spelling.h"

#include <libiberty/demangle.h>
#include <string.h>

#define FORTRAN_MARK "_MOD_"
#define ABI_TAG "[abi:"

static void append(const char *text, size_t length, void *data)
{
    struct spelling *out = data;
    if (length >= SPELLING_MAX - out->length) {
        length = SPELLING_MAX - 1 - out->length;
        out->is_cut = true;
    }
    memcpy(out->text + out->length, text, length);
    out->length += length;
    out->text[out->length] = '\0';
}

static void restart(struct spelling *out)
{
    out->length = 0;
    out->is_cut = false;
    out->text[0] = '\0';
}

/* gfortran has "__module_MOD_procedure", with "module.submodule" for a submodule. */
static const char *fortran_mark(const char *symbol)
{
    return strncmp(symbol, "__", 2) == 0 ? strstr(symbol + 2, FORTRAN_MARK) : NULL;
}

/* What compilers and linkers append: ".constprop.0", ".3", "@VERSION". */
static const char *suffix_of(const char *symbol)
{
    const char *mark = fortran_mark(symbol), *start = mark ? mark : symbol + (symbol[0] != '\0');
    return symbol[0] == '.' ? symbol + strlen(symbol) : start + strcspn(start, ".@");
}

const char *spelling_serial(const char *symbol)
{
    const char *suffix = suffix_of(symbol);
    if (strncmp(suffix, ".lto_priv.", strlen(".lto_priv.")) == 0)
        suffix += strlen(".lto_priv");
    return suffix[0] == '.' && suffix[1] >= '0' && suffix[1] <= '9' ? suffix : "";
}

static void drop_abi_tags(struct spelling *out)
{
    for (char *tag, *end; (tag = strstr(out->text, ABI_TAG)) && (end = strchr(tag, ']'));)
        memmove(tag, end + 1, strlen(end + 1) + 1);
    out->length = strlen(out->text);
}

static bool demangle(const char *symbol, size_t length, enum spelling_form form,
                     struct spelling *out)
{
    static const int options[] = {
        [SPELLING_SHORT] = DMGL_ANSI,
        [SPELLING_PARAMETERS] = DMGL_ANSI | DMGL_PARAMS | DMGL_RET_DROP,
        [SPELLING_FULL] = DMGL_ANSI | DMGL_PARAMS,
    };
    char mangled[SPELLING_MAX];
    if (strncmp(symbol, "_Z", 2) != 0 || length >= sizeof mangled)
        return false;
    memcpy(mangled, symbol, length);
    mangled[length] = '\0';
    if (!cplus_demangle_v3_callback(mangled, options[form], append, out) || out->is_cut)
        return false;
    if (form == SPELLING_FULL)
        return true;
    drop_abi_tags(out);
    /* It calls the plain destructor, which under one name would seem to run twice. */
    if (length > 4 && strcmp(mangled + length - 4, "D0Ev") == 0 &&
        is_gnu_v3_mangled_dtor(mangled) == gnu_v3_deleting_dtor)
        append(" [deleting]", strlen(" [deleting]"), out);
    return true;
}

const char *spell(const char *symbol, enum spelling_form form, struct spelling *out)
{
    const char *end = suffix_of(symbol), *mark = fortran_mark(symbol);
    restart(out);
    if (demangle(symbol, (size_t)(end - symbol), form, out))
        return out->text;
    restart(out);
    if (mark) {
        append(symbol + 2, (size_t)(mark - symbol - 2), out);
        append("::", 2, out);
        symbol = mark + strlen(FORTRAN_MARK);
    }
    append(symbol, (size_t)(end - symbol), out);
    return out->text;
}

static int obscurity(const ElfW(Sym) * entry, const char *name)
{
    return (ELF64_ST_BIND(entry->st_info) == STB_LOCAL ? SPELLING_MAX : 0) + (int)strspn(name, "_");
}

/* Score-P's filters have a constructor or destructor by its base variant, C2 or D2, not by C1. */
int spelling_compare_aliases(const ElfW(Sym) * first, const char *first_name,
                             const ElfW(Sym) * second, const char *second_name)
{
    const int order = obscurity(first, first_name) - obscurity(second, second_name);
    const bool are_mangled =
        strncmp(first_name, "_Z", 2) == 0 && strncmp(second_name, "_Z", 2) == 0;
    return order || !are_mangled ? order : strcmp(second_name, first_name);
}
