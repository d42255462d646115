/* A filter in either language, and then names to match against it. */
#include "lib/filter/filter.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_filter(struct input input)
{
    struct filter_error error = {0};
    g_autoptr(GBytes) text = fuzz_next(&input);
    if (!text)
        return false;
    struct filter *filter =
        filter_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), NULL, &error);
    fuzz_require(filter || error.message[0], "explaining a refusal", NULL);
    if (!filter)
        return false;
    g_autofree char *name = fuzz_text(input);
    for (enum wire_kind kind = WIRE_REGION; kind <= WIRE_FENCE; kind++)
        filter_match(filter, &(struct filter_subject){kind, name, name, name, name});
    filter_destroy(filter);
    return true;
}
