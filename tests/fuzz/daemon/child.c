/* What a child sends to its parent. The jobs that it makes then go through the analyses. */
#include "daemon/jobs/jobs.h"
#include "tests/fuzz/aftermath.h"
#include "tests/fuzz/daemon/played.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_child(struct input input)
{
    struct daemon *daemon = played_daemon(false);
    const bool is_up = played_link(daemon, input);
    const GPtrArray *jobs = jobs_all(daemon->jobs);
    if (jobs->len) {
        const struct live_job *live = jobs->pdata[jobs->len - 1];
        aftermath(live->job, input.size);
    }
    return is_up && jobs->len;
}
