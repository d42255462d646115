"""The harness must be able to fail a test, and must leave no process behind."""

import copy
import shutil

import pytest

from harness import Sandbox, is_alive

pytestmark = pytest.mark.plain_only

FAULTS = {
    "heap-buffer-overflow": "char *volatile p = malloc(1); return p[argc];",
    "signed-integer-overflow": "volatile int i = 0x7fffffff; i += argc;",
    "memory leaks": "for (int i = 0; i < 9; i++) { void *volatile p = malloc(9); (void)p; }",
}


@pytest.mark.parametrize("report", FAULTS)
def test_a_sanitizers_report_fails_the_test_though_nobody_reads_it(installation, tmp_path, report):
    source = tmp_path / "perfd.c"
    source.write_text(f"#include <stdlib.h>\nint main(int argc, char **v) {{ {FAULTS[report]} }}")
    flags = ["-w", "-fsanitize=address,undefined", "-fno-sanitize=object-size"]
    program = installation.compile(source, link=None, flags=flags)
    sanitized = copy.copy(installation)
    sanitized.sanitized = True
    box = Sandbox(sanitized)
    box.run("sh", "-c", '"$0" 2>/dev/null; true', program)
    with pytest.raises(AssertionError, match=report):
        box.close()
    shutil.rmtree(box.root)


def test_closing_a_sandbox_ends_its_detached_processes_and_no_others(box, daemon):
    inner = Sandbox(box.installation)
    detached = inner.start_daemon()
    inner.close()
    assert not is_alive(detached)
    assert is_alive(daemon)
