"""The binary interface that the installed headers give to programs, by libabigail."""

import re

from harness import need

# Each library, and the header that says which of its symbols are public.
LIBRARIES = {"libperfd": "perfd.h", "libperfd-library": "perfd-wrap.h"}

ABIDW_OPTIONS = [
    *("--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-show-locs"),
    *("--no-elf-needed", "--no-parameter-names", "--short-locs", "--drop-undefined-syms"),
    *("--type-id-style", "hash"),
]


def describe(box, library, header):
    """The library's symbols that the header names, with their types, as XML."""
    public = "|".join(sorted(set(re.findall(r"\bperfd_\w+", header.read_text()))))
    rules = box.work / "private.suppr"
    rules.write_text(
        "".join(
            f"[suppress_{kind}]\n{name}_not_regexp = ^({public})$\ndrop = yes\n"
            for kind in ("function", "variable")
            for name in ("name", "symbol_name")
        )
    )
    text = box.run(need("abidw"), *ABIDW_OPTIONS, "--suppressions", rules, library).stdout
    # The rules miss thread-local symbols.
    return re.sub(rf" *<elf-symbol name='(?!({public})').*\n", "", text)


def describe_installed(box, name):
    header = box.installation.prefix / "include" / LIBRARIES[name]
    return describe(box, box.installation.lib / f"{name}.so", header)


def breaks(box, baseline, description):
    """abidiff's account of what has gone or changed, or "" if all is there as it was."""
    current = box.work / "current.abi"
    current.write_text(description)
    result = box.run(need("abidiff"), "--no-added-syms", baseline, current, check=False)
    return result.stdout + result.stderr if result.returncode else ""
