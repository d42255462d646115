"""Completion: perfctl's answers, and the Tab key in real shells."""

import re
import signal

import pytest

from harness import need, wait_for
from harness.terminal import Terminal
from kits.manual import all_helps, completions


@pytest.fixture(scope="module")
def box(module_box):
    """With one job, whose command line is no text for a terminal."""
    module_box.start_daemon()
    module_box.perfctl("run", "-o", "first try", "--", "true", "a:b\\\n\x1b[31m$(touch owned)")
    module_box.stop_daemon()
    (module_box.work / "hot.filter").touch()
    return module_box


@pytest.mark.parametrize(
    ("line", "kind", "offered"),
    [
        ("ra", "nothing", "ranks"),
        ("no", "nothing", ""),
        ("nonsense ", "nothing", ""),
        ("help trace sto", "nothing", "stop"),
        ("lines ", "files", "1 on off"),
        ("lines on ", "files", "1"),
        ("report --tree ", "files", "1"),
        ("report --top 5 1 ", "nothing", ""),
        ("report --top ", "nothing", ""),
        ("report -- --", "files", ""),
        ("save 1 ", "directories", ""),
        ("diff 1 1 1 ", "files", "1"),
        ("html --against ", "files", "previous 1"),
        ("prune 1 ", "nothing", "1"),
        ("export -f hat", "nothing", "hatchet hatchet-literal"),
        ("filter suggest --format=", "nothing", "perfd scorep"),
        ("filter set hot", "files", ""),
        ("counters set 1 ipc,page", "nothing", "ipc,page_faults"),
        ("run --wrap io,b", "nothing", "io,blas"),
        ("run -o ", "directories", ""),
        ("run --trace last:1s -o x -- ls -", "command 7", ""),
        ("run --trace ls --", "command 3", ""),
    ],
)
def test_what_is_offered(box, line, kind, offered):
    assert completions(box, *line.split(" ")) == (kind, offered.split())


@pytest.mark.plain_only
def test_the_choices_in_the_help_are_offered_and_no_other_words_of_it(box):
    checked, offered = set(), set()
    for name, text in all_helps(box).items():
        for option, meaning in re.findall(r"^ .{3,5}(--[a-z-]+) \S+  +(.*)", text, re.M):
            if (option, meaning) not in checked:
                checked.add((option, meaning))
                rows = box.perfctl("complete", *name.split(), option, "").stdout.splitlines()
                if choices := [row[:-1] for row in rows if row.endswith("\t")]:
                    offered.add(" ".join([option, *choices]))
    assert offered == {
        "--clock auto monotonic",
        "--format perfd scorep",
        "--groups usr python lib com mpi omp kokkos",
        "--hang-action report kill",
        "--language c c++",
        "--precision single double",
        "--resources threads ranks",
        "--sample pc stacks",
        "--sort overhead visits self per-visit trace max-rank name",
        "--sort self total calls sent max imbalance longest name",
        "--state running finished failed killed",
        "--time-unit s ms us ns",
        "--vector-unit AVX-512 AVX2 AVX SSE2 portable",
    }


@pytest.mark.parametrize("option", ["--rank", "--ranks"])
def test_both_spellings_of_ranks_are_taken(box, option):
    assert box.json("report", option, "0")["selected_ranks"] == 1
    refused = box.perfctl("trace", "start", option, "0", check=False)
    assert refused.returncode == 1 and "unknown option" not in refused.stderr


SHELLS = {
    "bash": (
        ["--norc"],
        "source /usr/share/bash-completion/bash_completion; XDG_DATA_DIRS={share}:/usr/share",
    ),
    "zsh": (
        ["-f"],
        "fpath+=({share}/zsh/site-functions); autoload compinit; compinit -u -D; bindkey -e",
    ),
}
TYPED = {
    "perfctl stac\t": "perfctl stacks",
    "perfctl filter sug\t--per-\t": "perfctl filter suggest --per-visit",
    "perfctl prune \t": "perfctl prune 1",
    "perfctl why fir\t": r"perfctl why first\ try/",
    "perfctl export --format=cub\t": "perfctl export --format=cubex",
    "perfctl run --export csv,fol\t": "perfctl run --export csv,folded",
    "perfctl run --filter=ho\t": "perfctl run --filter=hot.filter",
    "perfctl run --trace last:1s --slice=1s -- perfctl doc\t": "-- perfctl doctor",
    "perfctl run perfd-instr\t": "perfctl run perfd-instrument",
    "perfd --det\t": "perfd --detach",
}


@pytest.mark.plain_only
@pytest.mark.parametrize("shell", SHELLS)
def test_the_tab_key(box, shell):
    flags, setup = SHELLS[shell]
    terminal = Terminal(box, need(shell), *flags, size=(200, 30))
    terminal.press(
        setup.format(share=box.installation.bin.parent / "share") + "; PS1='> '", "Enter"
    )
    terminal.expect(r"^>")
    for typed, completed in TYPED.items():
        terminal.press(typed)
        terminal.expect(rf"^>.* {re.escape(completed)}$")
        terminal.press("C-u", "C-l")
        terminal.expect(r"\A>\s*\Z")
    if shell == "zsh":
        terminal.press("perfctl html --against \t")
        terminal.expect(r"^1 +-- finished: true .*a:b.*touch owned")
    assert not (box.work / "owned").exists()


@pytest.mark.plain_only
def test_a_stopped_daemon_does_not_freeze_the_shell(box):
    env = {"PERFD_RUNTIME_DIR": box.root / "other"}
    daemon = box.spawn("perfd", env=env)
    wait_for(lambda: box.perfctl("status", env=env, check=False).returncode == 0, "the daemon")
    daemon.signal(signal.SIGSTOP)
    answer = box.perfctl("complete", "report", "", env=env)
    daemon.signal(signal.SIGKILL)
    assert (answer.stdout, answer.stderr) == ("files\n", "")  # other commands tell of a timeout
