/* The check of PAPI. */
#include "cli/adapters/counter_catalog.h"
#include "cli/base/fields.h"
#include "cli/counters/counters.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/doctor_trial.h"

/* It goes through PAPI, and needs no PMU. */
#define TRIED "perf::TASK-CLOCK"

static size_t count_working_presets(const json_t *counters)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(counters); i++)
        count += text_is(json_array_get(counters, i), "component", "preset") &&
                 !text_at(json_array_get(counters, i), "unavailable");
    return count;
}

void check_papi(struct doctor *doctor, const char *check)
{
    struct error err;
    json_auto_t *catalog = counter_catalog(false);
    const char *version = text_at(catalog, "papi");
    if (!version) {
        doctor_find(doctor, check, VERDICT_ABSENT, "install PAPI, and build perfd again", "%s",
                    text_at(catalog, "papi_unavailable"));
        return;
    }
    json_auto_t *report = trial_record(
        doctor->trial, WORDS("--counters", TRIED, trial_probe(doctor->trial), "costs"), &err);
    if (report && number_at(counted_named(report, TRIED), "total") > 0)
        doctor_find(doctor, check, VERDICT_OK, NULL,
                    "PAPI %s counted " TRIED " in a job; %zu presets work here", version,
                    count_working_presets(json_object_get(catalog, "counters")));
    else
        doctor_find(doctor, check, VERDICT_LIMITED, "see the row of software counters",
                    "PAPI %s: %s", version, report ? TRIED " stays at 0" : err.message);
}
