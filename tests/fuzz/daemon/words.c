/* The short values of options and variables. Each parser gets the same text. */
#include "daemon/config/config.h"
#include "lib/model/rank_set.h"
#include "lib/wire/counter_names.h"
#include "lib/wire/line_patterns.h"
#include "lib/wire/scheduler.h"
#include "lib/wire/settings.h"
#include "tests/fuzz/daemon/targets.h"

static unsigned read_as_settings(const char *text)
{
    uint64_t number;
    double share;
    struct trace_setting trace;
    enum sample_mode mode;
    return parse_size(text, &number) + parse_duration(text, &number) + setting_is_off(text) +
           setting_trace(text, &trace) + setting_sample(text, &mode) +
           setting_sample_rate(text, &number) + setting_budget(text, &share);
}

static unsigned read_as_lists(const char *text)
{
    static struct counter_list counters;
    return counter_list_read(&counters, text) + line_patterns_are_valid(text) +
           line_patterns_choose(text, "grid:Mesh.solve", false) +
           scheduler_ids_match("slurm:1234_3.0 slurm:1237.0", text) +
           scheduler_ids_match(text, "1234");
}

static bool read_as_ranks(const char *text)
{
    g_autoptr(GArray) ranks = rank_set_parse(text);
    if (!ranks)
        return false;
    g_free(rank_set_phrase(ranks));
    rank_set_has(ranks, INT32_MAX);
    return true;
}

bool fuzz_words(struct input input)
{
    uint16_t port;
    g_autofree char *text = fuzz_text(input), *host = NULL;
    return read_as_settings(text) + read_as_lists(text) + read_as_ranks(text) +
           config_split_address(text, &host, &port);
}
