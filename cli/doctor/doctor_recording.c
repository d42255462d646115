/* Checks that record the probe, and compare the report with what it did. */
#include "cli/adapters/libomp.h"
#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/doctor_probe.h"
#include "cli/doctor/doctor_trial.h"
#include "lib/base/units.h"

#define CLOCK_TOLERANCE 0.01

static bool is_timed_right(const json_t *report, struct error *err)
{
    const json_t *nap = trial_expect(report, "nap", 1, err);
    char *rest;
    const double inner_s = g_ascii_strtod(text_or(report, "output", ""), &rest);
    const double outer_s = g_ascii_strtod(rest, NULL), recorded_s = number_at(nap, "inclusive_s");
    if (recorded_s >= inner_s * (1 - CLOCK_TOLERANCE) &&
        recorded_s <= outer_s * (1 + CLOCK_TOLERANCE))
        return true;
    return nap && error_set(err, ERROR_LIMIT, "a region of %s was recorded as %s",
                            format_seconds(inner_s).text, format_seconds(recorded_s).text);
}

static const char *remedy_for_self_test(const struct error *err)
{
    if (err->code == ERROR_INVALID)
        return "set TMPDIR to a directory that you can write";
    if (err->code == ERROR_LIMIT)
        return "the TSC is not to be trusted here; set PERFD_CLOCK=monotonic";
    return REMEDY_REINSTALL ", unless the detail names another cause";
}

void check_self_test(struct doctor *doctor, const char *check)
{
    struct error err;
    struct trial *trial = trial_create(&err);
    json_auto_t *report =
        trial ? trial_record(trial, WORDS("--no-sample", trial_probe(trial), "regions"), &err)
              : NULL;
    if (trial_expect(report, PROBE_REGION, PROBE_CALLS, &err) && is_timed_right(report, &err)) {
        doctor->trial = trial;
        doctor_find(doctor, check, VERDICT_OK, NULL,
                    "a job was run, stored and read back with the right counts and times");
        return;
    }
    trial_destroy(trial);
    doctor_find(doctor, check, VERDICT_FAILED, remedy_for_self_test(&err), "%s", err.message);
}

/* Other checks look at the directories, which a trial must not use. */
static bool is_setting(const char *assignment)
{
    return g_str_has_prefix(assignment, "PERFD_") &&
           !g_str_has_prefix(assignment, "PERFD_RUNTIME_DIR=") &&
           !g_str_has_prefix(assignment, "PERFD_STATE_DIR=") &&
           !g_str_has_prefix(assignment, "PERFD_JOB=");
}

void check_settings(struct doctor *doctor, const char *check)
{
    struct error err;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GString) listed = g_string_new(NULL);
    g_strv_builder_add(builder, "env");
    for (char **assignment = environ; *assignment; assignment++) {
        if (is_setting(*assignment)) {
            g_strv_builder_add(builder, *assignment);
            g_string_append_printf(listed, " %.*s", (int)strcspn(*assignment, "="), *assignment);
        }
    }
    if (listed->len == 0) {
        doctor_find(doctor, check, VERDICT_OK, NULL, "the defaults");
        return;
    }
    g_strv_builder_addv(builder, (const char **)WORDS(trial_perfctl(doctor->trial), "run", "-qo",
                                                      "settings", "true"));
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *output = trial_run(doctor->trial, (const char *const *)command, &err);
    if (output)
        doctor_find(doctor, check, VERDICT_OK, NULL, "perfctl run accepts%s", listed->str);
    else
        doctor_find(doctor, check, VERDICT_FAILED, "correct or unset that variable", "%s",
                    err.message);
}

static double sampled_s(const json_t *report, const char *function)
{
    const json_t *samples = json_object_get(report, "samples");
    for (size_t i = 0; i < json_array_size(samples); i++)
        if (text_is(json_array_get(samples, i), "name", function))
            return number_at(json_array_get(samples, i), "estimated_s");
    return 0;
}

void check_sampling(struct doctor *doctor, const char *check)
{
    struct error err;
    json_auto_t *report =
        trial_record(doctor->trial, WORDS(trial_probe(doctor->trial), "spin"), &err);
    const double found_s = sampled_s(report, PROBE_SPINNER);
    if (!report)
        doctor_find(doctor, check, VERDICT_FAILED,
                    "mend what the detail names, or use perfctl run --no-sample", "%s",
                    err.message);
    else if (found_s < PROBE_SPIN_S / 2)
        doctor_find(doctor, check, VERDICT_FAILED,
                    "this kernel or sandbox delivers no CPU-time signals; use --no-sample",
                    "samples found only %s of a function that ran for %s",
                    format_seconds(found_s).text, format_seconds(PROBE_SPIN_S).text);
    else
        doctor_find(doctor, check, VERDICT_OK, NULL, "samples found and named a busy function");
}

void check_openmp(struct doctor *doctor, const char *check)
{
    struct error err;
    g_autofree char *adapter = installation_library(OPENMP_ADAPTER, NULL);
    g_autofree char *libomp = libomp_find(&err);
    if (!libomp) {
        doctor_find(doctor, check, VERDICT_ABSENT,
                    adapter ? "install libomp-dev, or name a libomp.so in PERFD_LIBOMP"
                            : "install libomp-dev, then configure and install perfd again",
                    adapter ? "no usable libomp was found" : "perfd was built without it");
        return;
    }
    json_auto_t *report =
        trial_record(doctor->trial,
                     WORDS("--no-sample", "--openmp", "env", "-u", "OMP_THREAD_LIMIT",
                           "OMP_DYNAMIC=false", trial_probe(doctor->trial), "openmp"),
                     &err);
    if (trial_expect(report, "omp parallel", PROBE_THREADS, &err))
        doctor_find(doctor, check, VERDICT_OK, NULL, "a team was recorded on %s", libomp);
    else
        doctor_find(doctor, check, VERDICT_FAILED,
                    "unset OMP_TOOL and OMP_TOOL_LIBRARIES, and use a libomp built with OMPT", "%s",
                    err.message);
}

void check_shipped_wrappers(struct doctor *doctor, const char *check)
{
    struct error err;
    json_auto_t *report = trial_record(
        doctor->trial,
        WORDS("--no-sample", "--wrap", "blas,io", trial_probe(doctor->trial), "write", "written"),
        &err);
    if (trial_expect(report, "write", 1, &err))
        doctor_find(doctor, check, VERDICT_OK, NULL, "blas loads, and io recorded a write");
    else
        doctor_find(doctor, check, VERDICT_FAILED, REMEDY_REINSTALL, "%s", err.message);
}
