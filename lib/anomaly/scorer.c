#include "lib/anomaly/scorer.h"

#include <math.h>

struct finding finding_blank(void)
{
    struct finding finding = {.own.score = NAN, .waiting.score = NAN};
    for (size_t i = 0; i < CELL_PATHS; i++)
        finding.own.paths[i].path = finding.waiting.paths[i].path = NO_INDEX;
    return finding;
}

void cell_describe(struct score_cell *cell, const struct excess *excess, enum anomaly_cause cause)
{
    cell->lost_s = MAX(excess->lost_s, 0);
    cell->usual_s = excess->usual_s;
    cell->cause = cause;
    memcpy(cell->paths, excess->paths, sizeof cell->paths);
}
