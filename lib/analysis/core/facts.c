#include "lib/analysis/core/facts.h"

#include "lib/analysis/core/rank_list.h"
#include "lib/analysis/core/result.h"
#include "lib/base/text.h"

/* One topic. Members come in order of rank. */
struct gathering {
    const struct job *job;
    GTree *names; /* of trees, from each value to its rank set */
    int32_t rank;
};

/* False if the process does not tell. */
typedef bool gatherer(struct gathering *gathering, const struct process *process);

static int compare_texts(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

static void add(struct gathering *gathering, const char *name, const char *value)
{
    GTree *values = g_tree_lookup(gathering->names, name);
    if (!values) {
        values = g_tree_new_full(compare_texts, NULL, g_free, (GDestroyNotify)g_array_unref);
        g_tree_insert(gathering->names, g_strdup(name), values);
    }
    GArray *ranks = g_tree_lookup(values, value);
    if (!ranks) {
        ranks = rank_set_create();
        g_tree_insert(values, g_strdup(value), ranks);
    }
    rank_set_add(ranks, gathering->rank);
}

static bool add_known(struct gathering *gathering, const char *name, const char *value)
{
    if (value && *value)
        add(gathering, name, value);
    return value && *value;
}

/* Lines of NAME=VALUE; one with no name is left out, as is perfd's own library. */
static bool add_lines(struct gathering *gathering, const struct passage *passage)
{
    g_auto(GStrv) lines = passage ? g_strsplit(passage->text, "\n", -1) : NULL;
    for (char **line = lines; line && *line; line++) {
        char *sign = strchr(*line, '=');
        if (!sign || sign == *line || g_str_has_prefix(*line, "libperfd"))
            continue;
        *sign = '\0';
        add(gathering, *line, sign + 1);
    }
    return passage;
}

static bool gather_binary(struct gathering *gathering, const struct process *process)
{
    const char *text = process->modules ? process->modules->text : "";
    g_autofree char *build_id = *text == '=' ? g_strndup(text + 1, strcspn(text + 1, "\n")) : NULL;
    return add_known(gathering, "build id", build_id);
}

static bool gather_libraries(struct gathering *gathering, const struct process *process)
{
    return add_lines(gathering, process->modules);
}

static bool gather_environment(struct gathering *gathering, const struct process *process)
{
    return add_lines(gathering, process->environment);
}

static bool gather_binding(struct gathering *gathering, const struct process *process)
{
    return add_known(gathering, "CPUs", process->binding);
}

static bool gather_processor(struct gathering *gathering, const struct process *process)
{
    return add_known(gathering, "model", process->cpu);
}

static bool gather_hosts(struct gathering *gathering, const struct process *process)
{
    return add_known(gathering, "host", process->host);
}

static void add_filter(struct gathering *gathering, uint32_t index)
{
    if (index >= gathering->job->filters->len)
        return;
    GBytes *text = job_filter_at(gathering->job, index)->text;
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, text);
    if (g_bytes_get_size(text))
        add(gathering, "SHA-256", sum);
}

static bool gather_filter(struct gathering *gathering, const struct process *process)
{
    add_filter(gathering, process->first_filter);
    for (guint i = 0; i < process->filter_terms->len; i++)
        add_filter(gathering, g_array_index(process->filter_terms, struct filter_term, i).filter);
    return gathering->job->state != JOB_IMPORTED;
}

static bool gather_metadata(struct gathering *gathering, const struct process *process)
{
    for (guint i = 0; i < process->metadata->len; i++) {
        const struct metadatum *metadatum = &g_array_index(process->metadata, struct metadatum, i);
        add(gathering, metadatum->key, metadatum->value);
    }
    return true;
}

static const struct {
    const char *name;
    gatherer *gather;
} topics[] = {
    {"binary", gather_binary},           {"libraries", gather_libraries},
    {"environment", gather_environment}, {"binding", gather_binding},
    {"processor", gather_processor},     {"hosts", gather_hosts},
    {"filter", gather_filter},           {"metadata", gather_metadata},
};

static bool are_equal(const GArray *a, const GArray *b)
{
    return a->len == b->len && memcmp(a->data, b->data, a->len * sizeof(struct rank_range)) == 0;
}

static json_t *value_of(GTree *values, const GArray *all)
{
    GTreeNode *node = g_tree_node_first(values);
    if (!g_tree_node_next(node) && are_equal(g_tree_node_value(node), all))
        return text_json(g_tree_node_key(node));
    json_t *array = json_array();
    for (; node; node = g_tree_node_next(node)) {
        json_t *object = add_object(array);
        put(object, "value", text_json(g_tree_node_key(node)));
        rank_set_put(g_tree_node_value(node), object);
    }
    return array;
}

/* Unknown unless every process tells, since the silent one may be the one that differs. */
static json_t *topic_of(const struct scope *scope, gatherer *gather)
{
    g_autoptr(GTree) names =
        g_tree_new_full(compare_texts, NULL, g_free, (GDestroyNotify)g_tree_unref);
    g_autoptr(GArray) all = rank_set_create();
    struct gathering gathering = {.job = scope->job, .names = names};
    for (guint i = 0; i < scope->members->len; i++) {
        gathering.rank = scope_member(scope, i)->rank;
        rank_set_add(all, gathering.rank);
        if (!gather(&gathering, scope_member(scope, i)->process))
            return NULL;
    }
    json_t *topic = all->len ? json_object() : NULL;
    for (GTreeNode *node = g_tree_node_first(names); node; node = g_tree_node_next(node)) {
        const char *bytes = g_tree_node_key(node);
        g_autofree char *name = text_valid(bytes, strlen(bytes));
        put(topic, name, value_of(g_tree_node_value(node), all));
    }
    return topic;
}

json_t *facts_of(const struct scope *scope)
{
    json_t *facts = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++)
        put(facts, topics[i].name, topic_of(scope, topics[i].gather));
    return facts;
}
