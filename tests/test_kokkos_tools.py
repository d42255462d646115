"""Other Kokkos tools beside perfd. The truth is what a tool sees when it is the only one."""

import shlex

import pytest

from harness import calls
from kits.kokkos_kit import host, play, real_program, record, said, tool

EVERYTHING = (
    "metadata mesh fine, create 0 a, create 1 b, start 0, push step, start 1, begin 7Functor, "
    "allocate Cuda 1 64, end, reduce dot, scan prefix, fence mine, stop 0, copy Host Cuda 640, "
    "pop, stop 1, event mark, sync device field, modify host field, deallocate Cuda 1 64, destroy 0"
)


def without_position(lines):
    return [f"init {line.split()[2]}" if line.startswith("init") else line for line in lines]


@pytest.mark.parametrize("variable", ["KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"])
def test_two_tools_see_a_real_program_as_if_each_were_alone(box, variable):
    program, tools = real_program(box), {name: tool(box, name) for name in "ab"}
    run = record(box, program, env={variable: f"{tools['a']};{tools['b']}"})
    for name, path in tools.items():
        alone = said(box.run(program, env={"KOKKOS_PROFILE_LIBRARY": path}).stdout, name)
        assert len(alone) > 50
        assert without_position(run.said(name)) == without_position(alone)
    assert (calls(run.tree)["step", "sum"], run.warnings) == (1, [])


def test_two_tools_see_the_current_interface_as_if_each_were_alone(box):
    tools = {name: tool(box, name, "NO_FENCES") for name in "ab"}
    run = play(box, EVERYTHING, tools=tools.values())
    for name, path in tools.items():
        script = EVERYTHING.replace(", ", "\n")
        alone = said(box.run(host(box), input=script, env={"KOKKOS_TOOLS_LIBS": path}).stdout, name)
        assert any("Tool Requested Fence" in line for line in alone)
        assert without_position(run.said(name)) == without_position(alone)
    assert [row["name"] for row in run.tree["paths"] if row["kind"] == "fence"] == ["mine"]


def test_a_listed_tool_keeps_the_fences_of_regions(box):
    assert play(box, "push r, for k, pop", tools=[tool(box, "a")]).fences == 4
    assert play(box, "push r, for k, pop", tools=[tool(box, "a", "NO_FENCES")]).fences == 2


def test_a_tool_that_takes_the_interface_by_pointer_can_fence(box):
    assert play(box, "event e", tools=[tool(box, "a", "NO_FENCES", "POINTER")]).fences == 1


def test_a_tool_that_loads_its_child_keeps_it(box):
    run = play(box, "for k", tools=[tool(box, "a", "PARENT"), tool(box, "b"), tool(box, "c")])
    assert run.said("b") == ["init 2 20240906", "begin for 2000 2000001 k"]
    assert run.said("c")[0] == "init 3 20240906"
    assert [line.split()[0] for line in run.said("c")] == [
        "init",
        "args",
        "begin",
        "end",
        "finalize",
    ]


def test_a_tool_named_twice_is_one_tool(box):
    path, link = tool(box, "a"), box.work / "link.so"
    link.symlink_to(path)
    adapter = box.installation.lib / "libperfd-kokkos.so"
    run = play(box, "for k", tools=[path, adapter, link], env={"KOKKOS_PROFILE_LIBRARY": path})
    assert [line.split()[0] for line in run.said("a")] == [
        "init",
        "args",
        "begin",
        "end",
        "finalize",
    ]
    assert (calls(run.tree), run.warnings) == ({("k",): 1}, [])


@pytest.mark.parametrize(
    ("path", "reason"), [("./absent.so", "No such file"), ("libm.so.6", "no kokkosp_ functions")]
)
def test_a_tool_that_cannot_be_loaded_is_a_warning(box, path, reason):
    run = play(box, "for k", tools=[path, tool(box, "b")])
    assert calls(run.tree) == {("k",): 1}
    assert "end 2000" in run.said("b")
    assert len(run.warnings) == 1
    assert f"{path} was not loaded" in run.warnings[0]
    assert reason in run.warnings[0]


def test_one_pop_too_many_does_not_reach_a_tool(box):
    run = play(box, "push r, pop, pop", tools=[tool(box, "a")])
    assert run.said("a").count("pop") == 1


def test_tuning_reaches_every_tool_but_a_second_that_keeps_data(box):
    tools = [tool(box, "a"), tool(box, "b", "TUNER"), tool(box, "c", "TUNER")]
    run = play(box, "tune", tools=tools)
    assert run.said("a")[2:-1] == [
        "type size 1 3",
        "type tile 2 3",
        "context 5",
        "goal 5 2 1",
        "request 5 1 64 1",
        "result 5 fast 3",
    ]
    assert "owner b" in run.said("b")
    assert run.said("host") == [f"tile {8 + 1000 + 2000}"]
    assert f"{tools[2]} does not tune" in run.warnings[0]


def test_help_comes_from_perfd_and_from_the_tool(box):
    program = real_program(box)
    run = record(box, program, "--kokkos-tools-help", tools=[tool(box, "a")])
    assert "perfctl report" in run.stdout
    assert f"help {program}" in run.said("a")


def test_both_variables_get_the_same_list(box):
    env = {"KOKKOS_TOOLS_LIBS": "x.so;;y.so", "KOKKOS_PROFILE_LIBRARY": "y.so;z.so"}
    nested = box.perfctl("run", "--", "perfctl", "run", "--", "printenv", *env, env=env)
    adapter = box.installation.lib / "libperfd-kokkos.so.0"
    assert nested.stdout.splitlines() == [f"{adapter};x.so;y.so;z.so"] * 2


def test_a_tool_on_the_command_line_runs_beside_perfd(box):
    run = record(box, real_program(box), f"--kokkos-tools-library={tool(box, 'a')}")
    assert "push step" in run.said("a")
    assert (calls(run.tree)["step", "sum"], run.warnings) == (1, [])


def test_a_tool_on_a_command_line_in_a_script_runs_without_perfd(box):
    line = shlex.join([str(real_program(box)), f"--kokkos-tools-library={tool(box, 'a')}"])
    run = record(box, "sh", "-c", line)
    assert "push step" in run.said("a")
    assert any("Kokkos is not recorded" in warning for warning in run.warnings)


NEW, OLD = "KOKKOS_TOOLS_LIBS", "KOKKOS_PROFILE_LIBRARY"
SHOW_BOTH = f"""import ctypes, os
libc = ctypes.CDLL(None)
libc.getenv.restype = ctypes.c_char_p
kept = ctypes.create_string_buffer(os.environb.get(b"SETTING", b""))
CHANGE
print([(libc.getenv(name) or b"-").decode() for name in (b"{NEW}", b"{OLD}")])"""
CHANGES = {
    "script": "",
    "setenv": 'os.putenv(*os.environ["SETTING"].split("="))',
    "putenv": "libc.putenv(kept)",
}


@pytest.mark.parametrize(
    ("how", "variable", "value", "expected"),
    [
        ("script", NEW, "x.so", ["x.so", "-"]),
        ("script", OLD, "x.so", ["-", "x.so"]),
        ("script", NEW, "", ["-", "-"]),
        ("script", NEW, "OURS;x.so", ["OURS;x.so"] * 2),
        ("script", OLD, "OURS;x.so", ["OURS;x.so"] * 2),
        ("setenv", NEW, "x.so", ["x.so", "-"]),
        ("putenv", NEW, "OURS;x.so", ["OURS;x.so"] * 2),
    ],
)
def test_the_variables_never_disagree_since_kokkos_would_abort(box, how, variable, value, expected):
    ours = str(box.installation.lib / "libperfd-kokkos.so.0")
    setting = f"{variable}={value.replace('OURS', ours)}"
    words = ["env", setting if how == "script" else f"SETTING={setting}", "/usr/bin/python3"]
    run = record(box, *words, "-c", SHOW_BOTH.replace("CHANGE", CHANGES[how]))
    assert run.stdout.replace(ours, "OURS") == f"{expected}\n"
    assert any("x.so takes perfd's place" in text for text in run.warnings) == (value == "x.so")
