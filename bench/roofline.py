"""The ceilings beside likwid-bench's, and a triad and a dgemm under them."""

import sys
import time
from collections.abc import Iterator
from itertools import combinations, cycle, islice
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import likwid
from workbench import Figure, Workbench, need, sized

ROUNDS = sized(3, 2)
SWEEPS = sized(3, 1)  # over all of likwid-bench's kernels, in a round
EXTRA_TRIALS = sized(160, 0)  # in a round, for the kernels that have yet to meet a quiet moment
DRAM_TRIES = sized(8, 1)
SUFFIXES = {"AVX-512": "_avx512", "AVX2": "_avx", "AVX": "_avx", "SSE2": "_sse"}
REGISTERS = {"_avx512": ("zmm", 64), "_avx": ("ymm", 32)}


class Pair(NamedTuple):
    name: str
    precision: str | None
    kilobytes: int  # for each core
    stock: tuple[str, ...]  # the kernels that likwid-bench comes with
    added: tuple[str, ...] = ()  # and those that it is given; the fastest of all counts


Ours = dict[tuple[Pair, int], float]  # by pair and cores
Theirs = dict[likwid.Trial, float]


def cache_kilobytes() -> dict[str, int]:
    caches = sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"))
    return {
        f"L{int((cache / 'level').read_text())}": int((cache / "size").read_text().strip("K\n"))
        for cache in caches
        if (cache / "type").read_text().strip() != "Instruction"
    }


def pairs_for(bench: Workbench, ceilings: Any) -> Iterator[Pair]:
    unit = SUFFIXES.get(ceilings["vector_unit"], "")
    for roof in ceilings["gflops"]:
        name, precision = roof["name"], roof["precision"]
        stem = "peakflops_sp" if precision == "single" else "peakflops"
        suffix = {"scalar": "", "vector": unit, "FMA": f"{unit}_fma"}[name]
        added: tuple[str, ...] = ()
        if unit in REGISTERS and name != "FMA":
            register, width = REGISTERS[unit] if name == "vector" else ("xmm", None)
            added = (likwid.write_unfused(bench, precision, register, width),)
        yield Pair(name, precision, 16, (stem + suffix,), added)
    nearer = 0
    for level, size in cache_kilobytes().items():
        inside = min(4 * nearer, nearer + size // 2) if nearer else size // 2
        is_unrolled = unit in REGISTERS and not nearer
        unrolled = likwid.write_unrolled(bench, *REGISTERS[unit]) if is_unrolled else ()
        yield Pair(level, None, inside, (f"load{unit}", f"stream{unit}"), unrolled)
        nearer = size
    yield Pair("DRAM", None, 512_000, (f"stream{unit}",))


def trial_of(pair: Pair, kernel: str, cores: int) -> likwid.Trial:
    """About as long as one of perfd's."""
    if pair.name == "DRAM":
        return likwid.Trial(kernel, max(pair.kilobytes, 32_000 * cores), cores, 1, "MByte/s")
    if pair.precision:
        passes = 250 if pair.name == "scalar" else 1000
        return likwid.Trial(kernel, pair.kilobytes * cores, cores, passes, "MFlops/s")
    passes = max((300_000 if pair.name == "L1" else 150_000) // pair.kilobytes, 20)
    return likwid.Trial(kernel, pair.kilobytes * cores, cores, passes, "MByte/s")


def try_all(bench: Workbench, trials: list[likwid.Trial], best: Theirs) -> None:
    for trial, rate in zip(trials, likwid.rates(bench, trials), strict=True):
        best[trial] = max(best.get(trial, 0), rate)


def sweep(bench: Workbench, ours: Ours, theirs: Theirs) -> None:
    """perfd gives each kernel far more trials, so those that lag get more too. More trials bring a
    maximum nearer to the kernel's limit, and never past it."""
    trials = {
        (pair, cores): [trial_of(pair, kernel, cores) for kernel in pair.stock + pair.added]
        for pair, cores in ours
    }

    def lags(seat: tuple[Pair, int]) -> bool:
        return max(theirs.get(trial, 0) for trial in trials[seat]) < 0.97 * ours[seat]

    short = [seat for seat in ours if seat[0].name != "DRAM"]
    try_all(bench, [trial for seat in short for trial in trials[seat]] * SWEEPS, theirs)
    for _ in range(EXTRA_TRIALS // (2 * likwid.BATCH)):
        lagging = [
            trial
            for seat in short
            if lags(seat)
            for trial in trials[seat][-len(seat[0].added) :]  # all, if none was added
        ]
        try_all(bench, list(islice(cycle(lagging), max(2 * likwid.BATCH, len(lagging)))), theirs)
    for seat in [seat for seat in ours if seat not in short] * DRAM_TRIES:
        if lags(seat):
            try_all(bench, trials[seat], theirs)


def own(ceilings: Any, pair: Pair, key: str) -> float:
    roofs = ceilings["gflops"] + ceilings["gbytes_per_s"]
    wanted = pair.name, pair.precision
    return float(next(r[key] for r in roofs if (r["name"], r.get("precision")) == wanted))


def figure_of(pair: Pair, cores: int, rounds: list[tuple[Ours, Theirs]]) -> Figure:
    own_rates = [ours[pair, cores] for ours, _ in rounds]
    rates = {
        kernel: [theirs[trial_of(pair, kernel, cores)] for _, theirs in rounds]
        for kernel in pair.stock + pair.added
    }
    typical = {kernel: median(found) for kernel, found in rates.items()}
    best = max(typical, key=typical.__getitem__)
    stock = max(pair.stock, key=typical.__getitem__)
    unit = "GFLOP/s" if pair.precision else "GB/s"
    what = ", ".join(filter(None, [pair.name, pair.precision]))
    return Figure(
        f"ceiling: {what}, {cores} core{'s' * (cores > 1)}",
        f"{median(own_rates):.1f} {unit}",
        f"likwid-bench {best}: {typical[best]:.1f} {unit}"
        + ("" if best == stock else f" (its own {stock}: {typical[stock]:.1f})"),
        [100 * abs(a / b - 1) for a, b in zip(own_rates, rates[best], strict=True)],
        "% apart",
        10,
    )


def control(rounds: list[Ours]) -> Figure:
    pairs = combinations(rounds, 2)
    gaps = [100 * abs(one[seat] / other[seat] - 1) for one, other in pairs for seat in one]
    what = "perfd's ceilings against its own of another round"
    return Figure(what, f"at worst {max(gaps):.1f} % apart", "", gaps, "% apart")


def one_round(bench: Workbench, ceilings: Any) -> tuple[Ours, Theirs]:
    if ceilings["disturbed"]:
        print("roofline: the machine is busy, so only short trials compare", file=sys.stderr)
    ours = {
        (pair, cores): own(ceilings, pair, key)
        for pair in pairs_for(bench, ceilings)
        for cores, key in {1: "one_core", ceilings["cores"]: "all_cores"}.items()
    }
    theirs: Theirs = {}
    sweep(bench, ours, theirs)
    return ours, theirs


def compare(bench: Workbench) -> Iterator[Figure]:
    """Round by round, since the host's clock rate changes with what its other cores do."""
    rounds, took_s = [], []
    for _ in range(ROUNDS):
        start_s = time.monotonic()
        ceilings = bench.ask("roofline", "measure", *sized([], ["--time", "1s"]))
        took_s.append(time.monotonic() - start_s)
        rounds.append(one_round(bench, ceilings))
    yield Figure("`perfctl roofline measure`", "", "", took_s, "s", 60)
    for pair, cores in rounds[0][0]:
        yield figure_of(pair, cores, rounds)
    if len(rounds) > 1:
        yield control([ours for ours, _ in rounds])


def place(bench: Workbench) -> Iterator[Figure]:
    program = bench.compile("roofline.c", "-O3", "-march=native", "-lopenblas", link="perfd")
    bench.run("perfctl", "run", "--wrap", "blas", "--", program, sized(9, 1))
    points = bench.ask("roofline", "--inclusive")["points"]
    for kernel, bound, at_most in [("triad", "memory", 15), ("dgemm", "compute", 25)]:
        rounds = [point for point in points if point["name"].startswith(f"{kernel} ")]
        best = max(rounds, key=lambda point: float(point["gflops"]))
        if best["bound"] != bound or (bound == "memory" and best["roof"] != "DRAM"):
            raise RuntimeError(f"the {kernel} is under the wrong roof: {best}")
        yield Figure(
            f"a large {kernel} on the roofline",
            f"{best['gflops']:.2f} GFLOP/s (the slowest: {min(p['gflops'] for p in rounds):.2f})",
            f"its roof, {best['roof']}: {best['roof_gflops']:.2f} GFLOP/s",
            [100 * abs(best["share"] - 1)],
            "% apart",
            at_most,
        )


def measure(bench: Workbench) -> Iterator[Figure]:
    need("likwid-bench")
    bench.env["XDG_STATE_HOME"] = str(bench.dir / "state")
    yield from compare(bench)
    yield from place(bench)
