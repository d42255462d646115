/* The main of a build without libFuzzer: gives the target each file, and prints its verdict. */
#include <stdio.h>

#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
    const struct fuzz_target *target = fuzz_begin();
    for (int i = 1; i < argc; i++) {
        g_autofree char *bytes = NULL;
        size_t size = 0;
        fuzz_require(g_file_get_contents(argv[i], &bytes, &size, NULL), argv[i], NULL);
        printf("%s %s\n", target->take((struct input){bytes, size}) ? "taken" : "refused", argv[i]);
    }
    return 0;
}
