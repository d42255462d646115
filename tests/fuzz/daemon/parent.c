/* What a parent sends to its child, between reports that give the child a job. */
#include "tests/fuzz/daemon/played.h"
#include "tests/fuzz/daemon/targets.h"

bool fuzz_parent(struct input input)
{
    return played_link(played_daemon(true), input);
}
