#include "cli/compilers/finishing.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/compilers/product.h"
#include "client-lib/compiler/link/marker.h"

#define CALL_OPCODE '\xe8'
#define CALL_SIZED_NOP "\x0f\x1f\x44\x00\x00"

struct removal {
    GHashTable *obstinate; /* functions that reach a hook by other means than a plain call */
    bool is_trial;
    size_t count;
};

static void remove_call(struct product *product, const ElfW(Rela) * relocation, uint64_t address,
                        void *data)
{
    struct removal *removal = data;
    const char *callee = symbol_table_name(&product->symbols, ELF64_R_SYM(relocation->r_info));
    struct product_function *function = product_function_around(product, address - 1);
    if (!g_str_has_prefix(callee, HOOKS_PREFIX) || !function || !function->candidate.is_dropped)
        return;
    char *call = (char *)product->file.bytes + address - 1;
    if (ELF64_R_TYPE(relocation->r_info) != R_X86_64_PLT32 || *call != CALL_OPCODE) {
        g_hash_table_add(removal->obstinate, function);
    } else if (!removal->is_trial && !g_hash_table_contains(removal->obstinate, function)) {
        memcpy(call, CALL_SIZED_NOP, sizeof CALL_SIZED_NOP - 1);
        ((ElfW(Rela) *)relocation)->r_info = ELF64_R_INFO(0, R_X86_64_NONE);
        function->is_marked = true;
        removal->count++;
    }
}

/* The file is replaced and not changed, since it may be a hard link into a compiler's cache. */
static bool remove_hooks(struct product *product, const char *path, struct error *err)
{
    if (((const ElfW(Ehdr) *)(const void *)product->file.bytes)->e_machine != EM_X86_64)
        return true;
    g_autoptr(GHashTable) obstinate = g_hash_table_new(NULL, NULL);
    g_autoptr(GError) error = NULL;
    struct removal removal = {obstinate, true, 0};
    product_visit_relocations(product, SHF_ALLOC | SHF_EXECINSTR, remove_call, &removal);
    removal.is_trial = false;
    product_visit_relocations(product, SHF_ALLOC | SHF_EXECINSTR, remove_call, &removal);
    if (removal.count &&
        !g_file_set_contents_full(path, product->file.bytes, (gssize)product->file.size,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0666, &error))
        return error_set(err, ERROR_FAILED, "%s", error->message);
    return true;
}

/* objcopy knows a section by its name, and takes the first. */
static GHashTable *first_sections(const struct product *product)
{
    GHashTable *first = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = product->section_count; i-- > 0;)
        g_hash_table_insert(first,
                            (char *)image_section_name(&product->file, &product->sections[i]),
                            (void *)&product->sections[i]);
    return first;
}

static void warn(const char *path, const char *text)
{
    g_printerr("%s: warning: %s: %s\n", program_invocation_short_name, path, text);
}

static GString *marks_for(const struct product *product, const char *path)
{
    g_autoptr(GHashTable) first = first_sections(product);
    GString *marks = g_string_new("");
    bool is_complete = true;
    for (guint i = 0; i < product->functions->len; i++) {
        const struct product_function *function = product->functions->pdata[i];
        const char *section = image_section_name(&product->file, function->section);
        if (!function->candidate.is_dropped || function->is_marked)
            continue;
        if (g_hash_table_lookup(first, section) != function->section || strpbrk(section, ":'\\"))
            is_complete = false;
        else
            g_string_append_printf(marks,
                                   "'--add-symbol=" FILTERED_NAME "=%s:0x%" PRIx64 ",local'\n",
                                   section, function->entry->st_value - function->section->sh_addr);
    }
    if (!is_complete)
        warn(path, "some excluded functions will be recorded, unless the link has the filter too");
    return marks;
}

static void mark_imports(GString *marks, const struct product *product, struct filter *filter)
{
    verdicts_give(filter, product->imports);
    for (guint i = 0; i < product->imports->len; i++) {
        const struct candidate *import = product->imports->pdata[i];
        if (import->is_dropped && !strpbrk(import->mangled, "='\\"))
            g_string_append_printf(marks, "'--add-symbol=" FILTERED_IMPORT "%s=0,local'\n",
                                   import->mangled);
    }
}

static bool run_objcopy(const char *marks_path, const char *path, const char *copy,
                        struct error *err)
{
    g_autofree char *response = g_strconcat("@", marks_path, NULL), *complaint = NULL;
    g_autoptr(GError) error = NULL;
    const char *command[] = {"objcopy", response, path, copy, NULL};
    int status;
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL,
                      &complaint, &status, &error))
        return error_set(err, ERROR_FAILED, "%s; install binutils", error->message);
    return status == 0 || error_set(err, ERROR_FAILED, "%s", g_strchomp(complaint));
}

static bool add_marks(const GString *marks, const char *given_path, struct error *err)
{
    g_autofree char *path = g_strconcat(given_path[0] == '/' ? "" : "./", given_path, NULL);
    g_autofree char *copy = g_strdup_printf("%s.%d.tmp", path, (int)getpid());
    g_autofree char *marks_path = g_strdup_printf("%s.%d.marks", path, (int)getpid());
    g_autoptr(GError) error = NULL;
    GStatBuf status;
    if (!g_file_set_contents_full(
            marks_path, marks->str, -1,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600, &error))
        return error_set(err, ERROR_FAILED, "%s", error->message);
    bool is_done = run_objcopy(marks_path, path, copy, err);
    if (is_done && (g_stat(path, &status) || g_chmod(copy, status.st_mode) || g_rename(copy, path)))
        is_done = error_set(err, ERROR_FAILED, "%s", g_strerror(errno));
    g_unlink(marks_path);
    g_unlink(copy);
    return is_done;
}

static bool finish(const struct finishing *finishing, struct product *product, const char *path,
                   struct error *err)
{
    if (finishing->filter->needs_files && !product_find_files(product) &&
        finishing->should_have_lines && product->functions->len)
        warn(path, "file rules need line tables, so some excluded functions may be recorded; "
                   "build without -g0 and -gz");
    verdicts_give(finishing->filter, product->functions);
    if (finishing->has_own_hooks && !remove_hooks(product, path, err))
        return false;
    g_autoptr(GString) marks = marks_for(product, path);
    if (!finishing->has_own_hooks)
        mark_imports(marks, product, finishing->filter);
    return !marks->len || add_marks(marks, path, err);
}

bool finishing_apply(const struct finishing *finishing, const char *path, struct error *err)
{
    struct product *product = product_open(path);
    if (!product)
        return true;
    const bool is_done = finish(finishing, product, path, err);
    product_close(product);
    if (!is_done) {
        g_unlink(path); /* or the next make would take it for finished */
        error_set(err, err->code, "cannot apply the filter to %s: %s", path, err->message);
    }
    return is_done;
}
