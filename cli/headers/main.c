/* read-headers HEADER... -- COMPILER-OPTION...
 *
 * For `perfctl wrap create`. Prints {"functions": [...]}, each as in declaration.h and with
 * "is_included" if it comes from none of the named headers; or {"error", "error_count"}. */
#include <glib.h>
#include <stdlib.h>

#include "cli/headers/declaration.h"
#include "lib/base/text.h"

#define SOURCE_NAME "perfd-wrap-headers"

struct survey {
    GPtrArray *named; /* CXFile */
    json_t *functions;
};

static bool is_in_named_header(CXCursor cursor, const struct survey *survey)
{
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    for (guint i = 0; i < survey->named->len; i++)
        if (clang_File_isEqual(file, survey->named->pdata[i]))
            return true;
    return false;
}

/* Nobody can call a deleted function, and a pure virtual one has no code. */
static bool has_no_code(CXCursor cursor)
{
    return clang_getCursorAvailability(cursor) == CXAvailability_NotAvailable ||
           clang_CXXMethod_isPureVirtual(cursor);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct survey *survey = data;
    (void)parent;
    switch (cursor.kind) {
    case CXCursor_FunctionDecl:
    case CXCursor_FunctionTemplate:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_Destructor:
    case CXCursor_ConversionFunction:
        if (!has_no_code(cursor)) {
            json_t *function = declaration_describe(cursor);
            json_object_set_new(function, "is_included",
                                json_boolean(!is_in_named_header(cursor, survey)));
            json_array_append_new(survey->functions, function);
        }
        return CXChildVisit_Continue;
    default:
        return clang_isDeclaration(cursor.kind) ? CXChildVisit_Recurse : CXChildVisit_Continue;
    }
}

static enum CXChildVisitResult note_named(CXCursor cursor, CXCursor parent, CXClientData named)
{
    (void)parent;
    if (cursor.kind == CXCursor_InclusionDirective &&
        clang_Location_isFromMainFile(clang_getCursorLocation(cursor)))
        g_ptr_array_add(named, clang_getIncludedFile(cursor));
    return CXChildVisit_Continue;
}

/* Line N of the source includes header N. */
static char *explain(CXDiagnostic diagnostic, char **headers)
{
    CXFile file;
    unsigned line;
    const CXSourceLocation place = clang_getDiagnosticLocation(diagnostic);
    clang_getExpansionLocation(place, &file, &line, NULL, NULL);
    g_autofree char *path = take_string(clang_getFileName(file));
    g_autofree char *message = take_string(clang_getDiagnosticSpelling(diagnostic));
    if (strcmp(path, SOURCE_NAME) != 0)
        return take_string(clang_formatDiagnostic(diagnostic, CXDiagnostic_DisplaySourceLocation |
                                                                  CXDiagnostic_DisplayColumn));
    return g_strdup_printf("%s: %s", headers[CLAMP(line, 1, g_strv_length(headers)) - 1], message);
}

/* NULL when there is no error. */
static json_t *first_error(CXTranslationUnit unit, char **headers)
{
    g_autofree char *first = NULL;
    int count = 0;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error && count++ == 0)
            first = explain(diagnostic, headers);
        clang_disposeDiagnostic(diagnostic);
    }
    return count ? json_pack("{sosi}", "error", text_json(first), "error_count", count) : NULL;
}

static json_t *list_functions(CXTranslationUnit unit)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    struct survey survey = {named, json_array()};
    clang_visitChildren(clang_getTranslationUnitCursor(unit), note_named, named);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, &survey);
    return json_pack("{so}", "functions", survey.functions);
}

static json_t *read_headers(CXIndex index, char **headers, char **options)
{
    g_autoptr(GString) source = g_string_new(NULL);
    for (char **header = headers; *header; header++)
        g_string_append_printf(source, "#include \"%s\"\n", *header);
    struct CXUnsavedFile file = {SOURCE_NAME, source->str, source->len};
    CXTranslationUnit unit = clang_parseTranslationUnit(
        index, SOURCE_NAME, (const char *const *)options, (int)g_strv_length(options), &file, 1,
        CXTranslationUnit_DetailedPreprocessingRecord);
    if (!unit)
        return json_pack("{sssi}", "error", "libclang refused the compiler options", "error_count",
                         G_MAXINT);
    json_t *result = first_error(unit, headers);
    if (!result)
        result = list_functions(unit);
    clang_disposeTranslationUnit(unit);
    return result;
}

int main(int argc, char **argv)
{
    int end = 1;
    while (end < argc && strcmp(argv[end], "--") != 0)
        end++;
    if (end == 1 || end >= argc) {
        fputs("usage: read-headers HEADER... -- COMPILER-OPTION...\n", stderr);
        return EXIT_FAILURE;
    }
    argv[end] = NULL;
    CXIndex index = clang_createIndex(0, 0);
    json_auto_t *result = read_headers(index, argv + 1, argv + end + 1);
    clang_disposeIndex(index);
    return json_dumpf(result, stdout, JSON_COMPACT) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
