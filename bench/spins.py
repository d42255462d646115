"""The reported time of regions that spin, beside the time that they took by their own clock."""

from collections.abc import Iterator

from workbench import Figure, Workbench, sized

ROUNDS = sized(5, 1)


def measure(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("spins.c", link="perfd")
    errors: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        true_ns = bench.rounds("perfctl", "run", "--", program)
        reported_s = {row["name"]: row["inclusive_s"] for row in bench.ask("report")["regions"]}
        for name, [ns] in true_ns.items():
            errors.setdefault(name, []).append(100 * abs(1e9 * reported_s[name] / ns - 1))
    for name, percents in errors.items():
        yield Figure(f"the time of a spin of {name[:-2]} {name[-2:]}", "", "", percents, "% off", 1)
