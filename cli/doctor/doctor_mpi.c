/* Checks of each MPI library, and of the one behind mpirun. */
#include <stdlib.h>

#include "cli/base/fields.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/doctor_trial.h"
#include "lib/base/text.h"

#define REMEDY_BACKEND                                                                             \
    "if this MPI runs without perfd, configure perfd with --with-mpi=ITS_MPICC and install it "    \
    "again"

static const struct family {
    const char *name;
    const char *launcher_marks[3]; /* in what `mpirun --version` prints */
    const char *libraries[3];
} families[] = {
    {"Open MPI", {"Open MPI", "OpenRTE"}, {"libmpi.so.40"}},
    {"MPICH", {"HYDRA", "Intel(R) MPI"}, {"libmpich.so.12", "libmpi.so.12"}},
};

/* Finds what the file or soname really is. NULL when it is no MPI. */
static GStrv describe(struct trial *trial, const char *library)
{
    g_autofree char *output =
        trial_run(trial, WORDS(trial_probe(trial), "describe-mpi", library), NULL);
    g_auto(GStrv) lines = g_strsplit(output ? output : "", "\n", 2);
    char real[PATH_MAX];
    if (g_strv_length(lines) < 2 || !realpath(lines[0], real))
        return NULL;
    g_autofree char *version = g_strdup(g_strdelimit(lines[1], "\t", ' '));
    return g_strdupv((char *[]){real, version, NULL});
}

/* The row of a library, which is tried only once; NULL when it is no MPI. */
static const json_t *try_library(struct doctor *doctor, const char *library)
{
    struct error err;
    g_auto(GStrv) found = describe(doctor->trial, library);
    if (!found)
        return NULL;
    const char *path = found[0], *version = found[1];
    for (size_t i = 0; i < json_array_size(doctor->findings); i++)
        if (text_is(json_array_get(doctor->findings, i), "library", path))
            return json_array_get(doctor->findings, i);

    json_auto_t *report = trial_record(
        doctor->trial, WORDS("--no-sample", trial_probe(doctor->trial), "mpi", path), &err);
    json_t *row =
        trial_expect(report, "MPI_Finalize", 1, &err)
            ? doctor_find(doctor, "MPI", VERDICT_OK, NULL, "%s is recorded (%s)", version, path)
            : doctor_find(doctor, "MPI", VERDICT_FAILED, REMEDY_BACKEND, "%s: %s", version,
                          err.message);
    json_object_set_new(row, "library", text_json(path));
    return row;
}

void check_mpi(struct doctor *doctor, const char *check)
{
    bool has_any = false;
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const char *const *library = families[i].libraries; *library; library++)
            has_any |= try_library(doctor, *library) != NULL;
    if (!has_any)
        doctor_find(doctor, check, VERDICT_ABSENT,
                    "for MPI jobs, install Open MPI or MPICH, or load its module",
                    "neither Open MPI nor MPICH is on the library path");
}

static const struct family *family_of(const char *version)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++)
        for (const char *const *mark = families[i].launcher_marks; *mark; mark++)
            if (strstr(version, *mark))
                return &families[i];
    return NULL;
}

/* The library that was installed with the launcher, or else the one that the loader finds. */
static const json_t *try_library_of(struct doctor *doctor, const char *launcher,
                                    const struct family *family)
{
    static const char *const folders[] = {"../lib", "../lib64", "../lib/release", NULL};
    char real[PATH_MAX];
    g_autofree char *bin = g_path_get_dirname(realpath(launcher, real) ? real : launcher);
    const json_t *row = NULL;
    for (size_t i = 0; !row && i < G_N_ELEMENTS(folders); i++) {
        for (const char *const *library = family->libraries; !row && *library; library++) {
            g_autofree char *path =
                folders[i] ? g_build_filename(bin, folders[i], *library, NULL) : g_strdup(*library);
            if (!folders[i] || g_file_test(path, G_FILE_TEST_EXISTS))
                row = try_library(doctor, path);
        }
    }
    return row;
}

void check_mpirun(struct doctor *doctor, const char *check)
{
    struct error err;
    g_autofree char *found = g_find_program_in_path("mpirun");
    if (!found) {
        doctor_find(doctor, check, VERDICT_ABSENT,
                    "for MPI jobs, put it on PATH or use the batch system's launcher",
                    "there is none on PATH");
        return;
    }
    g_autofree char *launcher = g_canonicalize_filename(found, NULL);
    g_autofree char *version = trial_run(doctor->trial, WORDS(launcher, "--version"), &err);
    const struct family *family = version ? family_of(version) : NULL;
    const json_t *library = family ? try_library_of(doctor, launcher, family) : NULL;
    if (!version)
        doctor_find(doctor, check, VERDICT_FAILED, "mend that MPI, or put another first on PATH",
                    "%s", err.message);
    else if (!family)
        doctor_find(doctor, check, VERDICT_FAILED, "put Open MPI or MPICH first on PATH",
                    "%s is of an MPI that perfd has no adapter for: %.*s", launcher,
                    (int)MIN(strcspn(version, "\n"), 80), version);
    else if (!library)
        doctor_find(
            doctor, check, VERDICT_FAILED, "add the folder of its library to LD_LIBRARY_PATH",
            "%s is of %s, but %s cannot be loaded", launcher, family->name, family->libraries[0]);
    else if (!text_is(library, "status", "ok"))
        doctor_find(doctor, check, VERDICT_FAILED, REMEDY_BACKEND,
                    "%s is of %s, which is not recorded", launcher, family->name);
    else
        doctor_find(doctor, check, VERDICT_OK, NULL, "%s is of %s, which is recorded", launcher,
                    family->name);
}
