"""The table of BLAS and LAPACK routines.

Counts are C expressions in the arguments' names. The BLAS have their customary counts, such as 2mnk
for gemm; LAPACK has those of its Working Note 41. `elements` counts each operand once if it is read
and once if it is written.
"""

from __future__ import annotations

from typing import NamedTuple


class Routine(NamedTuple):
    names: list[str]
    arguments: str  # Fortran's; generate_blas.py says what each name means
    multiplications: str = "0"
    additions: str = "0"
    elements: str = "0"
    when: str = "1"  # otherwise the routine returns early, or the formula does not hold
    multiplication_flops: int = 6  # in a complex routine; 2 where one factor is real


def each(*groups: str) -> list[str]:
    """each("sd symv", "cz hemv") is ssymv, dsymv, chemv and zhemv."""
    return [letter + group.split()[1] for group in groups for letter in group.split()[0]]


def fused(names: list[str], arguments: str, pairs: str, elements: str, when: str = "1") -> Routine:
    """A routine that does `pairs` multiplications and as many additions."""
    return Routine(names, arguments, pairs, pairs, elements, when)


XY = "x incx y incy"

LEVEL_1 = [
    fused(each("sdcz axpy"), f"n alpha {XY}", "n", "3 * n", "alpha"),
    fused([*each("sd dot"), "dsdot"], f"n {XY}", "n", "2 * n"),
    fused(each("cz dotu", "cz dotc"), f"n {XY}", "n", "2 * n"),
    fused(["sdsdot"], f"n real_b {XY}", "n", "2 * n"),
    Routine(each("sdcz scal"), "n alpha x stride", "n", "0", "2 * n"),
    Routine(["csscal", "zdscal"], "n real_alpha x stride", "n", "0", "2 * n", "1", 2),
    Routine(each("sdcz copy"), f"n {XY}", elements="2 * n"),
    Routine(each("sdcz swap"), f"n {XY}", elements="4 * n"),
    Routine(["snrm2", "dnrm2", "scnrm2", "dznrm2"], "n x stride", "n", "n", "n", "1", 2),
    Routine(["sasum", "dasum", "scasum", "dzasum"], "n x stride", "0", "n", "n"),
    Routine(["isamax", "idamax", "icamax", "izamax"], "n x stride", elements="n"),
    Routine(["srot", "drot", "csrot", "zdrot"], f"n {XY} c s", "4 * n", "2 * n", "4 * n", "1", 2),
    Routine(each("sd rotm"), f"n {XY} param"),
    Routine(each("sdcz rotg"), "a b c s"),
    Routine(each("sd rotmg"), "d1 d2 x1 y1 param"),
]

GENERAL_BAND = "(least(m, n) + below(m, n, kl) + below(n, m, ku))"
BAND = "below(n, n, k)"
X_AND_Y = "(trans == 'N' ? n : m) + (1 + beta) * (trans == 'N' ? m : n)"
UPDATE = "x incx beta y incy"
TRIANGULAR = "uplo trans diag n"


def triangular_vector(stem: str, matrix: str, off_diagonal: str) -> Routine:
    return Routine(
        each(f"sdcz {stem}mv", f"sdcz {stem}sv"),
        f"{TRIANGULAR} {matrix} x incx",
        f"{off_diagonal} + n",
        off_diagonal,
        f"{off_diagonal} + 3 * n",
    )


def symmetric_vector(real: str, hermitian: str, matrix: str) -> list[Routine]:
    """The routines for a full or a packed symmetric matrix."""
    both = each(f"sd {real}r2", f"cz {hermitian}r2")
    return [
        fused(
            each(f"sd {real}mv", f"cz {hermitian}mv"),
            f"uplo n alpha {matrix} {UPDATE}",
            "n * n",
            "triangle(n) + (2 + beta) * n",
            "alpha",
        ),
        fused(
            each(f"sd {real}r", f"cz {hermitian}r"),
            f"uplo n real_alpha x incx {matrix}",
            "triangle(n)",
            "2 * triangle(n) + n",
            "alpha",
        ),
        fused(both, f"uplo n alpha {XY} {matrix}", "n * (n + 1)", "n * (n + 3)", "alpha"),
    ]


LEVEL_2 = [
    fused(
        each("sdcz gemv"),
        f"trans m n alpha a lda {UPDATE}",
        "m * n",
        f"m * n + {X_AND_Y}",
        "alpha && m && n",
    ),
    fused(
        each("sdcz gbmv"),
        f"trans m n kl ku alpha a lda {UPDATE}",
        GENERAL_BAND,
        f"{GENERAL_BAND} + {X_AND_Y}",
        "alpha && m && n",
    ),
    fused(
        each("sd sbmv", "cz hbmv"),
        f"uplo n k alpha a lda {UPDATE}",
        f"n + 2 * {BAND}",
        f"{BAND} + (3 + beta) * n",
        "alpha",
    ),
    fused(
        each("sd ger", "cz geru", "cz gerc"),
        f"m n alpha {XY} a lda",
        "m * n",
        "2 * m * n + m + n",
        "alpha && m && n",
    ),
    *symmetric_vector("sy", "he", "a lda"),
    *symmetric_vector("sp", "hp", "ap"),
    triangular_vector("tr", "a lda", "triangle(n - 1)"),
    triangular_vector("tp", "ap", "triangle(n - 1)"),
    triangular_vector("tb", "k a lda", BAND),
]

ORDER = "(side == 'L' ? m : n)"


def rank_k(names: list[str], operands: str, factors: int) -> Routine:
    return fused(
        names,
        f"uplo trans n k {operands} c ldc",
        f"{factors} * k * triangle(n)",
        f"{factors} * n * k + (1 + beta) * triangle(n)",
        "alpha && k",
    )


LEVEL_3 = [
    fused(
        each("sdcz gemm"),
        "transa transb m n k alpha a lda b ldb beta c ldc",
        "m * n * k",
        "m * k + k * n + (1 + beta) * m * n",
        "alpha && m && n && k",
    ),
    fused(
        each("sdcz symm", "cz hemm"),
        "side uplo m n alpha a lda b ldb beta c ldc",
        f"m * n * {ORDER}",
        f"triangle({ORDER}) + (2 + beta) * m * n",
        "alpha && m && n",
    ),
    rank_k(each("sdcz syrk"), "alpha a lda beta", 1),
    rank_k(each("cz herk"), "real_alpha a lda real_beta", 1),
    rank_k(each("sdcz syr2k"), "alpha a lda b ldb beta", 2),
    rank_k(each("cz her2k"), "alpha a lda b ldb real_beta", 2),
    Routine(
        each("sdcz trmm", "sdcz trsm"),
        "side uplo transa diag m n alpha a lda b ldb",
        f"m * n * ({ORDER} + 1) / 2",
        f"m * n * ({ORDER} - 1) / 2",
        f"triangle({ORDER}) + 2 * m * n",
        "alpha && m && n",
    ),
]

# Pairs of multiplications and additions. P and Q are the shorter and the longer side of a matrix.
P, Q = "least(m, n)", "(m + n - least(m, n))"
LU_UPDATES = f"({Q} * {P} * {P} / 2 - {P} * {P} * {P} / 6)"
LU = (
    f"{LU_UPDATES} + {Q} * {P} / 2 - {P} * {P} / 2 + 2 * {P} / 3",
    f"{LU_UPDATES} - {Q} * {P} / 2 + {P} / 6",
)
SQUARE_LU = ("n * n * n / 3 + 2 * n / 3", "n * n * n / 3 - n * n / 2 + n / 6")
LU_SOLVE = ("nrhs * n * n", "nrhs * n * (n - 1)")
CHOLESKY = ("n * (n + 1) * (n + 2) / 6", "n * (n * n - 1) / 6")
CHOLESKY_SOLVE = ("nrhs * n * (n + 1)", "nrhs * n * (n - 1)")
REFLECTIONS = f"({Q} * {P} * {P} - {P} * {P} * {P} / 3)"
QR = (
    f"{REFLECTIONS} + (m > n ? m * n + n * n / 2 : 2 * m * n - m * m / 2) + 23 * {P} / 6",
    f"{REFLECTIONS} + (m > n ? n * n / 2 : m * n - m * m / 2) + 5 * {P} / 6",
)
RQ = (
    f"{REFLECTIONS} + (m > n ? m * n + n * n / 2 : 2 * m * n - m * m / 2) + 29 * {P} / 6",
    f"{REFLECTIONS} + (m > n ? m * n - n * n / 2 : m * m / 2) + 5 * {P} / 6",
)
FORM_Q = "(2 * m * n * k - (m + n) * k * k + 2 * k * k * k / 3)"
APPLY_Q = "(2 * m * n * k - (side == 'L' ? n : m) * k * k)"
WORK = "work lwork info"


def both(first: tuple[str, str], second: tuple[str, str]) -> tuple[str, str]:
    return f"{first[0]} + {second[0]}", f"{first[1]} + {second[1]}"


def eigenvalues(stem: str, arguments: str, vectors: str) -> list[Routine]:
    """A reduction to tridiagonal form, and carrying `vectors` back through it."""
    columns = f"(jobz == 'V' ? {vectors} : 0)"
    pairs, elements = f"2 * n * n * n / 3 + n * n * {columns}", f"triangle(n) + n * {columns}"
    return [
        fused(each(names), f"{arguments} work lwork {more} iwork liwork info", pairs, elements)
        for names, more in [(f"sd sy{stem}", ""), (f"cz he{stem}", "rwork lrwork")]
    ]


def singular_values(precisions: str, more: str, ratio: str) -> Routine:
    """A reduction to bidiagonal form, and carrying the vectors back through it. A matrix whose
    sides differ by `ratio` or more is first made square by a QR factorisation."""
    cube, columns = f"{P} * {P} * {P}", f"(jobz == 'A' ? {Q} : {P})"
    is_long = f"{Q} >= (double)(int64_t)({P} * {ratio})"
    reduction = f"({is_long} ? {REFLECTIONS} + 4 * {cube} / 3 : 2 * {REFLECTIONS})"
    long_side = f"(2 * {Q} - {P}) * {columns} * {P} + ({is_long} ? 5 * {cube} / 3 : 0)"
    return fused(
        each(f"{precisions} gesdd"),
        f"jobz m n a lda s u ldu vt ldvt work lwork {more} iwork info",
        f"{reduction} + (jobz == 'N' ? 0 : {long_side} + {cube})",
        f"m * n + (jobz == 'N' ? 0 : {Q} * {columns} + {P} * {P})",
    )


# The leading terms of the steps that the sizes decide. The iteration between them is left out.
SPECTRAL = [
    *eigenvalues("evd", "jobz uplo n a lda w", "n"),
    *eigenvalues("evr", "jobz range uplo n a lda vl vu il iu abstol m w z ldz isuppz", "m"),
    singular_values("sd", "", "11 / 6"),
    singular_values("cz", "rwork", "17 / 9"),
]

LAPACK = [
    *SPECTRAL,
    Routine(each("sdcz getrf", "sdcz getf2"), "m n a lda ipiv info", *LU, "2 * m * n"),
    Routine(
        each("sdcz getrs"),
        "trans n nrhs a lda ipiv b ldb info",
        *LU_SOLVE,
        "n * n + 2 * n * nrhs",
        "nrhs",
    ),
    Routine(
        each("sdcz gesv"),
        "n nrhs a lda ipiv b ldb info",
        *both(SQUARE_LU, LU_SOLVE),
        "2 * n * (n + nrhs)",
    ),
    Routine(
        each("sdcz getri"),
        f"n a lda ipiv {WORK}",
        "2 * n * n * n / 3 + n * n / 2 + 5 * n / 6",
        "2 * n * n * n / 3 - 3 * n * n / 2 + 5 * n / 6",
        "2 * n * n",
    ),
    Routine(each("sdcz potrf", "sdcz potf2"), "uplo n a lda info", *CHOLESKY, "2 * triangle(n)"),
    Routine(each("sdcz pptrf"), "uplo n ap info", *CHOLESKY, "2 * triangle(n)"),
    Routine(
        each("sdcz potrs"),
        "uplo n nrhs a lda b ldb info",
        *CHOLESKY_SOLVE,
        "triangle(n) + 2 * n * nrhs",
        "nrhs",
    ),
    Routine(
        each("sdcz posv"),
        "uplo n nrhs a lda b ldb info",
        *both(CHOLESKY, CHOLESKY_SOLVE),
        "2 * triangle(n) + 2 * n * nrhs",
    ),
    Routine(
        each("sdcz potri"),
        "uplo n a lda info",
        "n * n * n / 3 + n * n + 2 * n / 3",
        "n * n * n / 3 - n * n / 2 + n / 6",
        "2 * triangle(n)",
    ),
    Routine(
        each("sdcz trtri"),
        "uplo diag n a lda info",
        "n * (n + 1) * (n + 2) / 6",
        "n * (n - 1) * (n - 2) / 6",
        "2 * triangle(n)",
    ),
    Routine(
        each("sdcz trtrs"),
        f"{TRIANGULAR} nrhs a lda b ldb info",
        "nrhs * triangle(n)",
        "nrhs * triangle(n - 1)",
        "triangle(n) + 2 * n * nrhs",
        "nrhs",
    ),
    Routine(each("sdcz geqrf", "sdcz geqlf"), f"m n a lda tau {WORK}", *QR, f"2 * m * n + {P}"),
    Routine(each("sdcz gerqf", "sdcz gelqf"), f"m n a lda tau {WORK}", *RQ, f"2 * m * n + {P}"),
    Routine(
        each("sd orgqr", "cz ungqr"),
        f"m n k a lda tau {WORK}",
        f"{FORM_Q} + 2 * n * k - k * k - 5 * k / 3",
        f"{FORM_Q} + n * k - m * k + k / 3",
        "m * k + m * n + k",
    ),
    Routine(
        each("sd ormqr", "cz unmqr"),
        f"side trans m n k a lda tau c ldc {WORK}",
        f"{APPLY_Q} + (side == 'L' ? 2 * n * k : m * k + n * k - triangle(k - 1))",
        f"{APPLY_Q} + (side == 'L' ? n : m) * k",
        f"{ORDER} * k - triangle(k - 1) + 2 * m * n",
        "m && n && k",
    ),
]

# Other routines, whose work mostly depends on the data, are timed but not counted. Each has the
# number of its arguments, with the hidden lengths of its strings, in the precision that has most.
UNCOUNTED = {
    "sdcz": """
        bdsqr:16 gbcon:13 gbsv:10 gbtrf:8 gbtrs:12 gebak:12 gebal:9 gebrd:11 gecon:10 geequ:10
        geequb:10 gees:17 geev:16 geevx:27 gehrd:9 gels:12 gelsd:15 gelss:14 gelsy:14 gemqrt:16
        geqp3:10 geqr2:7 geqrfp:8 geqrt:9 gerfs:18 gesc2:7 gesvd:17 gesvx:25 getc2:6
        gges:24 ggev:19 ggevx:33 gglse:13 gtsv:8 gtsvx:24 gttrf:7 gttrs:12 hseqr:16 lacpy:8 lange:7
        lansy:8 larf:10 larfb:19 larfg:5 larft:11 laset:8 laswp:7 lauum:6 pbsv:10 pbtrf:7 pbtrs:10
        pftrf:7 pftri:7 pftrs:10 pocon:10 porfs:17 posvx:23 ppcon:9 ppsv:8 pptri:5 pptrs:8 pstf2:10
        pstrf:10 pteqr:9 ptsv:7 ptsvx:18 pttrf:4 pttrs:9 spsv:9 sptrf:6 sptri:7 stedc:14 stein:13
        stemr:23 steqr:9 sycon:11 syconv:10 syequb:10 sysv:12 sysvx:22 sytf2:7 sytrf:9 sytri:8
        sytrs:10 tbtrs:14 tfsm:16 tfttp:8 tfttr:9 tgexc:16 tgsen:25 tpmqrt:19 tpqrt:12 tpttf:8
        tpttr:7 trcon:13 trevc:17 trexc:11 trsen:20 trsyl:15 trttf:9 trttp:7 tzrzf:8
    """,
    "cz": """
        hbevd:18 hbevx:26 hbgv:17 hecon:10 heequb:10 heev:12 heevx:24 hegst:9
        hegv:15 hegvd:18 hegvx:27 hesv:12 hesvx:22 hetrd:11 hetrf:9 hetri:8 hetrs:10 hfrk:13 hpev:12
        hpevd:16 hpevx:22 hpgv:14 hpgvx:24 hptrf:6 hptri:7 lanhe:8 rot:7 uncsd:38 ungbr:11 unghr:9
        unglq:9 ungrq:9 ungtr:9 unmbr:17 unmhr:16 unmlq:15 unmrz:16 unmtr:16
    """,
    "sd": """
        bdsdc:16 gejsv:25 gesvj:17 orcsd:36 orgbr:11 orghr:9 orglq:9 orgrq:9 orgtr:9 ormbr:17
        ormhr:16 ormlq:15 ormrz:16 ormtr:16 sbev:13 sbevd:16 sbevx:25 sbgv:16 sfrk:13 spev:11
        spevd:14 spevx:21 spgv:13 spgvx:23 stebz:20 sterf:4 stev:9 stevd:12 stevr:22 stevx:20
        syev:11 syevx:23 sygst:9 sygv:14 sygvd:16 sygvx:26 sytrd:11
    """,
}
