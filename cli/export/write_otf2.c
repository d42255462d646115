/* write-otf2 SPOOL_DIR ANCHOR: the daemon's way to an archive, since it can neither fork without an
 * exec nor crash with libotf2. Warnings go to stdout, and the cause of a failure to stderr. */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/formats/export_spool.h"
#include "lib/trace/anchor.h"

#define EXIT_USAGE 2

static void print_line(FILE *out, const char *text)
{
    g_autofree char *printable = text_printable(text);
    fprintf(out, "%s\n", printable);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("Usage: write-otf2 SPOOL_DIR ANCHOR\n"
              "perfd runs this itself. To make an archive, use perfctl export --format otf2.\n",
              stderr);
        return EXIT_USAGE;
    }
    struct error err;
    g_auto(GStrv) warnings = NULL;
    if (!export_spool(argv[1], argv[2], NULL, &warnings, &err)) {
        print_line(stderr, err.message);
        return err.code == ERROR_NOT_FOUND ? WRITE_OTF2_NO_EVENTS : EXIT_FAILURE;
    }
    for (char **warning = warnings; *warning; warning++)
        print_line(stdout, *warning);
    return EXIT_SUCCESS;
}
