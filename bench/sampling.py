"""What sampling costs, and how well its shares agree with those of `perf record`."""

from collections import Counter
from collections.abc import Iterator
from statistics import median

from idle import ns_and_wakeups
from inputs import melt
from workbench import Figure, Workbench, need, sized

ROUNDS = sized(3, 1)
SIGNALS_S = sized(3, 0.5)
MPIRUN = ["mpirun.openmpi", "-np", "2", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"]
LAMMPS = [*MPIRUN, "lmp", "-in", "melt", "-log", "none", "-screen", "none"]
MELT = melt(20, f"run {sized(600, 30)}")


def query(bench: Workbench, sql: str) -> dict[str, float]:
    return {row["name"]: row["amount"] for row in bench.ask("sql", sql)["rows"]}


def signal_percents(bench: Workbench, mode: str) -> list[float]:
    job = [bench.compile("sampling.c"), SIGNALS_S]
    rounds = bench.rounds("perfctl", "run", "--sample", mode, "--", *job)
    if "sampled" not in rounds or "plain" not in rounds:
        raise RuntimeError("the program was not sampled at some ticks and spared at others")
    plain_ns, [per_s] = median(rounds["plain"]), rounds["rate"]
    return [100 * (ns - plain_ns) / 1e9 * per_s for ns in rounds["sampled"]]


def background_percent(bench: Workbench, *options: str) -> float:
    """The CPU time of the reporter threads and the daemon, against that of LAMMPS."""
    daemon_ns = ns_and_wakeups(bench.daemon.pid)[0]
    bench.run("perfctl", "run", "--quiet", *options, "--", *LAMMPS)
    daemon_ns = ns_and_wakeups(bench.daemon.pid)[0] - daemon_ns
    used = query(bench, "SELECT name, sum(value) AS amount FROM counters GROUP BY name")
    return 100 * (used["reporter_cpu_s"] + daemon_ns / 1e9) / used["cpu_s"]


def cost(bench: Workbench) -> Iterator[Figure]:
    signals = median(signal_percents(bench, "pc"))
    added = [
        background_percent(bench) - background_percent(bench, "--no-sample") for _ in range(ROUNDS)
    ]
    yield Figure(
        "CPU time added by default sampling",
        f"signals: {signals:.2f} %",
        f"reporters and daemon: {median(added):.2f} %",
        [signals + background for background in added],
        "%",
        0.5,
    )
    stacks = signal_percents(bench, "stacks")
    yield Figure("the signals of `--sample stacks`, 7 frames deep", "", "", stacks, "%")


def shares(amounts: dict[str, float]) -> dict[str, float]:
    return {name: 100 * amount / sum(amounts.values()) for name, amount in amounts.items()}


def both_shares(bench: Workbench) -> tuple[dict[str, float], dict[str, float]]:
    """Of all the ranks' CPU time in one run, by perfd and by perf."""
    perf = ["perf", "record", "-e", "cpu-clock", "--no-buildid", "-o", "perf.data", "--"]
    bench.run(*perf, "perfctl", "run", "--", *LAMMPS)
    script = bench.run("perf", "script", "-i", "perf.data", "--comms", "lmp", "-F", "ip,sym")
    by_perf = Counter(line.split(maxsplit=1)[-1] for line in script.splitlines())
    ours = query(bench, "SELECT name, sum(estimated_s) AS amount FROM spots GROUP BY name")
    return shares(ours), shares(dict(by_perf))


def agreement(bench: Workbench) -> Figure:
    top, gaps, our_tops, their_tops = "LAMMPS_NS::PairLJCut::compute", [], [], []
    for _ in range(ROUNDS):
        ours, theirs = both_shares(bench)
        names = [name for name in ours | theirs if name.startswith("LAMMPS_NS::")]
        gaps.append(max(abs(ours.get(name, 0) - theirs.get(name, 0)) for name in names))
        our_tops.append(ours[top])
        their_tops.append(theirs[top])
    return Figure(
        "largest gap in the share of a LAMMPS function",
        f"`PairLJCut::compute`: {median(our_tops):.1f} %",
        f"`perf record`: {median(their_tops):.1f} %",
        gaps,
        "points",
        3,
    )


def measure(bench: Workbench) -> Iterator[Figure]:
    need("mpirun.openmpi", "lmp", "perf")
    (bench.dir / "melt").write_text(MELT)
    yield agreement(bench)
    yield from cost(bench)
