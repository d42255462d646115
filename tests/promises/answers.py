"""Holds the JSON that other tests get from perfctl against the schemas."""

import json
import os

from . import schemas
from .tour import OTHER_NAMES

NAMES_A_CASE = {"kind", "mode", "operation", "scope", "state", "type", "verdict"}

_checked = set()


def reference_for(words):
    """None unless the words run a command of perfctl with --json."""
    names = [os.path.basename(word) for word in words]
    if "perfctl" not in names or "--json" not in words or "--" in words:
        return None
    rest = [word for word in words[names.index("perfctl") + 1 :] if word != "--json"]
    first, second, *_ = *rest, ""
    known = schemas.load()["commands.json"]["$defs"]
    name = f"{first}-{second}" if f"{first}-{second}" in known else OTHER_NAMES.get(first, first)
    return schemas.of_command(name) if name in known else None


def thinned(value, key=None):
    """Its shape, and itself with one item of each shape in a list, since validating is slow."""
    if isinstance(value, dict):
        parts = {name: thinned(item, name) for name, item in value.items()}
        shape = frozenset((name, part[0]) for name, part in parts.items())
        return ("object", shape), {name: part[1] for name, part in parts.items()}
    if isinstance(value, list):
        items = dict(map(thinned, value))
        return ("list", frozenset(items)), list(items.values())
    return (type(value), value if key in NAMES_A_CASE else None), value


def checked_json(result):
    """Stands in for Result.json."""
    answer = json.loads(result.stdout)
    if reference := reference_for(result.command):
        shape, sample = thinned(answer)
        if (reference, shape) not in _checked:
            faults = schemas.faults(reference, sample)
            assert not faults, "\n".join(faults[:10])
            _checked.add((reference, shape))
    return answer
