#include "cli/doctor/doctor.h"

#include <stdlib.h>

#include "cli/base/arguments.h"
#include "cli/base/command.h"
#include "cli/base/fields.h"
#include "cli/base/table.h"
#include "cli/doctor/doctor_trial.h"
#include "lib/base/text.h"
#include "lib/base/units.h"

static const struct usage usage = {
    .operands = "",
    .about = "Try each part of perfd on this machine, and say how to mend what does not work.\n"
             "Exits with 1 if a check failed; what is merely absent is no failure.\n",
    .examples = "  perfctl doctor            after installing, or when a job shows too little\n"
                "  srun -N1 perfctl doctor   on a compute node\n",
    .has_formats = true,
};

static const struct {
    const char *name;
    doctor_check *run;
    bool needs_trial;
} checks[] = {
    {"self-test", check_self_test, false},
    {"settings", check_settings, true},
    {"daemon", check_daemon, false},
    {"runtime directory", check_runtime_dir, false},
    {"state directory", check_state_dir, false},
    {"clock", check_clock, true},
    {"sampling", check_sampling, true},
    {"hardware counters", check_hardware_counters, false},
    {"software counters", check_software_counters, false},
    {"PAPI", check_papi, true},
    {"MPI", check_mpi, true},
    {"mpirun", check_mpirun, true},
    {"OpenMP", check_openmp, true},
    {"Fortran module", check_fortran, true},
    {"perfd-cc", check_compiler_wrapper, true},
    {"perfd-c++", check_compiler_wrapper, true},
    {"perfd-fc", check_compiler_wrapper, true},
    {"shipped wrappers", check_shipped_wrappers, true},
    {"wrap create", check_new_wrappers, true},
};

static const char *const verdict_names[] = {
    [VERDICT_OK] = "ok",         [VERDICT_LIMITED] = "limited",
    [VERDICT_ABSENT] = "absent", [VERDICT_UNTESTED] = "untested",
    [VERDICT_FAILED] = "failed",
};

json_t *doctor_find(struct doctor *doctor, const char *check, enum verdict verdict,
                    const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_t *row = json_pack("{ss ss so so}", "check", check, "status", verdict_names[verdict],
                            "detail", text_json(detail), "remedy", text_json(remedy));
    json_array_append_new(doctor->findings, row);
    return row;
}

static void run_checks(struct doctor *doctor)
{
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        if (checks[i].needs_trial && !doctor->trial)
            doctor_find(doctor, checks[i].name, VERDICT_UNTESTED, NULL, "needs the self-test");
        else
            checks[i].run(doctor, checks[i].name);
    }
    json_decref(g_steal_pointer(&doctor->daemon));
    trial_destroy(g_steal_pointer(&doctor->trial));
}

static size_t count_failures(const json_t *findings)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += text_is(json_array_get(findings, i), "status", verdict_names[VERDICT_FAILED]);
    return count;
}

static void print_text(const json_t *findings)
{
    struct table *table = table_create(stdout, OUTPUT_TEXT);
    table_column(table, "CHECK", TABLE_LEFT);
    table_column(table, "STATUS", TABLE_LEFT);
    table_column(table, "DETAIL", TABLE_LEFT);
    for (size_t i = 0; i < json_array_size(findings); i++)
        table_values(table, json_array_get(findings, i), WORDS("check", "status", "detail"));
    table_finish(table);

    const char *heading = "\nTo mend:\n";
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *row = json_array_get(findings, i);
        if (!text_at(row, "remedy"))
            continue;
        fputs(heading, stdout);
        heading = "";
        output_line(stdout, "  %s: %s", text_at(row, "check"), text_at(row, "remedy"));
    }
    const size_t failures = count_failures(findings);
    printf("\n%s failed.\n", failures ? format_plural((double)failures, "check").text : "Nothing");
}

int command_doctor(int argc G_GNUC_UNUSED, char **argv)
{
    struct arguments arguments;
    if (!arguments_parse(&arguments, &usage, NULL, argv))
        return EXIT_USAGE;
    arguments_clear(&arguments);
    struct doctor doctor = {.findings = json_array()};
    run_checks(&doctor);

    const bool is_well = count_failures(doctor.findings) == 0;
    json_auto_t *result = json_pack("{sb so}", "ok", is_well, "checks", doctor.findings);
    if (arguments.format == OUTPUT_JSON)
        output_json(result);
    else if (arguments.format == OUTPUT_CSV)
        table_print_csv(doctor.findings, WORDS("check", "status", "detail", "remedy"));
    else
        print_text(doctor.findings);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
