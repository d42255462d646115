#include "cli/headers/declaration.h"

#include <glib.h>

#include "lib/base/text.h"

/* The fewest argument registers of any supported machine. */
#define INTEGER_REGISTERS 6
#define VECTOR_REGISTERS 8
#define WORD_BYTES 8
#define SAVED_VECTOR_BYTES 16
#define WIDEST_VECTOR_BYTES 64
/* C++ passes most such objects by address, and to copy their size could run off the stack. */
#define OBJECT_BYTES_MAX 512
#define STACK_BYTES_MAX (1 << 20)

static const char wide_vector[] = "passes a vector or an alignment of more than 16 bytes";

/* An upper bound on the stack that arguments take, which needs no ABI's rules for aggregates. */
struct layout {
    long long integers;
    long long vectors;
    long long bytes;
    const char *obstacle;
};

char *take_string(CXString string)
{
    const char *text = clang_getCString(string);
    char *copy = g_strdup(text ? text : "");
    clang_disposeString(string);
    return copy;
}

static bool is_one_integer(CXType type)
{
    switch (type.kind) {
    case CXType_Pointer:
    case CXType_LValueReference:
    case CXType_RValueReference:
    case CXType_NullPtr:
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray:
    case CXType_FunctionProto:
    case CXType_FunctionNoProto:
        return true;
    default:
        return (type.kind == CXType_Enum ||
                (type.kind >= CXType_Bool && type.kind <= CXType_Int128)) &&
               clang_Type_getSizeOf(type) <= WORD_BYTES;
    }
}

/* It may go on the stack or use up registers, so both are allowed for. */
static void add_aggregate(struct layout *layout, CXType type)
{
    const long long size = clang_Type_getSizeOf(type), alignment = clang_Type_getAlignOf(type);
    if (alignment > SAVED_VECTOR_BYTES)
        layout->obstacle = wide_vector;
    else if (size < 0)
        layout->obstacle = "takes an incomplete type by value";
    else if (size > (clang_isPODType(type) ? STACK_BYTES_MAX : OBJECT_BYTES_MAX))
        layout->obstacle = "takes a very large object by value";
    layout->bytes += (size / WORD_BYTES + 1 + (alignment > WORD_BYTES)) * WORD_BYTES;
    layout->integers += 2;
    layout->vectors += 4;
}

static void add_argument(struct layout *layout, CXType type)
{
    if (is_one_integer(type))
        layout->bytes += ++layout->integers > INTEGER_REGISTERS ? WORD_BYTES : 0;
    else if (type.kind == CXType_Float || type.kind == CXType_Double)
        layout->bytes += ++layout->vectors > VECTOR_REGISTERS ? WORD_BYTES : 0;
    else
        add_aggregate(layout, type);
}

static bool is_constructor_or_destructor(CXCursor cursor)
{
    return cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor;
}

static struct layout layout_of(CXCursor cursor, CXType function)
{
    const CXType result = clang_getCanonicalType(clang_getResultType(function));
    /* Hidden arguments: the place of the result, `this`, and the table of virtual bases. */
    struct layout layout = {.integers = !is_one_integer(result) +
                                        (cursor.kind != CXCursor_FunctionDecl) +
                                        is_constructor_or_destructor(cursor)};
    for (int i = 0; i < clang_getNumArgTypes(function); i++)
        add_argument(&layout, clang_getCanonicalType(clang_getArgType(function, (unsigned)i)));
    if (result.kind != CXType_Void && !is_one_integer(result) &&
        clang_Type_getAlignOf(result) > SAVED_VECTOR_BYTES &&
        clang_Type_getSizeOf(result) <= WIDEST_VECTOR_BYTES)
        layout.obstacle = wide_vector;
    return layout;
}

static bool returns_twice(CXCursor cursor, const char *name)
{
    static const char *const known[] = {
        "setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "getcontext", "swapcontext", "savectx",
        "vfork",  "fork",    "_Fork",     "forkpty",     "daemon",     "clone",       NULL};
    if (g_strv_contains(known, name))
        return true;
    g_autofree char *text = take_string(clang_getCursorPrettyPrinted(cursor, NULL));
    return strstr(text, "((returns_twice))") || strstr(text, "::returns_twice]]");
}

/* They look at their caller, or the wrapper needs them to find its way. */
static bool is_foundation(const char *name)
{
    static const char *const known[] = {"dlopen",
                                        "dlmopen",
                                        "dlsym",
                                        "dlvsym",
                                        "dlclose",
                                        "malloc",
                                        "calloc",
                                        "realloc",
                                        "free",
                                        "getauxval",
                                        "longjmp",
                                        "_longjmp",
                                        "siglongjmp",
                                        "__longjmp_chk",
                                        "backtrace",
                                        "setcontext",
                                        "__tls_get_addr",
                                        "dl_iterate_phdr",
                                        "__errno_location",
                                        "gnu_get_libc_version",
                                        NULL};
    return g_strv_contains(known, name) || g_str_has_prefix(name, "_Unwind_");
}

static bool is_template(CXCursor cursor)
{
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
            cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
            return true;
    return false;
}

static const char *obstacle_of(CXCursor cursor, CXType function, const char *name)
{
    if (clang_Cursor_isFunctionInlined(cursor) ||
        !clang_Cursor_isNull(clang_getCursorDefinition(cursor)))
        return "inline";
    if (clang_getCursorLinkage(cursor) != CXLinkage_External)
        return "static";
    if (returns_twice(cursor, name))
        return "returns twice";
    if (function.kind == CXType_FunctionNoProto)
        return "declared without its parameters";
    if (clang_isFunctionTypeVariadic(function))
        return "variadic";
    if (clang_getFunctionTypeCallingConv(function) != CXCallingConv_C)
        return "has another calling convention";
    return is_foundation(name) ? "needed by the loader or by the wrapper itself" : NULL;
}

static char *qualified(CXCursor cursor, CXString (*spell)(CXCursor))
{
    g_autofree char *own = take_string(spell(cursor));
    GString *name = g_string_new(own);
    while (clang_isDeclaration((cursor = clang_getCursorSemanticParent(cursor)).kind)) {
        g_autofree char *scope = take_string(clang_getCursorDisplayName(cursor));
        if (scope[0])
            g_string_prepend(g_string_prepend(name, "::"), scope);
    }
    return g_string_free(name, FALSE);
}

static json_t *symbols_of(CXCursor cursor)
{
    json_t *symbols = json_array();
    if (!is_constructor_or_destructor(cursor)) {
        g_autofree char *symbol = take_string(clang_Cursor_getMangling(cursor));
        json_array_append_new(symbols, text_json(symbol));
        return symbols;
    }
    CXStringSet *all = clang_Cursor_getCXXManglings(cursor);
    for (unsigned i = 0; all && i < all->Count; i++) {
        const char *symbol = clang_getCString(all->Strings[i]);
        /* The deleting destructor calls the plain one, which would then count twice. */
        if (!g_str_has_suffix(symbol, "D0Ev"))
            json_array_append_new(symbols, text_json(symbol));
    }
    if (all)
        clang_disposeStringSet(all);
    return symbols;
}

json_t *declaration_describe(CXCursor cursor)
{
    g_autofree char *name = qualified(cursor, clang_getCursorSpelling);
    g_autofree char *shown = qualified(cursor, clang_getCursorDisplayName);
    g_autofree char *signature =
        g_strconcat(shown, clang_CXXMethod_isConst(cursor) ? " const" : "", NULL);
    json_t *result =
        json_pack("{soso}", "name", text_json(name), "signature", text_json(signature));
    if (is_template(cursor)) {
        json_object_set_new(result, "obstacle", json_string("template"));
        return result;
    }
    const CXType function = clang_getCanonicalType(clang_getCursorType(cursor));
    const char *obstacle = obstacle_of(cursor, function, name);
    const struct layout layout = obstacle ? (struct layout){0} : layout_of(cursor, function);
    json_object_set_new(result, "symbols", symbols_of(cursor));
    json_object_set_new(result, "stack_bytes", json_integer(layout.bytes));
    json_object_set_new(result, "obstacle", text_json(obstacle ? obstacle : layout.obstacle));
    return result;
}
