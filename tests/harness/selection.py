"""Which tests the sanitizer stage repeats, and the order in which files are handed out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pytest


def _has_wanted_values(item: pytest.Item) -> bool:
    """A marker of a whole file says nothing of the tests that lack its parameter."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    return all(
        given[name] in (wanted if isinstance(wanted, list) else [wanted])
        for marker in item.iter_markers("sanitize_with")
        for name, wanted in marker.kwargs.items()
        if name in given
    )


def _functions(items: Sequence[pytest.Item]) -> Iterator[list[pytest.Item]]:
    cases = defaultdict(list)
    for item in items:
        cases[item.nodeid.partition("[")[0]].append(item)
    yield from cases.values()


def mark_repeats(items: Sequence[pytest.Item], has_all_cases: bool) -> None:
    """Give `plain_only` to each case that `sanitize_with` or `sanitize_first` leaves out."""
    for cases in _functions(items):
        kept = [case for case in cases if _has_wanted_values(case)]
        if has_all_cases and not kept:
            raise pytest.UsageError(f"sanitize_with fits no case like {cases[0].nodeid}")
        if first := cases[0].get_closest_marker("sanitize_first"):
            kept = kept[: first.args[0]]
        for case in cases:
            if case not in kept:
                case.add_marker("plain_only")


def put_long_files_first(items: list[pytest.Item]) -> None:
    """A worker takes a whole file, so a long one at the end would leave the others idle."""
    lengths: Counter[object] = Counter()
    for item in items:
        slow = item.get_closest_marker("slow")
        lengths[item.path] += slow.kwargs.get("seconds", 10) if slow else 1
    items.sort(key=lambda item: -lengths[item.path])
