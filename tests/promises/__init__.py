"""What a release promises, and how it is frozen in tests/releases; see docs/compatibility.md."""

from harness import PROJECT

RELEASES = sorted((PROJECT / "tests" / "releases").glob("*"))
