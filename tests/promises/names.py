"""The names that programs and scripts rely on, as an installation shows them, in groups."""

import re
import sys
from collections import defaultdict

from harness import PROJECT

from . import schemas

FILE = "names.txt"
KEYS_FILE = "keys.txt"

PYTHON_PROBE = """
import inspect, perfd, perfd.analysis

def show(group, name, thing):
    print(group, name)
    if inspect.isfunction(thing):
        for place, each in enumerate(inspect.signature(thing).parameters.values()):
            print(f"{group}.{name}()", each.name if each.kind > 1 else f"{place}:{each.name}")
    kind = thing if inspect.isclass(thing) else type(thing)
    if kind.__module__.startswith("perfd"):
        own = [base for base in kind.__mro__ if base.__module__.startswith("perfd")]
        members = {member for base in own for member in vars(base)}
        for member in {*members, *getattr(kind, "__dataclass_fields__", ())}:
            value = getattr(kind, member, None)
            if member[0] != "_" or member == "__call__":
                show(f"{group}.{name}", member, value if inspect.isfunction(value) else None)

for name in (*perfd.__all__, "open", "open_many", "Error"):
    show("perfd", name, getattr(perfd, name))
for name in perfd.analysis.__all__:
    show("perfd.analysis", name, getattr(perfd.analysis, name))
"""


def flags_in(text):
    starts = re.findall(r"^ +((?:-\w, +)?--[\w-]+)", text, re.MULTILINE)
    return {flag for start in starts for flag in start.replace(",", " ").split()}


def helps(box, command="perfctl"):
    """Yields each command, and its help. A word that begins an indented line may be one."""
    text = box.run(*command.split(), "--help", check=False).stdout
    if not re.search(rf"\AUsage:\s+{command}\b", text):
        return
    yield command, text
    words = re.findall(rf"^(?:  |.*\b{command} )([a-z]+)\b(?! --)", text, re.MULTILINE)
    for word in sorted(set(words) - {"perfctl", "help"}) if len(command.split()) < 3 else ():
        yield from helps(box, f"{command} {word}")


def flags(box):
    env = {"PYTHONPATH": box.installation.lib / "perfd" / "python"}
    found = {command: flags_in(text) for command, text in helps(box)}
    found["perfd"] = flags_in(box.run("perfd", "--help").stdout)
    launcher = box.run(sys.executable, "-m", "perfd", "--help", env=env)
    found["python -m perfd"] = flags_in(launcher.stdout)
    return {f"flags of {command}": names for command, names in found.items()}


def python_names(box):
    env = {"PYTHONPATH": box.installation.lib / "perfd" / "python"}
    groups = defaultdict(set)
    for line in box.run(sys.executable, "-c", PYTHON_PROBE, env=env).stdout.splitlines():
        group, name = line.split()
        groups[f"Python's {group}"].add(name)
    return groups


def strings(files, pattern):
    """The words that end a string in programs, or stand in scripts."""
    texts = (path.read_bytes() for path in files if path.is_file() and not path.is_symlink())
    return {
        word.decode() for text in texts for word in re.findall(pattern + rb"(?=[\0\"= ])", text)
    }


def installed(box):
    prefix, lib = box.installation.prefix, box.installation.lib
    header, module = ((prefix / "include" / name).read_text() for name in ("perfd.h", "perfd.f90"))
    code = [*prefix.glob("bin/*"), *lib.rglob("*.so*"), *lib.rglob("*.py"), *prefix.rglob("hooks")]
    settings = (PROJECT / "etc" / "perfd.conf").read_text()
    return {
        "programs": {path.name for path in prefix.glob("bin/*")},
        "libraries": {path.name for path in lib.glob("*.so.[0-9]")},
        "pkg-config": {path.stem for path in lib.glob("pkgconfig/*.pc")},
        "macros": set(re.findall(r"#define (PERFD_\w*[A-Z])\(", header)),
        "Fortran": set(re.findall(r"\w+", " ".join(re.findall(r"public ::(.*)", module)))),
        "variables": strings(code, rb"PERFD_[A-Z_]*[A-Z]"),
        "metrics": strings([prefix / "bin" / "perfd"], rb"p(?:erfd|rocess)_[a-z_]+"),
        "keys of perfd.conf": set(re.findall(r"^#([\w-]+) = ", settings, re.MULTILINE)),
    }


def gather(box):
    groups = defaultdict(set, installed(box) | flags(box) | python_names(box))
    run_flags = (flag for flag in groups["flags of perfctl run"] if flag.startswith("--"))
    groups["variables"] |= {f"PERFD_{flag[2:].upper().replace('-', '_')}" for flag in run_flags}
    for row in box.json("sql")["rows"]:
        groups[f"view {row['view']}"] = set(row["columns"].split(", "))
    for name, schema in schemas.load().items():
        for place, key in schemas.listed(schema, name):
            groups[place].add(key)
    return groups


def keys_in(value):
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from [key] * key.isidentifier()
        yield from keys_in(item)
    for item in value if isinstance(value, list) else ():
        yield from keys_in(item)


def keys_seen(answers):
    """A schema cannot tell that an optional key has gone. Verdicts may change, so are left out."""
    groups = defaultdict(set)
    for reference, answer in answers:
        if not reference.endswith(("/why", "/anomalies")):
            groups[reference] |= set(keys_in(answer))
    return groups


def only_documented(groups):
    """What is merely a string in a program is promised if the manual names it."""
    manual = " ".join(path.read_text() for path in PROJECT.glob("docs/**/*.md"))
    words = set(re.findall(r"\w+", manual))
    return groups | {group: groups[group] & words for group in ("variables", "metrics")}


def write(path, groups):
    path.write_text("".join(f"{g}: {' '.join(sorted(groups[g]))}\n" for g in sorted(groups)))


def missing(path, groups):
    lines = (line.partition(": ") for line in path.read_text().splitlines())
    lost = {group: set(names.split()) - groups.get(group, set()) for group, _, names in lines}
    return {group: names for group, names in lost.items() if names}
