"""--wrap blas, against counts made by walking through the textbook loops."""

import json
import random
import runpy
import shutil
import sysconfig
from collections import Counter
from pathlib import Path

import pytest

from harness import PROJECT, calls, mpirun, need, regions
from kits.pythons import package_path
from kits.wrapping import SOURCES, amount, build_library, measure, unchanged

PYTHON = "/usr/bin/python3"
LIB = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
FLAVOURS = {
    "reference": (32, LIB / "blas/libblas.so.3", LIB / "lapack/liblapack.so.3"),
    "openblas": (32, LIB / "openblas-serial/libopenblas.so.0"),
    "64-bit": (64, LIB / "blas64/libblas64.so.3", LIB / "lapack64/liblapack64.so.3"),
}
SEARCH_PATHS = {"reference": f"{LIB}/blas:{LIB}/lapack", "openblas": f"{LIB}/openblas-serial"}
LD = 16
CBLAS = {"N": 111, "T": 112, "U": 121, "L": 122, "left": 141, "right": 142, "non-unit": 131}


def cells(rows, columns, keep=lambda i, j: True):
    return sum(keep(i, j) for i in range(rows) for j in range(columns))


def lu(m, n):
    """Multiplications and additions: a reciprocal, a scaled column and an update for each pivot."""
    updates = sum((m - j) * (n - j) for j in range(1, min(m, n) + 1))
    return updates + sum(1 + max(m, n) - j for j in range(1, min(m, n) + 1)), updates


def cholesky(n):
    updates = sum(j * (n - j) for j in range(n))
    return updates + sum(n - j for j in range(n)), updates


def blas_calls(rng, p):
    """A stem, its arguments, and its multiplications, additions and elements."""
    m, n, k, kl, ku = (rng.randint(1, 7) for _ in range(5))
    real = p in "sd"
    one, zero = (1.5, 0.0) if real else ([0, 1.5], [-0.0, 0])
    a, x = ("A", LD), ("A", 1)
    half, band = cells(n, n, lambda i, j: i <= j), cells(m, n, lambda i, j: -ku <= i - j <= kl)
    upper = cells(n, n, lambda i, j: 0 <= j - i <= k)
    side, order = rng.choice([("left", m), ("right", n)])
    lines, triangle = m * n // order, cells(order, order, lambda i, j: i <= j)
    sy, sb, sp = ("sy", "sb", "sp") if real else ("he", "hb", "hp")
    shape = ["U", "N", "non-unit"]

    def fused(stem, arguments, pairs, elements):
        return stem, arguments, pairs, pairs, elements

    yield fused("axpy", [n, one, *x, *x], n, 3 * n)
    yield "scal", [n, one, *x], n, 0, 2 * n
    yield "copy", [n, *x, *x], 0, 0, 2 * n
    yield fused("gemv", ["T", m, n, one, *a, *x, zero, *x], m * n, m * n + m + n)
    yield fused("gbmv", ["N", m, n, kl, ku, one, *a, *x, one, *x], band, band + n + 2 * m)
    yield fused(f"{sb}mv", ["U", n, k, one, *a, *x, one, *x], 2 * upper - n, upper + 3 * n)
    yield fused(f"{sp}mv", ["U", n, one, "A", *x, zero, *x], n * n, half + 2 * n)
    yield fused(f"{sy}r", ["U", n, 2.0, *x, *a], half, 2 * half + n)
    yield fused("ger" if real else "geru", [m, n, one, *x, *x, *a], m * n, 2 * m * n + m + n)
    yield "tbsv", [*shape, n, k, *a, *x], upper, upper - n, upper + 2 * n
    yield "trmv", [*shape, n, *a, *x], half, half - n, half + 2 * n
    yield fused(
        "gemm", ["N", "T", m, n, k, one, *a, *a, one, *a], m * n * k, (m + n) * k + 2 * m * n
    )
    yield fused("gemm", ["N", "N", m, n, k, zero, *a, *a, one, *a], 0, 0)
    yield fused(
        "symm", [side, "U", m, n, one, *a, *a, zero, *a], m * n * order, triangle + 2 * m * n
    )
    yield fused(f"{sy}rk", ["L", "N", n, k, 1.0, *a, 0.0, *a], half * k, n * k + half)
    yield fused(
        f"{sy}r2k", ["L", "N", n, k, one, *a, *a, 1.0, *a], 2 * half * k, 2 * (n * k + half)
    )
    solve = lines * triangle, lines * (triangle - order), triangle + 2 * m * n
    yield "trsm", [side, *shape, m, n, one, *a, *a], *solve


def lapack_calls(rng):
    m, n, k = (rng.randint(1, 9) for _ in range(3))
    a, half = ("A", LD), cells(n, n, lambda i, j: i <= j)
    yield "getrf", [max(m, n), min(m, n), *a, "P", 9], *lu(max(m, n), min(m, n)), 2 * m * n
    yield "getrs", ["N", n, k, *a, "P", *a, 9], k * n * n, k * n * (n - 1), n * n + 2 * n * k
    solved = lu(n, n)[0] + k * n * n, lu(n, n)[1] + k * n * (n - 1), 2 * n * (n + k)
    yield "gesv", [n, k, *a, "P", *a, 9], *solved
    yield "potrf", ["l", n, *a, 9], *cholesky(n), 2 * half
    yield "trtrs", ["U", "N", "N", n, k, *a, *a, 9], k * half, k * (half - n), half + 2 * n * k
    yield "geqrf", [m, n, *a, "A", "A", -1, 9], 0, 0, 0
    yield "getri", [n, *a, "P", "A", -1, 9], 0, 0, 0


def random_calls(seed):
    rng = random.Random(seed)
    for p in "sdcz" * 5:
        for stem, arguments, *work in blas_calls(rng, p):
            yield f"{p}{stem}_", p, arguments, work
            layout = [] if stem in ("axpy", "scal", "copy") else [rng.choice([101, 102])]
            numbered = [CBLAS.get(str(argument), argument) for argument in arguments]
            yield f"cblas_{p}{stem}", p, layout + numbered, work
        for stem, arguments, *work in lapack_calls(rng):
            yield f"{p}{stem}_", p, arguments, work


def work_done(box, directory):
    return {
        name: (row["calls"], amount(row, "flops") or 0, amount(row, "work_bytes") or 0)
        for name, row in regions(box.json("report", directory)).items()
        if row["kind"] == "library"
    }


@pytest.mark.parametrize("flavour", FLAVOURS)
def test_flops_and_bytes_of_random_calls(box, flavour):
    lines, counts, flops, sizes = [], Counter(), Counter(), Counter()
    for symbol, p, arguments, (multiplications, additions, elements) in random_calls(1):
        lines.append(json.dumps([symbol, *arguments]))
        counts[symbol] += 1
        flops[symbol] += (
            multiplications + additions if p in "sd" else 6 * multiplications + 2 * additions
        )
        sizes[symbol] += elements * {"s": 4, "d": 8, "c": 8, "z": 16}[p]
    command = [PYTHON, SOURCES / "algebra.py", *FLAVOURS[flavour]]
    directory = unchanged(box, "blas", *command, input="\n".join(lines))
    done = work_done(box, directory)
    assert {name: done.get(name) for name in counts} == {
        name: (counts[name], flops[name], sizes[name]) for name in counts
    }
    assert all(len(path) == 1 for path in calls(box.json("report", directory, "--tree")))


NUMPY = """
import hashlib, numpy, scipy.linalg
a = numpy.random.default_rng(1).random((60, 40))
square = a[:40]
results = [a @ (a.T + 1), a.T @ a, numpy.linalg.solve(square, a.T), *numpy.linalg.svd(a)]
results += [*numpy.linalg.eigh(square), *numpy.linalg.qr(a), *scipy.linalg.schur(square)]
results += [scipy.linalg.lu_factor(square)[0], scipy.linalg.blas.zdotc(a[0] * 1j, a[1])]
try:
    numpy.linalg.cholesky(-square)
except numpy.linalg.LinAlgError:
    print(hashlib.sha256(b"".join(numpy.array(part).tobytes() for part in results)).hexdigest())
"""


@pytest.mark.parametrize("flavour", SEARCH_PATHS)
@pytest.mark.plain_only
def test_numpy_and_scipy(box, flavour):
    env = {"LD_LIBRARY_PATH": SEARCH_PATHS[flavour]}
    done = work_done(box, unchanged(box, "blas", PYTHON, "-c", NUMPY, env=env))
    assert done["cblas_dgemm"] == (1, 2 * 60 * 60 * 40, 8 * (2 * 60 * 40 + 60 * 60))
    assert done["cblas_dsyrk"][:2] == (1, 60 * 40 * 41)
    assert done["dgesv_"][:2] == (1, sum(lu(40, 40)) + 60 * 40 * 79)
    assert done["dgetrf_"][:2] == (1, sum(lu(40, 40)))
    assert done["dgeqrf_"][1] == pytest.approx(2 * 60 * 40**2 - 2 * 40**3 / 3, rel=0.03)
    assert done["dorgqr_"][1] == pytest.approx(2 * 60 * 40**2 - 2 * 40**3 / 3, rel=0.03)
    assert done["dpotrf_"] == (1, 0, 0)
    assert done["dsyevd_"][:2] == (2, round(10 * 40**3 / 3))
    assert done["dgees_"] == (2, 0, 0)
    assert "dgemm_" not in done


SPECTRA = """
import ctypes, json, numpy, perfd, scipy.linalg
from functools import partial
random = numpy.random.default_rng(1).random
cases = {f.__module__ + f.__name__: (f, (150, 150))
         for f in (numpy.linalg.eigh, numpy.linalg.eigvalsh, scipy.linalg.eigh)}
for shape in (150, 150), (150, 100), (70, 250), (250, 70):
    for options in {}, {"full_matrices": False}, {"compute_uv": False}:
        cases[f"svd {shape} {options}"] = partial(numpy.linalg.svd, **options), shape
meter = ctypes.c_double.in_dll(ctypes.CDLL("./meter.so"), "metered_flops")
metered = {}
for name, (function, shape) in cases.items():
    meter.value = 0
    with perfd.region(name):
        function(random(shape))
    metered[name] = meter.value
    with perfd.region("complex " + name):
        function(random(shape) + 1j * random(shape))
print(json.dumps(metered))
"""


def test_eigenvalue_and_svd_counts_are_most_of_what_lapack_asks_of_the_blas(box):
    meter = build_library(box, "blas_meter.c", "meter.so")
    env = {
        "LD_LIBRARY_PATH": SEARCH_PATHS["reference"],
        "LD_PRELOAD": f"{box.env.get('LD_PRELOAD') or ''} {meter}",
    }
    metered = box.run(PYTHON, "-c", SPECTRA, env=package_path(box) | env).json()
    rows = regions(box.json("report", measure(box, "blas", PYTHON, "-c", SPECTRA)[1]))
    assert len(metered) == 15
    for name, truth in metered.items():
        real, imaginary = (
            rows[n]["counters"]["flops"]["inclusive"] for n in (name, f"complex {name}")
        )
        assert 0.6 * truth < real < 1.03 * truth, name
        assert imaginary == pytest.approx(4 * real, abs=4), name


SIGNATURES = """
import json, scipy.linalg.cython_blas as blas, scipy.linalg.cython_lapack as lapack
capsules = {**blas.__pyx_capi__, **lapack.__pyx_capi__}
print(json.dumps({name + "_": repr(capsule) for name, capsule in capsules.items()}))
"""


def test_the_table_agrees_with_scipys_signatures(box, monkeypatch):
    monkeypatch.syspath_prepend(PROJECT / "client-lib/blas")
    generator = runpy.run_path(PROJECT / "client-lib/blas/generate_blas.py")
    known = box.run(PYTHON, "-c", SIGNATURES).json()
    functions = [f for f in generator["functions"]() if not f.name.startswith("cblas_")]
    assert len(functions) > 700
    for function in functions:
        words = known[function.name].count(",") + 1 + known[function.name].count("char *")
        assert words <= function.words <= words + 3, function.name
    for routine in generator["LEVEL_2"] + generator["LEVEL_3"] + generator["LAPACK"]:
        for name in routine.names:
            types = known[f"{name}_"].split("(")[1].split(")")[0].split(", ")
            for argument, actual in zip(routine.arguments.split(), types, strict=True):
                kind = generator["TYPES"].get(argument)
                assert (kind == "OPTION") == (actual == "char *"), name
                assert kind not in generator["ALWAYS_READ"] or actual == "int *", name
                assert kind != "REAL" or "complex" not in actual, name
                assert kind != "SCALAR" or ("complex" in actual) == (name[0] in "cz"), name


def vendor_program(box, *flags):
    library = build_library(box, "vendor_blas.c", "libvendor.so", *flags)
    return box.compile("wrap/vendor_blas.c", link=None, flags=["-DPROGRAM", str(library)])


def test_a_vendors_names_and_conventions(box):
    done = work_done(box, unchanged(box, "blas", vendor_program(box)))
    rows = 2**32 + 2
    assert done == {"zdotu_": (1, 8 * 3, 16 * 6), "dtrsm_": (1, rows, 8 * (1 + 2 * rows))}


def test_integers_of_unknown_size_give_no_flops(box):
    directory = unchanged(box, "blas", vendor_program(box, "-DWITHOUT_IDAMAX"))
    assert work_done(box, directory) == {"zdotu_": (1, 0, 0), "dtrsm_": (1, 0, 0)}
    assert "size of its integers" in box.json("report", directory)["job"]["warnings"][0]


@pytest.mark.slow
def test_scalapack_still_passes(box):
    shutil.copy("/usr/share/scalapack/LU.dat", box.work)
    program = need(str(LIB / "scalapack/openmpi-tests/xdlu"))
    result, directory = measure(box, "blas,io", *mpirun(2), program, timeout=300)
    assert " 60 tests completed and passed" in result.stdout
    assert " 0 tests completed and failed" in result.stdout
    assert work_done(box, directory)["dgemm_"][1] > 0
    assert "MPI_Init" in calls(box.json("report", directory))
