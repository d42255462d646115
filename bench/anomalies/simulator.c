/* Simulates a run, writes it as DIR/traces.otf2, and prints its labels as JSON. */
#include "simulator.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_FAULT = 7
};

static int usage(void)
{
    fputs("usage: simulator DIR RANKS SECONDS SHAPE SEED UNTIL [KIND:SLOWDOWN:SECONDS...]\n"
          "SHAPE seeds the program, and SEED this run of it. UNTIL cuts the trace short, unless\n"
          "it is 0. KIND is rank, node, link, stall, all, or rank-, link- or all-from-start.\n"
          "A fault lasts for 3 SECONDS at most.\n",
          stderr);
    return 2;
}

int main(int argc, char **argv)
{
    static struct run run;
    if (argc < FIRST_FAULT || !program_play(&run, argv + 2, argv + FIRST_FAULT))
        return usage();
    if (!archive_write(&run, argv[1], atof(argv[6]) > 0 ? atof(argv[6]) : INFINITY)) {
        fprintf(stderr, "simulator: cannot write an archive in %s\n", argv[1]);
        return 1;
    }
    faults_print(&run);
    return 0;
}
