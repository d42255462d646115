/* The cost of an enter and exit pair. Usage: regions ROUNDS PAIRS */
#include <perfd.h>
#include <stdlib.h>

#include "rounds.h"

#define SIBLINGS 1024

int main(int argc, char **argv)
{
    static char names[SIBLINGS][16];
    if (argc != 3)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), pairs = strtol(argv[2], NULL, 10);
    for (int i = 0; i < SIBLINGS; i++)
        snprintf(names[i], sizeof names[i], "sibling %d", i);

    for (long round = 0; round < rounds; round++) {
        TIME_LOOP("limit", pairs, read_clock(); read_clock());
        TIME_LOOP("literal", pairs, PERFD_BEGIN("literal"); PERFD_END("literal"));
        TIME_LOOP("nested", pairs / 4, PERFD_BEGIN("a"); PERFD_BEGIN("b"); PERFD_END("b");
                  PERFD_BEGIN("c"); PERFD_BEGIN("d"); PERFD_END("d"); PERFD_END("c");
                  PERFD_END("a"));
        TIME_LOOP("string", pairs, perfd_begin("string"); perfd_end("string"));
        TIME_LOOP("siblings", pairs, perfd_begin(names[turn % SIBLINGS]);
                  perfd_end(names[turn % SIBLINGS]));
    }
    return 0;
}
