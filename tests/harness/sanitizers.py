"""Running a sanitizer build so that no report goes unnoticed."""

import re
from collections.abc import Iterable
from pathlib import Path

# Most processes are other people's programs with the client inside. Their leaks are not ours,
# and their signals must reach them as they would without a sanitizer.
_EVERYONE = (
    "detect_leaks=0:handle_segv=0:handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0:"
    "allocator_may_return_null=1:verify_asan_link_order=0:alloc_dealloc_mismatch=0"
)
_OUR_PROGRAMS = "detect_leaks=1 handle_segv=1 handle_sigbus=1 handle_sigfpe=1 handle_abort=1\n"
# Open MPI 4's mpirun races with itself over the text of a message such as MPI_Abort's.
_SUPPRESSIONS = "interceptor_via_lib:mca_rml_oob.so\n"
# perfd's client is never inside these, and its compiler wrappers are linked with libasan.
_TOOLS = re.compile(
    r"gcc|g\+\+|gfortran|clang(\+\+)?|mpi(cc|cxx|f90)\.\w+|ccache|otf2-print"
    r"|perfd-(cc|c\+\+|fc|mpi\w+|instrument)"
)
_REPORT = re.compile(r"(ERROR|SUMMARY): \w+Sanitizer|Sanitizer: CHECK failed|:\d+: runtime error: ")


def environment(folder: Path, preload: str) -> dict[str, str]:
    """Variables that send the reports of all processes to files in `folder`."""
    for program in ("perfd", "perfctl"):
        (folder / f"{program}.options").write_text(_OUR_PROGRAMS)
    (folder / "suppressions").write_text(_SUPPRESSIONS)
    files = f"suppressions={folder}/suppressions:include_if_exists={folder}/%b.options"
    log = f"log_path={folder}/sanitizer"
    return {
        "LD_PRELOAD": preload,
        "ASAN_OPTIONS": f"{_EVERYONE}:{log}:{files}",
        # Beside libasan, UBSan reports on stderr, and only its summary reaches the file.
        "UBSAN_OPTIONS": f"print_stacktrace=1:print_summary=1:report_error_type=1:{log}",
        "G_SLICE": "always-malloc",
    }


def is_only_slowed(program: object) -> bool:
    """Whether preloading libasan into this command would check nothing."""
    return bool(_TOOLS.fullmatch(Path(str(program)).name))


def reports(logs: Iterable[Path]) -> list[str]:
    found = []
    for log in logs:
        text = log.read_text(errors="replace")
        if match := _REPORT.search(text):
            found.append(f"{log}:\n{text[max(match.start() - 200, 0) :][:6000]}")
    return found
