"""scripts/layers.py passes a small tree that keeps the rules, and names each way to break them."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.plain_only

CHECK = Path(__file__).parents[1] / "scripts/layers.py"
TREE = {
    "docs/architecture.md": """\
| folder | holds | uses |
|---|---|---|
| `lib/base/` | | libc |
| `lib/model/` | | `lib/base/` |
| `one/`, `other/` | adapters | `lib/model/job.h` |
| `cli/` | `perfctl`, and in `nodes/` more | `lib/model/` |
| `python/perfd/` | | |
| `python/perfd/analysis/` | | `python/perfd/` |
""",
    "lib/base/text.h": "#include <stdio.h>\n",
    "lib/model/job.h": '#include "lib/base/text.h"\n',
    "one/one.h": '#include "lib/model/job.h"\n',
    "other/other.c": "",
    "cli/run.h": '#include "lib/base/text.h"\n',
    "cli/nodes/node.h": '#include "cli/run.h"\n#include "cli/slurm/slurm.h"\n',
    "cli/slurm/slurm.h": "",
    "tests/test.c": '#include "one/one.h"\n',
    "python/perfd/__init__.py": "from ._api import begin\n",
    "python/perfd/_api.py": "if TYPE_CHECKING:\n    import perfd\ndef open():\n    import perfd\n",
    "python/perfd/analysis/__init__.py": "from .. import _api\n",
    "web/local.mk": "WEB_JS = web/dom.js web/shell.js\n",
    "web/dom.js": "const h = (draw) => ({ draw, shell: draw.shell }); // shell\n",
    "web/shell.js": "const shell = h(draw);\nfunction draw() {}\n",
}
BREAKS = [
    ("lib/base/text.h", '#include "lib/model/job.h"', "text.h:2: lib/base/ may not use lib/model/"),
    ("lib/model/job.h", '# include "../../cli/run.h"', "job.h:2: lib/model/ may not use cli/run.h"),
    ("other/other.c", "#include <one/one.h>", "other.c:1: other/ may not use one/one.h"),
    ("one/one.h", '#include "lib/base/text.h"', "one.h:2: one/ may not use lib/base/text.h"),
    ("lib/new/new.c", '#include "lib/base/text.h"', "new.c:1: its folder has no row"),
    ("docs/architecture.md", "| `web/` | | `web/dom.js` |", "web/dom.js, which is in no earlier"),
    ("docs/architecture.md", "| `gone/` | | |", "there is no gone/"),
    ("python/perfd/_api.py", "import perfd.analysis", "_api.py:5: python/perfd/ may not use"),
    ("web/dom.js", "const redraw = () => draw();", "dom.js:2: draw is in web/shell.js"),
    ("web/dom.js", "const parts = { shell };", "dom.js:3: shell is in web/shell.js"),
]


def check(root, additions):
    for name, text in [*TREE.items(), *((name, f"{line}\n") for name, line in additions)]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        with (root / name).open("a") as file:
            file.write(text)
    return subprocess.run(
        [sys.executable, CHECK, root], capture_output=True, text=True, check=False
    )


def test_a_tree_that_keeps_the_rules_passes(tmp_path):
    result = check(tmp_path, [])
    assert (result.returncode, result.stderr) == (0, "")


def test_each_backward_use_is_named(tmp_path):
    result = check(tmp_path, [(name, line) for name, line, _ in BREAKS])
    assert result.returncode == 1
    assert [said for _, _, said in BREAKS if said not in result.stderr] == []


@pytest.mark.parametrize("header", ["cli/slurm/slurm.h", "cli/run.h"])
def test_cycles_that_the_table_allows_are_named(tmp_path, header):
    additions = [
        (header, '#include "cli/nodes/node.h"'),
        ("python/perfd/_api.py", "from . import begin"),
    ]
    cycles = check(tmp_path, additions).stderr.splitlines()
    assert [set(line.removeprefix("a cycle: ").split(" -> ")) for line in cycles] == [
        {"cli/nodes/", f"{Path(header).parent}/"},
        {"python/perfd/__init__.py", "python/perfd/_api.py"},
    ]
