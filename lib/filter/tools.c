#include "lib/filter/tools.h"

#include <string.h>

#include "lib/filter/tokens.h"
#include "lib/filter/words.h"

#define OWN_NAME "perfd"
#define LOAD_FORM "write load_tool [ NAME LIBRARY ]"

static int index_of(const struct filter *filter, struct span name)
{
    for (uint32_t i = 0; i < filter->tool_count; i++)
        if (word_is(name, filter->tools[i].name))
            return (int)i;
    return -1;
}

static struct filter_tool *add_tool(struct parser *parser, struct span name, const char *where)
{
    struct filter *filter = &parser->compiled->filter;
    if (filter->tool_count == FILTER_TOOLS_MAX) {
        parser_fail(parser, where, "a job may have %d tools (load fewer)", FILTER_TOOLS_MAX);
        return NULL;
    }
    struct filter_tool *tool = &parser->tools[filter->tool_count++];
    tool->name = parser_keep(parser, name.start, name.length);
    return tool->name ? tool : NULL;
}

bool tools_inherit(struct parser *parser, const struct filter_options *options)
{
    parser->tools = parser_take(parser, FILTER_TOOLS_MAX * sizeof *parser->tools);
    parser->compiled->filter.tools = parser->tools;
    for (uint32_t i = 0; parser->tools && options && i < options->tool_count; i++) {
        const char *name = options->tools[i].name;
        if (!add_tool(parser, (struct span){name, strlen(name)}, NULL))
            return false;
    }
    return parser->tools != NULL;
}

static bool expect(struct parser *parser, char bracket)
{
    const char *next = token_next(parser->at);
    if (*next != bracket)
        return parser_fail(parser, next,
                           "%c is missing here (" LOAD_FORM ", and quote a path that "
                           "has blanks)",
                           bracket);
    parser->at = next + 1;
    return true;
}

bool tools_read_load(struct parser *parser, const char *keyword)
{
    struct span name, path;
    if (parser->is_live)
        return parser_fail(parser, keyword,
                           "load_tool would load code into a running job (put it in the filter "
                           "that the job starts with, and remove it here)");
    if (!expect(parser, '[') || !token_read_text(parser, true, &name) ||
        !token_read_text(parser, true, &path))
        return false;
    if (!path.length)
        return parser_fail(parser, parser->at, "a tool needs a name and a library (" LOAD_FORM ")");
    if (word_is(name, OWN_NAME) || index_of(&parser->compiled->filter, name) >= 0)
        return parser_fail(parser, name.start,
                           "there is a tool \"%.*s\" already (choose another name)", SHOWN(name));
    struct filter_tool *tool = add_tool(parser, name, keyword);
    return tool && (tool->path = parser_keep(parser, path.start, path.length)) &&
           expect(parser, ']');
}

static bool fail_unknown(struct parser *parser, struct span name)
{
    const struct filter *filter = &parser->compiled->filter;
    const char *known[FILTER_TOOLS_MAX + 2] = {OWN_NAME};
    for (uint32_t i = 0; i < filter->tool_count; i++)
        known[i + 1] = filter->tools[i].name;
    const char *nearest = word_nearest(name, known, 2);
    if (nearest)
        return parser_fail(parser, name.start, "unknown tool \"%.*s\" (did you mean %s?)",
                           SHOWN(name), nearest);
    return parser_fail(parser, name.start, "unknown tool \"%.*s\" (%s)", SHOWN(name),
                       parser->is_live
                           ? "a running job has only the tools that its start-up filter loaded"
                           : "load it with load_tool [ NAME LIBRARY ], or quote a pattern that "
                             "has the word tool");
}

bool tools_read_use(struct parser *parser, struct filter_rule *rule)
{
    struct span name;
    if (!token_read_text(parser, false, &name))
        return false;
    if (!name.length)
        return parser_fail(parser, parser->at, "a tool's name is missing (write tool NAME)");
    const int index = index_of(&parser->compiled->filter, name);
    if (index >= 0)
        rule->tools |= (uint32_t)1 << index;
    else if (word_is(name, OWN_NAME))
        rule->is_for_perfd = true;
    else
        return fail_unknown(parser, name);
    return true;
}
