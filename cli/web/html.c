/* perfctl html: the page of `perfctl web` as one file. */
#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/web/embedded.h"
#include "cli/web/page.h"
#include "lib/base/units.h"

#define DEFAULT_OUTPUT "report.html"

static const struct usage usage = {
    .operands = "[SOURCE]",
    .about =
        "Write the page of perfctl web as one file that works offline, to mail or attach to a\n"
        "ticket. A running job is shown as it is now.\n",
    .examples = "  perfctl html                           your latest job, as report.html\n"
                "  perfctl html new --against old -o ticket.html\n"
                "  perfctl export --format flamegraph     only the flame graph, as SVG\n",
    .max_operands = 1,
    .has_time_unit = true,
};

/* The file is replaced by a rename, which must not hit a device, or a job's own database. */
static bool check_output(const char *path, struct error *err)
{
    g_autofree char *lower = g_ascii_strdown(path, -1), *folder = g_path_get_dirname(path);
    if (!g_str_has_suffix(lower, ".html") && !g_str_has_suffix(lower, ".htm"))
        return error_set(err, ERROR_INVALID,
                         "-o needs a name that ends in .html, or - for standard output, not \"%s\"",
                         path);
    return g_file_test(folder, G_FILE_TEST_IS_DIR) ||
           error_set(err, ERROR_NOT_FOUND, "cannot write %s: there is no folder %s", path, folder);
}

static bool write_page(GBytes *page, const char *path, struct error *err)
{
    size_t size;
    const char *text = g_bytes_get_data(page, &size);
    g_autoptr(GError) failure = NULL;
    if (!path)
        fwrite(text, 1, size, stdout);
    else if (g_file_set_contents(path, text, (gssize)size, &failure))
        output_line(stdout, "wrote %s (%s)", path, format_bytes((double)size).text);
    return !failure || error_set(err, ERROR_FAILED, "cannot write %s: %s", path, failure->message);
}

static bool report(const struct arguments *arguments, const char *output, const char *against,
                   struct error *err)
{
    const char *path = !output ? DEFAULT_OUTPUT : g_str_equal(output, "-") ? NULL : output;
    struct web_subject subject;
    if ((path && !check_output(path, err)) ||
        !web_subject_open(&subject, arguments->operands[0], against, arguments->time_unit_s, err))
        return false;
    json_auto_t *answers = embedded_answers(&subject, err);
    web_subject_clear(&subject);
    g_autoptr(GBytes) page = answers ? page_document(answers) : NULL;
    return page && write_page(page, path, err);
}

int command_html(int argc G_GNUC_UNUSED, char **argv)
{
    g_autofree char *output = NULL, *against = NULL;
    const GOptionEntry entries[] = {
        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "the file to write (" DEFAULT_OUTPUT ")",
         "FILE"},
        {"against", 0, 0, G_OPTION_ARG_FILENAME, &against,
         "add a comparison with this run, or with previous", "A"},
        {0},
    };
    struct arguments arguments;
    struct error err;
    const int status = !arguments_parse(&arguments, &usage, entries, argv) ? EXIT_USAGE
                       : report(&arguments, output, against, &err)         ? EXIT_SUCCESS
                                                                           : fail(&err);
    arguments_clear(&arguments);
    return status;
}
