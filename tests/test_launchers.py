"""Ranks and job ids from the variables of launchers and schedulers, most of which are not here."""

import pytest

from harness import calls, mpirun

SLURM_STEP = {"SLURM_JOB_ID": 1237, "SLURM_STEP_ID": 2, "SLURM_STEP_NUM_TASKS": 2}
ARRAY = {"SLURM_ARRAY_JOB_ID": 1234, "SLURM_ARRAY_TASK_ID": 3}
PBS = {"PBS_JOBID": "88[4].server.example"}
# The variables of all ranks; the one that counts them, and from where; the scheduler and its id.
LAUNCHES = {
    "srun": (SLURM_STEP, "SLURM_PROCID", 0, "slurm", "1237.2"),
    "array": (SLURM_STEP | ARRAY, "SLURM_PROCID", 0, "slurm", "1234_3.2"),
    "flux-in-slurm": (
        SLURM_STEP | {"SLURM_PROCID": 0, "FLUX_JOB_ID": "ƒ3ETxsR9H", "FLUX_JOB_SIZE": 2},
        *("FLUX_TASK_RANK", 0, "flux", "ƒ3ETxsR9H"),
    ),
    "pals": (PBS | {"PALS_APID": "b2e5-41"}, "PALS_RANKID", 0, "pbs", PBS["PBS_JOBID"]),
    "pbsdsh": (PBS | {"PBS_TASKNUM": 2}, "PBS_VNODENUM", 0, "pbs", PBS["PBS_JOBID"]),
    "blaunch": ({"LSB_JOBID": 61, "LSB_JOBINDEX": 0}, "LSF_PM_TASKID", 1, "lsf", "61"),
    "jsrun": (
        {"LSB_JOBID": 61, "LSB_JOBINDEX": 5, "PMIX_NAMESPACE": 1, "JSM_NAMESPACE_SIZE": 2},
        *("JSM_NAMESPACE_RANK", 0, "lsf", "61[5]"),
    ),
    "pmix": ({"PMIX_NAMESPACE": "prterun-a-7@1"}, "PMIX_RANK", 0, None, None),
}


@pytest.mark.parametrize("name", LAUNCHES)
def test_the_ranks_of_a_launch_form_one_job_with_its_schedulers_id(box, daemon, name):
    shared, counter, first, scheduler, identity = LAUNCHES[name]
    for rank in (0, 1):
        script = f"visit {rank + 5} work\n"
        box.run(box.compile("driver.c"), input=script, env=shared | {counter: first + rank})
    (job,) = box.jobs()
    assert (job["ranks"], job["scheduler"], job["scheduler_id"]) == (2, scheduler, identity)
    assert [calls(box.json("report", "--rank", rank))["work"] for rank in (0, 1)] == [5, 6]


@pytest.mark.parametrize(
    ("mpi", "own_variable", "kind"),
    [("openmpi", "OMPI_COMM_WORLD_RANK", "pmix"), ("mpich", "MPI_LOCALRANKID", "pmi")],
)
def test_a_real_server_of_pmix_or_pmi_is_enough(box, daemon, mpi, own_variable, kind):
    script = f'echo visit $(({kind.upper()}_RANK + 5)) work | env -u {own_variable} "$0"'
    for _ in range(2):
        box.run(*mpirun(2, mpi), "sh", "-c", script, box.compile("driver.c"))
    assert [(job["ranks"], job["token"].split(":")[0]) for job in box.jobs()] == [(2, kind)] * 2
    assert [calls(box.json("report", "--rank", rank))["work"] for rank in (0, 1)] == [5, 6]


@pytest.mark.parametrize(
    ("script", "identity"),
    [
        ({"SLURM_JOB_ID": 9, "SLURM_PROCID": 0}, "9"),
        (PBS | {"PBS_VNODENUM": 0, "PBS_TASKNUM": 1}, PBS["PBS_JOBID"]),
        ({"LSB_JOBID": 61}, "61"),
    ],
)
def test_the_commands_of_a_batch_script_are_separate_jobs(box, daemon, script, identity):
    for _ in range(2):
        box.run(box.compile("driver.c"), input="visit 1 work\n", env=script)
    assert [job["scheduler_id"] for job in box.jobs()] == [identity] * 2


@pytest.mark.schemas
def test_a_requeued_job_does_not_go_on_with_its_first_attempt(box, daemon):
    for attempt, rank in (({}, 0), ({"SLURM_RESTART_COUNT": 1}, 1)):
        env = SLURM_STEP | attempt | {"SLURM_PROCID": rank}
        box.run(box.compile("driver.c"), input=f"visit {rank + 5} work\n", env=env)
    assert [calls(box.json("report", job["id"]))["work"] for job in box.jobs()] == [6, 5]
