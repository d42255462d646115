"""What the tests of library wrapping have in common."""

from harness import PROJECT

SOURCES = PROJECT / "tests" / "programs" / "wrap"


def build_library(box, source, name, *flags):
    """Build a shared library in the sandbox's working directory, and return its path."""
    path = box.work / name
    path.parent.mkdir(exist_ok=True)
    compiler = "g++" if source.endswith(".cpp") else "gcc"
    box.run(compiler, "-shared", "-fPIC", "-O2", SOURCES / source, "-o", path, *flags)
    return path


def measure(box, wrappers, *command, **options):
    """Run a command with wrappers. Returns its result and its experiment directory."""
    directory = box.work / f"wrapped-{len(list(box.work.glob('wrapped-*')))}"
    run = ["run", "-q", "-o", directory, "--wrap", wrappers, "--", *command]
    return box.perfctl(*run, **options), directory


def unchanged(box, wrappers, *command, **options):
    """The experiment directory of a command that must print the same with wrappers as without."""
    plain = box.run(*command, **options)
    wrapped, directory = measure(box, wrappers, *command, **options)
    assert wrapped.stdout == plain.stdout
    return directory


def amount(row, counter):
    """A row's own amount; None where it has none."""
    return (row["counters"].get(counter) or {}).get("exclusive") or None
