#include "lib/wire/variables.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS ", \t\r\n"

/* In these lists a name may begin or end with a star. */
static const char wanted[] =
    "OMP_* GOMP_* KMP_* KOKKOS_* MKL_* OPENBLAS_* BLIS_* *_NUM_THREADS "
    "OMPI_MCA_* MPICH_* MPIR_CVAR_* I_MPI_* MV2_* MVP_* UCX_* FI_* PSM2_* PSM3_* NCCL_* "
    "LD_LIBRARY_PATH LD_BIND_NOW GLIBC_TUNABLES MALLOC_* HUGETLB_* "
    "CUDA_VISIBLE_DEVICES CUDA_LAUNCH_BLOCKING ROCR_VISIBLE_DEVICES HIP_VISIBLE_DEVICES "
    "SLURM_CPUS_PER_TASK SLURM_CPU_BIND_TYPE SLURM_DISTRIBUTION SLURM_JOB_PARTITION "
    "PYTHONPATH PYTHONOPTIMIZE PYTHONMALLOC PYTHON_GIL PERFD_*";

/* What launchers, runtimes and perfctl set for their own use, mostly anew for each run or rank. */
static const char noise[] =
    "OMPI_MCA_orte_* OMPI_MCA_ess* OMPI_MCA_pmix* OMPI_MCA_initial_wdir OMPI_MCA_num_procs "
    "OMPI_MCA_shmem_RUNTIME_QUERY_hint OMPI_MCA_cpu_type *_INTERFACE_HOSTNAME "
    "*_UUID *_precondition_transports I_MPI_INFO_* I_MPI_PIN_INFO I_MPI_PIN_MAPPING I_MPI_MPIRUN "
    "FI_CXI_COLL_* KOKKOS_TOOLS_LIBS KOKKOS_PROFILE_LIBRARY KMP_WARNINGS "
    "PERFD_JOB PERFD_OUTPUT PERFD_QUIET PERFD_FILTER PERFD_RUNTIME_DIR PERFD_PREFIX "
    "PERFD_JOB_ID PERFD_RUNNER PERFD_LISTEN PERFD_MONITOR";

static const char secret[] = "*KEY* *TOKEN* *SECRET* *PASSW* *PASSPHRASE* *_PASS *_PWD "
                             "*CREDENTIAL* *AUTH* *COOKIE* *PRIVATE* *JWT*";

/* These carry other variables, or a command that may call a service by its secret address. */
static const char carriers[] = "OMPI_MCA_mca_base_env_list* PERFD_ON_ANOMALY *PERFD_PARCEL_*";

struct span {
    const char *text;
    size_t length;
};

enum matching {
    EXACTLY,
    WITH_STARS,
    IN_ANY_CASE, /* and with stars */
};

static bool matches(struct span pattern, struct span name, enum matching how)
{
    const bool any_start = how != EXACTLY && pattern.text[0] == '*';
    const bool any_end =
        how != EXACTLY && pattern.length > any_start && pattern.text[pattern.length - 1] == '*';
    const size_t length = pattern.length - any_start - any_end;
    if (length > name.length)
        return false;
    const size_t last = any_start ? name.length - length : 0;
    for (size_t at = any_end ? 0 : name.length - length; at <= last; at++)
        if ((how == IN_ANY_CASE ? strncasecmp : strncmp)(name.text + at, pattern.text + any_start,
                                                         length) == 0)
            return true;
    return false;
}

static bool is_in(const char *list, struct span name, enum matching how)
{
    while (list && *(list += strspn(list, SEPARATORS))) {
        const struct span pattern = {list, strcspn(list, SEPARATORS)};
        if (matches(pattern, name, how))
            return true;
        list += pattern.length;
    }
    return false;
}

/* As in postgres://user:password@host. */
static bool holds_login(const char *value)
{
    const char *address = strstr(value, "://");
    return address && strchr(address, '@');
}

/* As in https://host/runs?token=1234. */
static bool sets_secret(const char *value)
{
    for (const char *at = value; *at; at += *at != '\0') {
        const struct span word = {at, strcspn(at, "=?&;:,/" SEPARATORS)};
        at += word.length;
        if (*at == '=' && is_in(secret, word, IN_ANY_CASE))
            return true;
    }
    return false;
}

static bool may_be_secret(struct span name, const char *value)
{
    return is_in(secret, name, IN_ANY_CASE) || is_in(carriers, name, WITH_STARS) ||
           holds_login(value) || sets_secret(value);
}

bool variable_is_recorded(const char *assignment, const char *added)
{
    const struct span name = {assignment, strcspn(assignment, "=")};
    if (!name.length || !assignment[name.length])
        return false;
    return is_in(added, name, EXACTLY) ||
           ((is_in(wanted, name, WITH_STARS) || is_in(added, name, WITH_STARS)) &&
            !is_in(noise, name, WITH_STARS) && !may_be_secret(name, assignment + name.length + 1));
}
