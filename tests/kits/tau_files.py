"""TAU profiles written from calls whose costs are known, in the way that TAU's runtime does."""

import collections

COLUMNS = "# Name Calls Subrs Excl Incl ProfileCalls # "
GROUPS = {"MPI_Send()": "MPI"}


def text(timers, metric="TIME", metadata=(), events=()):
    """A timer is (name, calls, child calls, exclusive, inclusive[, groups])."""
    pairs = "".join(
        f"<attribute><name>{key}</name><value>{value}</value></attribute>"
        for key, value in dict(metadata).items()
    )
    lines = [f"{len(timers)} templated_functions_MULTI_{metric}"]
    lines.append(f"{COLUMNS}<metadata>{pairs}</metadata>")
    for name, *rest in timers:
        group = rest[4] if len(rest) > 4 else GROUPS.get(name.split(" => ")[-1], "TAU_USER")
        lines.append(f'"{name}" {" ".join(map(str, rest[:4]))} 0 GROUP="{group}" ')
    lines.append("0 aggregates")
    if events:
        lines += [f"{len(events)} userevents", "# eventname numevents max min mean sumsqr"]
        lines += [f'"{name}" {" ".join(map(str, numbers))}' for name, *numbers in events]
    return "\n".join(lines) + "\n"


def write(folder, timers, name="0.0.0", **options):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"profile.{name}").write_text(text(timers, **options))
    return folder


def random_calls(rng, names, depth=0):
    """A list of (name, own cost, calls inside); names recur, also inside themselves."""
    count = rng.randint(0, 3) if depth < 5 else 0
    return [
        (rng.choice(names), rng.randint(1, 99), random_calls(rng, names, depth + 1))
        for _ in range(count)
    ]


def timers_of(calls, depth, scale=1):
    """The timers of those calls, with call paths of up to `depth` names."""
    sums = collections.defaultdict(lambda: [0, 0, 0, 0])

    def visit(call, stack, open_timers):
        name, cost, inside = call
        stack = [*stack, name]
        timers = {name, " => ".join(stack[-depth:])}
        inclusive = cost * scale + sum(visit(c, stack, open_timers | timers) for c in inside)
        for timer in sorted(timers):
            part = 1, len(inside), cost * scale, 0 if timer in open_timers else inclusive
            sums[timer] = [a + b for a, b in zip(sums[timer], part, strict=True)]
        return inclusive

    for call in calls:
        visit(call, [], set())
    return [(name, *numbers) for name, numbers in sums.items()]
