#include "cli/filter/filter_decision.h"

#include <glib.h>
#include <libiberty/demangle.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/model/job_filters.h"

struct decision {
    const struct filter *filter;
    const struct filter_subject *subject;
    const struct filter_match *match;
    const struct filter_rule *rule; /* that decides, or NULL */
};

json_t *filter_rule_json(const struct filter_rule *rule)
{
    return json_pack("{sI ss so}", "line", (json_int_t)rule->line, "action",
                     filter_action_text(rule->action), "text", text_json(rule->text));
}

bool filter_has_switches(const struct filter *filter)
{
    for (uint32_t i = 0; i < filter->rule_count; i++)
        if (filter->rules[i].action == FILTER_START || filter->rules[i].action == FILTER_STOP)
            return true;
    return false;
}

static const char *reason_without_rule(const struct decision *decision)
{
    const enum wire_kind kind = decision->subject->kind;
    if (decision->match->verdict == FILTER_DROPPED)
        return "no rule selects it, and other rules select";
    if (decision->filter->is_scorep)
        return kind == WIRE_MPI || kind == WIRE_OPENMP
                   ? "Score-P's rules never apply to MPI or OpenMP"
                   : "no rule fits it";
    return filter_selects_kind(kind)
               ? "no rule excludes it, and with no rule that selects, all is recorded"
               : "no rule excludes it, and this type needs no rule that selects";
}

static const char *reason_of(const struct decision *decision)
{
    const struct filter_rule *rule = decision->rule;
    if (!rule)
        return reason_without_rule(decision);
    if (rule->field == FILTER_FILE)
        return rule->action == FILTER_EXCLUDE
                   ? "its source file is excluded"
                   : "its source file is included, and no rule fits its name";
    if (decision->filter->is_scorep)
        return rule->action == FILTER_EXCLUDE ? "the last rule that fits excludes it"
                                              : "the last rule that fits includes it";
    if (rule->action == FILTER_EXCLUDE)
        return filter_rule_is_plain(rule)
                   ? "a rule excludes it"
                   : "a rule excludes the calls that meet its count and clauses";
    if (!rule->is_for_perfd)
        return "it is selected only for other tools";
    return filter_rule_is_plain(rule)
               ? "a rule selects it"
               : "only the calls that meet a rule's count and clauses are selected";
}

static bool has_field(const struct filter *filter, enum filter_field field)
{
    for (uint32_t i = 0; i < filter->rule_count; i++)
        if (filter->rules[i].field == field)
            return true;
    return false;
}

static void note_if(json_t *notes, bool applies, const char *note)
{
    if (applies)
        json_array_append_new(notes, json_string(note));
}

/* What may make a job decide otherwise. */
static json_t *notes_of(const struct decision *decision)
{
    const struct filter *filter = decision->filter;
    const struct filter_subject *subject = decision->subject;
    const bool is_function = subject->kind == WIRE_FUNCTION;
    const bool lacks_symbol = filter->is_scorep && is_function && !subject->mangled_name;
    const bool has_parameters = strchr(subject->name, '(');
    const bool is_scoped = strstr(subject->name, "::");
    json_t *notes = json_array();
    note_if(notes, is_function && g_str_has_prefix(subject->name, "MPI_"),
            "this is about a function of that name; for the MPI call add --type mpi");
    note_if(notes, is_function && filter->needs_files && !subject->file,
            "its source file may exclude it too; give that with --file");
    note_if(notes, lacks_symbol && is_scoped && !has_parameters,
            "Score-P's patterns meet C++ names with their parameters; give those, or --mangled");
    note_if(notes, lacks_symbol && has_parameters && has_field(filter, FILTER_MANGLED_NAME),
            "MANGLED patterns meet its symbol; give that with --mangled");
    if (decision->match->abandoned != FILTER_NO_RULE)
        json_array_append_new(
            notes, json_sprintf("a pattern on line %u takes too long, and counts as not fitting",
                                filter->rules[decision->match->abandoned].line));
    return notes;
}

static json_t *describe(const struct decision *decision)
{
    const struct filter_match *match = decision->match;
    const bool is_switched =
        match->verdict == FILTER_RECORDED && filter_has_switches(decision->filter);
    g_autofree char *reason = g_strconcat(
        reason_of(decision), is_switched ? "; global_start and global_stop decide when" : "", NULL);
    json_t *recorded = match->verdict == FILTER_DEPENDS || is_switched
                           ? json_null()
                           : json_boolean(match->verdict == FILTER_RECORDED);
    json_t *fitting = json_array();
    for (uint32_t i = 0; i < match->rule_count; i++)
        json_array_append_new(fitting, filter_rule_json(&decision->filter->rules[match->rules[i]]));
    return json_pack("{so ss so ss so so so}", "name", text_json(decision->subject->name), "type",
                     filter_kind_name(decision->subject->kind), "recorded", recorded, "reason",
                     reason, "rule",
                     decision->rule ? filter_rule_json(decision->rule) : json_null(), "fitting",
                     fitting, "notes", notes_of(decision));
}

static char *demangled(const char *symbol, int flags)
{
    char *name = symbol ? cplus_demangle_v3(symbol, DMGL_ANSI | flags) : NULL;
    char *copy = g_strdup(name);
    free(name);
    return copy;
}

/* As reports show a symbol; NULL unless it is mangled. */
static char *shown_name(const char *symbol)
{
    g_autofree char *name = demangled(symbol, 0);
    g_autoptr(GRegex) tags = g_regex_new("\\[abi:\\w+\\]", G_REGEX_RAW, 0, NULL);
    return name ? g_regex_replace_literal(tags, name, -1, 0, "", 0, NULL) : NULL;
}

json_t *filter_decision(struct filter *filter, struct filter_subject subject, struct error *err)
{
    g_autofree char *shown = subject.kind == WIRE_FUNCTION ? shown_name(subject.name) : NULL;
    if (shown) {
        subject.mangled_name = subject.name;
        subject.name = shown;
    }
    g_autofree char *full_name = demangled(subject.mangled_name, DMGL_PARAMS);
    subject.full_name = full_name;
    const struct filter_match *match = filter_match(filter, &subject);
    if (!match) {
        error_set(err, ERROR_LIMIT, "there is no memory to match the name");
        return NULL;
    }
    const struct filter_rule *rule =
        match->decider == FILTER_NO_RULE ? NULL : &filter->rules[match->decider];
    return describe(&(struct decision){filter, &subject, match, rule});
}
