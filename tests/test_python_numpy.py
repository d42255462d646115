"""What numpy does under a Python function: BLAS and LAPACK calls, and sampled ufuncs."""

import pytest

from harness import calls
from kits.pythons import interpreter, package_path, profile, write
from kits.wrapping import amount

pytestmark = pytest.mark.sanitize_with(python=["debian", "newest"])

# Debian's has the plain symbols, numpy 1.26 adds 64_, and numpy 2 and scipy also add scipy_.
EACH_NUMPY = pytest.mark.parametrize("python", ["debian", "debian-venv", "newest"])

M, N = 60, 40
ALGEBRA = f"""
    import hashlib, numpy
    a = numpy.random.default_rng(1).random(({M}, {N}))
    square = a[:{N}] + a[:{N}].T + 2 * {N} * numpy.eye({N})
    def product(): return [a @ square]
    def gram(): return [a.T @ a]
    def vector(): return [a @ a[0], a[0] @ a[1]]
    def imaginary(): return [(a * 1j) @ (square * 1j)]
    def solve(): return [numpy.linalg.solve(square, a.T)]
    def inv(): return [numpy.linalg.inv(square)]
    def det(): return [numpy.linalg.det(numpy.stack([square] * 3))]
    def cholesky(): return [numpy.linalg.cholesky(square)]
    def qr(): return numpy.linalg.qr(a)
    def eigh(): return numpy.linalg.eigh(square)
    def eigvalsh(): return [numpy.linalg.eigvalsh(square)]
    def svd(): return numpy.linalg.svd(square)
    def svdvals(): return [numpy.linalg.svd(a, compute_uv=False)]
    for f in (product, gram, vector, imaginary, solve, inv, det, cholesky, qr, eigh, eigvalsh, svd,
              svdvals):
        print(hashlib.sha256(b"".join(part.tobytes() for part in f())).hexdigest())
"""

# The totals that LAPACK Working Note 41 gives, and for the last four the leading terms that Golub
# and Van Loan give for the reductions and for applying their reflectors.
LU = 2 * N**3 / 3 - N**2 / 2 + 5 * N / 6
EXPECTED = {
    ("product", "cblas_dgemm"): (1, 2 * M * N * N),
    ("gram", "cblas_dsyrk"): (1, M * N * (N + 1)),
    ("vector", "cblas_dgemv"): (1, 2 * M * N),
    ("vector", "cblas_ddot"): (1, 2 * N),
    ("imaginary", "cblas_zgemm"): (1, 8 * M * N * N),
    ("solve", "dgesv_"): (1, LU + M * (2 * N**2 - N)),
    ("inv", "dgesv_"): (1, LU + N * (2 * N**2 - N)),
    ("det", "dgetrf_"): (3, 3 * LU),
    ("cholesky", "dpotrf_"): (1, N**3 / 3 + N**2 / 2 + N / 6),
    # These first ask for the size of their workspace.
    ("qr", "dgeqrf_"): (2, 2 * M * N**2 - 2 * N**3 / 3 + M * N + N**2 + 14 * N / 3),
    ("qr", "dorgqr_"): (2, 2 * M * N**2 - 2 * N**3 / 3 + 2 * N**2 - M * N - 4 * N / 3),
    ("eigh", "dsyevd_"): (2, 4 * N**3 / 3 + 2 * N**3),
    ("eigvalsh", "dsyevd_"): (2, 4 * N**3 / 3),
    ("svd", "dgesdd_"): (2, 8 * N**3 / 3 + 4 * N**3),
    ("svdvals", "dgesdd_"): (2, 4 * M * N**2 - 4 * N**3 / 3),
}
PRODUCT = "import numpy\ndef product(a): a @ (a + 1)\nproduct(numpy.ones((9, 9)))"


def having(box, python, package="numpy"):
    question = f"import importlib.util as u; exit(not u.find_spec('{package}'))"
    if box.run(interpreter(python), "-c", question, check=False).returncode:
        pytest.skip(f"build/pythons/{python} has no {package}")
    return interpreter(python)


def library_work(report):
    """Calls and FLOPs by the script's function and the routine, but for copies."""
    found = {}
    for row in report["paths"]:
        own = [name[9:] for name in row["path"][1:] if name.startswith("__main__:")]
        if row["kind"] == "library" and own and not row["name"].endswith("copy_"):
            count, flops = found.get(key := (own[0], row["name"]), (0, 0))
            found[key] = (count + row["calls"], flops + (amount(row, "flops") or 0))
    return found


def rounded(work):
    return {key: (count, round(flops)) for key, (count, flops) in work.items()}


@EACH_NUMPY
def test_linear_algebra_has_its_flops_and_the_same_results(box, python):
    plain = box.run(having(box, python), write(box, ALGEBRA))
    result, report = profile(box, python, ALGEBRA)
    assert (result.stdout, result.stderr, report["job"]["warnings"]) == (plain.stdout, "", [])
    assert library_work(report) == rounded(EXPECTED)


@pytest.mark.parametrize("python", ["debian", "newest"])
@pytest.mark.plain_only
def test_scipy_with_a_blas_of_its_own(box, python):
    source = f"""
        import numpy, scipy.linalg
        a = numpy.random.default_rng(1).random(({N}, {N}))
        def factor(): return scipy.linalg.lapack.dgetrf(a)[0] @ a
        def lowest(): return scipy.linalg.lapack.dsyevr(a, range="I", il=1, iu=5)[1]
        print(factor().tobytes(), lowest().tobytes())
    """
    plain = box.run(having(box, python, "scipy"), write(box, source))
    result, report = profile(box, python, source)
    assert result.stdout == plain.stdout
    expected = {
        ("factor", "dgetrf_"): (1, LU),
        ("factor", "cblas_dgemm"): (1, 2 * N**3),
        ("lowest", "dsyevr_"): (1, 4 * N**3 / 3 + 2 * N**2 * 5),
    }
    assert library_work(report) == rounded(expected)


@pytest.mark.parametrize(
    ("options", "env", "products", "has_io"),
    [
        ([], {}, 1, False),
        (["--wrap", "blas,io"], {}, 1, True),
        ([], {"PERFD_WRAP": "io"}, 1, True),
        (["--no-blas"], {}, 0, False),
    ],
)
def test_blas_goes_with_other_wrappers_or_stays_out(box, options, env, products, has_io):
    command = [interpreter("debian"), "-m", "perfd", "-o", "out", *options, write(box, PRODUCT)]
    box.run(*command, env=package_path(box) | env)
    counts = calls(box.json("report", "out"))
    assert (counts.get("cblas_dgemm", 0), "read" in counts) == (products, has_io)


@pytest.mark.parametrize("wrappers", ["blas", "io"])
def test_under_the_wrappers_of_perfctl_run_a_call_counts_once(box, wrappers):
    _, report = profile(box, "debian", PRODUCT, run_options=["--wrap", wrappers])
    assert library_work(report) == {("product", "cblas_dgemm"): (1, 2 * 9**3)}


def test_spawned_workers_have_their_blas_calls(box):
    source = """
        import multiprocessing
        def product():
            import numpy
            numpy.ones((9, 9)) @ numpy.ones((9, 9))
        if __name__ == "__main__":
            multiprocessing.get_context("spawn").Process(target=product).start()
    """
    _, report = profile(box, "debian", source)
    rows = [row for row in report["paths"] if row["name"] == "cblas_dgemm"]
    assert [(row["path"][-2].split(":")[1], row["calls"]) for row in rows] == [("product", 1)]
