"""The fixtures of the end-to-end tests, which run against the installation in PERFD_PREFIX."""

import contextlib
import os
import resource
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path

import hypothesis
import pytest
from playwright.sync_api import Browser, Page

pytest.register_assert_rewrite("harness")

from harness import PROJECT, Installation, Sandbox, processes, selection  # noqa: E402
from harness.browser import chromium, watched_page  # noqa: E402
from kits.shared_node import Node, copy_for_all  # noqa: E402
from promises.answers import checked_json  # noqa: E402

hypothesis.settings.register_profile(
    "perfd",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("perfd")


@pytest.hookimpl(tryfirst=True)  # before -m looks at the markers
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    selection.mark_repeats(items, has_all_cases=not any("[" in word for word in config.args))
    selection.put_long_files_first(items)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--schemas", action="store_true", help="give every test the marker `schemas`")


@pytest.hookimpl(wrapper=True)  # not a fixture, which those of a whole file would come before
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, object, object]:
    with pytest.MonkeyPatch.context() as patch:
        if item.config.getoption("schemas") or item.get_closest_marker("schemas"):
            patch.setattr(processes.Result, "json", checked_json)
        return (yield)


@pytest.fixture(scope="session")
def installation(tmp_path_factory: pytest.TempPathFactory) -> Installation:
    processes.adopt_orphans()
    processes.restore_signals()
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    prefix = Path(os.getenv("PERFD_PREFIX") or PROJECT / "build" / "test" / "prefix")
    programs = os.getenv("PERFD_TEST_PROGRAMS") or tmp_path_factory.mktemp("programs")
    return Installation(prefix.resolve(), Path(programs).resolve())


def _sandbox(installation: Installation, request: pytest.FixtureRequest) -> Iterator[Sandbox]:
    failed_before = request.session.testsfailed
    sandbox = Sandbox(installation)
    yield sandbox
    sandbox.close(keep=request.session.testsfailed > failed_before)


@pytest.fixture
def box(installation: Installation, request: pytest.FixtureRequest) -> Iterator[Sandbox]:
    """A sandbox of this test's own."""
    yield from _sandbox(installation, request)


@pytest.fixture(scope="module")
def module_box(installation: Installation, request: pytest.FixtureRequest) -> Iterator[Sandbox]:
    """A sandbox for a recording that all tests of a file read."""
    yield from _sandbox(installation, request)


@pytest.fixture
def daemon(box: Sandbox) -> int:
    """The pid of a daemon that is ready in `box`."""
    return box.start_daemon()


@pytest.fixture(scope="session")
def public_prefix(installation: Installation) -> Iterator[Path]:
    """The installation where other users can read it."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as other users")
    with tempfile.TemporaryDirectory(prefix="perfd-test-") as place:
        yield copy_for_all(installation, Path(place))


@pytest.fixture
def node(box: Sandbox, public_prefix: Path) -> Iterator[Node]:
    """Users who share a system daemon, which `node.start()` starts."""
    with contextlib.closing(Node(box, public_prefix)) as shared:
        yield shared


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """A page whose errors fail the test."""
    with watched_page(browser) as opened:
        yield opened
