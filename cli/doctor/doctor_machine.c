/* Checks of the clock and the performance counters. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/base/fields.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/doctor_trial.h"
#include "lib/base/units.h"

/* A clock that is read without a system call is well below this. */
#define SLOW_CLOCK_S 200e-9

#define PARANOID_FILE "/proc/sys/kernel/perf_event_paranoid"
#define CLOCKSOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

static char *word_in(const char *path)
{
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("unknown");
}

static json_t *ask_for_clock(struct trial *trial, const json_t *report, struct error *err)
{
    return trial_json(trial,
                      WORDS(trial_perfctl(trial), "sql", "--json", text_at(report, "directory"),
                            "SELECT clock FROM process WHERE clock <> '' LIMIT 1"),
                      err);
}

void check_clock(struct doctor *doctor, const char *check)
{
    struct error err;
    json_auto_t *report = trial_record(
        doctor->trial, WORDS("--no-sample", trial_probe(doctor->trial), "costs"), &err);
    json_auto_t *answer = report ? ask_for_clock(doctor->trial, report, &err) : NULL;
    if (!answer) {
        doctor_find(doctor, check, VERDICT_FAILED, REMEDY_REINSTALL, "%s", err.message);
        return;
    }
    const char *name = text_or(json_array_get(json_object_get(answer, "rows"), 0), "clock", "-");
    g_autofree char *source = word_in(CLOCKSOURCE_FILE);
    char *rest;
    const double read_s = g_ascii_strtod(text_at(report, "output"), &rest);
    const double region_s = g_ascii_strtod(rest, NULL);
    const bool is_slow = read_s > SLOW_CLOCK_S;
    json_t *row = doctor_find(
        doctor, check, is_slow ? VERDICT_LIMITED : VERDICT_OK,
        is_slow ? "mark only coarse regions, or have root choose tsc in " CLOCKSOURCE_FILE : NULL,
        "%s: %s a reading, %s a region (the kernel uses %s)", name, format_seconds(read_s).text,
        format_seconds(region_s).text, source);
    json_object_set_new(row, "clock", json_string(name));
    json_object_set_new(row, "read_s", json_real(read_s));
    json_object_set_new(row, "region_s", json_real(region_s));
}

/* Counts a short loop in user mode, which is all that an ordinary user may. Returns an errno. */
static int try_counter(uint32_t type, uint64_t config)
{
    struct perf_event_attr event = {
        .size = sizeof event, .type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
    const int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    for (volatile int i = 0; i < 100000; i++)
        continue;
    uint64_t count = 0;
    const bool has_counted = read(fd, &count, sizeof count) == sizeof count && count > 0;
    close(fd);
    return has_counted ? 0 : ENODATA;
}

static const char *remedy_for_counter(int error, const char *paranoid)
{
    if (error == ENOSYS)
        return "use a kernel with CONFIG_PERF_EVENTS, and a sandbox that allows perf_event_open";
    if (error != EACCES && error != EPERM)
        return "in a virtual machine, have the host pass its PMU through; times need no counters";
    if (g_ascii_strtoll(paranoid, NULL, 10) > 2)
        return "as root, run: sysctl kernel.perf_event_paranoid=2";
    return "allow perf_event_open in the container's seccomp profile, or grant CAP_PERFMON";
}

static void check_counter(struct doctor *doctor, const char *check, const char *event, int error)
{
    g_autofree char *paranoid = word_in(PARANOID_FILE);
    const char *cause = error == ENOENT || error == ENODEV || error == EOPNOTSUPP
                            ? "the kernel has no PMU for it"
                        : error == ENODATA ? "it stays at 0"
                                           : g_strerror(error);
    if (error)
        doctor_find(doctor, check, VERDICT_ABSENT, remedy_for_counter(error, paranoid),
                    "cannot count %s: %s (perf_event_paranoid is %s)", event, cause, paranoid);
    else
        doctor_find(doctor, check, VERDICT_OK, NULL, "counted %s (perf_event_paranoid is %s)",
                    event, paranoid);
}

void check_hardware_counters(struct doctor *doctor, const char *check)
{
    check_counter(doctor, check, "instructions",
                  try_counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS));
}

void check_software_counters(struct doctor *doctor, const char *check)
{
    check_counter(doctor, check, "task-clock",
                  try_counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK));
}
