/* Checks that build a small program as a user would, and record it. */
#include "cli/base/fields.h"
#include "cli/base/installation.h"
#include "cli/doctor/doctor.h"
#include "cli/doctor/doctor_trial.h"

#define REMEDY_BUILD                                                                               \
    "see that the compiler works by itself and that TMPDIR allows programs to run; "               \
    "else " REMEDY_REINSTALL

/* Each calls `step` three times. */
static const char c_source[] = "static volatile int steps;\n"
                               "static void step(void) { steps = steps + 1; }\n"
                               "int main(void) { step(); step(); step(); return 0; }\n";
static const char fortran_source[] = "subroutine step() bind(c)\nend\n"
                                     "interface\nsubroutine step() bind(c)\nend\nend interface\n"
                                     "call step()\ncall step()\ncall step()\nend\n";
static const char module_source[] = "use perfd\ndo i = 1, 3\ncall perfd_begin('step')\n"
                                    "call perfd_end('step')\nend do\nend\n";
static const char library_source[] = "int step(int x) { return x + 1; }\n";
static const char library_header[] = "int step(int x);\n";
static const char library_user[] = "int step(int x);\n"
                                   "int main(void) { return step(step(step(-3))); }\n";

static const struct language {
    const char *wrapper;
    const char *variable; /* that names its compiler */
    const char *compiler;
    const char *file;
    const char *source;
} languages[] = {
    {"perfd-cc", "PERFD_CC", "gcc", "steps.c", c_source},
    {"perfd-c++", "PERFD_CXX", "g++", "steps.cpp", c_source},
    {"perfd-fc", "PERFD_FC", "gfortran", "steps.f90", fortran_source},
};

static const char *compiler_of(const char *variable, const char *usual)
{
    const char *named = g_getenv(variable);
    return named && named[0] ? named : usual;
}

/* Says so if the command's program is missing. */
static bool lacks(struct doctor *doctor, const char *check, const char *command)
{
    g_auto(GStrv) words = NULL;
    const char *program = g_shell_parse_argv(command, NULL, &words, NULL) ? words[0] : command;
    g_autofree char *path = g_find_program_in_path(program);
    g_autofree char *remedy = g_strdup_printf("install %s, or load its module", program);
    if (!path)
        doctor_find(doctor, check, VERDICT_ABSENT, remedy, "there is no %s on PATH", program);
    return !path;
}

static bool succeeds(struct trial *trial, const char *const *command, struct error *err)
{
    g_autofree char *output = trial_run(trial, command, err);
    return output != NULL;
}

static bool records_steps(struct trial *trial, const char *const *words, struct error *err)
{
    json_auto_t *report = trial_record(trial, words, err);
    return trial_expect(report, "step", 3, err);
}

void check_compiler_wrapper(struct doctor *doctor, const char *check)
{
    struct error err;
    const struct language *language = languages;
    while (strcmp(language->wrapper, check) != 0)
        language++;
    const char *compiler = compiler_of(language->variable, language->compiler);
    if (lacks(doctor, check, compiler))
        return;
    g_autofree char *wrapper = installation_program(language->wrapper, &err);
    if (wrapper && trial_write(doctor->trial, language->file, language->source, &err) &&
        succeeds(doctor->trial, WORDS(wrapper, language->file, "-o", "steps"), &err) &&
        records_steps(doctor->trial, WORDS("--no-sample", "./steps"), &err))
        doctor_find(doctor, check, VERDICT_OK, NULL, "functions compiled by %s are recorded",
                    compiler);
    else
        doctor_find(doctor, check, VERDICT_FAILED, REMEDY_BUILD, "%s", err.message);
}

static bool builds_with_module(struct trial *trial, struct error *err)
{
    g_autofree char *package = installation_library("pkgconfig/perfd.pc", err);
    g_autofree char *folder = package ? g_path_get_dirname(package) : NULL;
    g_autofree char *search = g_strconcat("PKG_CONFIG_PATH=", folder, NULL);
    g_autofree char *flags =
        package ? trial_run(trial,
                            WORDS("env", search, "pkg-config", "--cflags", "--libs", "perfd"), err)
                : NULL;
    g_autofree char *line = g_strconcat(FORTRAN_COMPILER " marks.f90 -o marks ", flags, NULL);
    g_auto(GStrv) command = NULL;
    if (flags && !g_shell_parse_argv(line, NULL, &command, NULL))
        return error_set(err, ERROR_FAILED, "pkg-config gave flags that do not parse: %s", flags);
    return flags && trial_write(trial, "marks.f90", module_source, err) &&
           succeeds(trial, (const char *const *)command, err);
}

void check_fortran(struct doctor *doctor, const char *check)
{
    struct error err;
    g_autofree char *module = installation_library(PACKAGE "/fortran/perfd.mod", NULL);
    if (!module) {
        doctor_find(doctor, check, VERDICT_ABSENT,
                    "install gfortran, then configure and install perfd again",
                    "perfd was built without it");
        return;
    }
    if (lacks(doctor, check, FORTRAN_COMPILER) || lacks(doctor, check, "pkg-config"))
        return;
    if (builds_with_module(doctor->trial, &err) &&
        records_steps(doctor->trial, WORDS("--no-sample", "./marks"), &err))
        doctor_find(doctor, check, VERDICT_OK, NULL, "`use perfd` works with " FORTRAN_COMPILER);
    else
        doctor_find(doctor, check, VERDICT_FAILED,
                    "compile perfd.f90 along with your program, or build perfd again with this "
                    "compiler",
                    "%s", err.message);
}

static bool wraps_a_library(struct trial *trial, const char *cc, struct error *err)
{
    return trial_write(trial, "step.c", library_source, err) &&
           trial_write(trial, "step.h", library_header, err) &&
           trial_write(trial, "user.c", library_user, err) &&
           succeeds(trial, WORDS(cc, "-shared", "-fPIC", "step.c", "-o", "libstep.so"), err) &&
           succeeds(trial, WORDS(cc, "user.c", "-o", "user", "./libstep.so"), err) &&
           succeeds(trial,
                    WORDS(trial_perfctl(trial), "wrap", "create", "step", "--header", "./step.h",
                          "--library", "./libstep.so"),
                    err) &&
           records_steps(trial, WORDS("--no-sample", "--wrap", "step", "./user"), err);
}

void check_new_wrappers(struct doctor *doctor, const char *check)
{
    struct error err;
    const char *compiler = compiler_of("PERFD_WRAP_CC", "cc");
    g_autofree char *reader = installation_library(PACKAGE "/read-headers", NULL);
    if (!reader)
        doctor_find(doctor, check, VERDICT_ABSENT,
                    "install libclang-dev, then configure and install perfd again",
                    "perfd was built without libclang");
    else if (lacks(doctor, check, compiler))
        return;
    else if (wraps_a_library(doctor->trial, compiler, &err))
        doctor_find(doctor, check, VERDICT_OK, NULL, "a new wrapper recorded its library's calls");
    else
        doctor_find(doctor, check, VERDICT_FAILED, REMEDY_BUILD, "%s", err.message);
}
