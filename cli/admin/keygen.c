/* perfctl keygen: make the pair of keys by which a daemon is known to others. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "lib/keys/key_maker.h"

static const struct usage usage = {
    .operands = "-o FILE",
    .about =
        "Make a pair of keys for a daemon that is part of a tree. FILE has the secret key, and\n"
        "is that daemon's `key` in perfd.conf. FILE.pub has the public one: add it to its\n"
        "parent's `allowed-keys`, and give it to its children as their `parent-key`.\n\n"
        "`perfctl run` needs none of this: it makes keys for each job by itself.\n",
    .examples = "  perfctl keygen -o /etc/perfd/node.key\n"
                "  cat node*.key.pub >> /etc/perfd/allowed-keys   on the parent\n",
};

int command_keygen(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *path = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &path, "write FILE and FILE.pub", "FILE"},
        {0},
    };
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, entries, argv))
        return EXIT_USAGE;
    arguments_clear(&arguments);
    if (!path || !path[0]) {
        say("keygen needs -o FILE, since a secret key is never printed");
        return EXIT_USAGE;
    }
    struct key_pair pair;
    struct error err;
    if (!key_pair_make(&pair, &err) || !key_pair_write(path, &pair, g_get_host_name(), &err))
        return fail(&err);
    output_line(stdout, "secret key  %s", path);
    output_line(stdout, "public key  %s.pub  (%s)", path, key_text(&pair.public).text);
    return EXIT_SUCCESS;
}
