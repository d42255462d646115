#include "client-lib/kokkos/labels.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "client-lib/common/spelling.h"
#include "client-lib/common/workroom.h"
#include "client-lib/kokkos/table.h"

/* A type is demangled as the symbol of its typeinfo name. */
#define TYPE_SYMBOL "_ZTS"
#define TYPE_SPELLING "typeinfo name for "

#define MANGLED_MAX 16384

/* Labels that look mangled, for each kind of kernel. The values are their regions. */
static struct table mangled[WIRE_PARALLEL_SCAN - WIRE_PARALLEL_FOR + 1];

struct request {
    enum wire_kind kind;
    const char *label;
    const struct perfd_name *region;
};

/* A functor is a class, so a label such as "i" or "dot" is not taken for a built-in type. */
static bool begins_as_class(const char *label)
{
    return (label[0] >= '1' && label[0] <= '9') || label[0] == 'N' || label[0] == 'Z' ||
           label[0] == '*' || (label[0] == 'S' && label[1] == 't');
}

/* Append the class that the first `length` bytes of `type` stand for, if they do. */
static bool append_class(char *text, const char *type, size_t length)
{
    char symbol[SPELLING_MAX];
    struct spelling spelling;
    const size_t used = strlen(text), mark = type[0] == '*'; /* gcc's, for a local type */
    if (!begins_as_class(type) || length >= sizeof symbol - strlen(TYPE_SYMBOL) ||
        strcspn(type, ".@") < length)
        return false;
    snprintf(symbol, sizeof symbol, TYPE_SYMBOL "%.*s", (int)(length - mark), type + mark);
    const char *name = spell(symbol, SPELLING_PARAMETERS, &spelling);
    return strncmp(name, TYPE_SPELLING, strlen(TYPE_SPELLING)) == 0 &&
           (size_t)snprintf(text + used, SPELLING_MAX - used, "%s%s", used ? "/" : "",
                            name + strlen(TYPE_SPELLING)) < SPELLING_MAX - used;
}

/* A kernel with no label has "FUNCTOR", or "FUNCTOR/TAG". */
static void demangle(void *data)
{
    struct request *request = data;
    char text[SPELLING_MAX] = "";
    const char *label = request->label, *slash = strchrnul(label, '/');
    const bool is_mangled = append_class(text, label, (size_t)(slash - label)) &&
                            (!slash[0] || append_class(text, slash + 1, strlen(slash + 1)));
    request->region = perfd_intern(request->kind, is_mangled ? text : label);
}

static void run_in_workroom(void (*work)(void *), void *data)
{
    const int saved_errno = errno;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    workroom_run(work, data);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

static __attribute__((noinline, cold)) const struct perfd_name *demangled(enum wire_kind kind,
                                                                          const char *label)
{
    struct request request = {.kind = kind, .label = label};
    run_in_workroom(demangle, &request);
    return request.region;
}

static void declare_demangled(void *data)
{
    const char *const *pair = data;
    char text[SPELLING_MAX] = "";
    perfd_metadata(pair[0], append_class(text, pair[1], strlen(pair[1])) ? text : pair[1]);
}

void label_declare_type(const char *key, const char *type)
{
    run_in_workroom(declare_demangled, (const char *[]){key, type});
}

/* Kokkos makes a new string for each launch, so only the text can be the key. */
const struct perfd_name *label_of_kernel(enum wire_kind kind, const char *label)
{
    label = label_or_default(label);
    if (!begins_as_class(label) || strchr(label, ' '))
        return perfd_intern(kind, label);
    struct entry *entry = table_get(&mangled[kind - WIRE_PARALLEL_FOR], "", label, MANGLED_MAX);
    if (!entry)
        return demangled(kind, label);
    const struct perfd_name *region = atomic_load(&entry->value);
    if (!region)
        atomic_store(&entry->value, region = demangled(kind, label));
    return region;
}

const struct perfd_name *label_of_fence(const char *label)
{
    return perfd_intern(WIRE_FENCE, label && label[0] ? label : "Kokkos::fence");
}

bool label_is_tool_fence(const char *label)
{
    return label &&
           (strstr(label, "Kokkos Profile Tool Fence") || strstr(label, "Tool Requested Fence"));
}

char *label_append_space(char *end, const struct space *space)
{
    end = mempcpy(end, space->name, strnlen(space->name, SPACE_NAME_MAX));
    *end = '\0';
    return end;
}

const struct perfd_name *label_of_copy(const struct space *from, const struct space *to)
{
    char text[sizeof "deep_copy  -> " + 2 * sizeof(struct space)];
    label_append_space(stpcpy(label_append_space(stpcpy(text, "deep_copy "), from), " -> "), to);
    return perfd_intern(WIRE_DEEP_COPY, text);
}
