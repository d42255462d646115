"""The tarball, `make install`, CMake and the module file. scripts/check-packages does the rest."""

import re
import shutil

import pytest

from harness import PROGRAMS, PROJECT, calls, need

pytestmark = [pytest.mark.plain_only, pytest.mark.slow(seconds=20)]


@pytest.fixture(scope="module")
def version(module_box):
    return module_box.perfctl("--version").stdout.split()[-1]


@pytest.fixture
def make(box):
    build = box.installation.prefix.parent
    if not (build / "config.status").exists():
        pytest.skip("the installation under test is not inside its build")
    return lambda *words: box.run("make", "-s", "-C", build, *words, timeout=900)


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {str(path.relative_to(folder)) for path in found}


def test_the_tarball_has_every_tracked_file(box, make):
    if not (PROJECT / ".git").exists():
        pytest.skip("this is not a git checkout")
    listed = box.run("git", "-c", "safe.directory=*", "-C", PROJECT, "ls-files", "-z").stdout
    tracked = {name for name in listed.split("\0") if (PROJECT / name).is_file()} - {".gitignore"}
    make("distdir", f"distdir={box.work}/dist")
    shipped = files(box.work / "dist")
    missing = sorted(tracked - shipped)
    assert not missing, (
        "The tarball lacks these files. In the nearest local.mk, add a header to the _SOURCES that "
        "use it, a Python module to its _DATA, and anything else to EXTRA_DIST:\n"
        + "\n".join(missing)
    )
    assert not [name for name in shipped if re.search(r"\.(o|lo|pyc)$|\.generated\.", name)]


def test_uninstall_leaves_nothing(box, make):
    stage = box.work / "stage"
    make("install", f"DESTDIR={stage}")
    assert any(name.endswith("/bin/perfctl") for name in files(stage))
    make("uninstall", f"DESTDIR={stage}")
    assert not files(stage)


@pytest.mark.parametrize("option", ["--prefix=/opt/my tools", "--libdir=${prefix}/a:b"])
def test_configure_refuses_a_folder_that_libtool_would_split(box, option):
    if not (PROJECT / "configure").exists():
        pytest.skip("autoreconf has not run")
    done = box.run(PROJECT / "configure", option, check=False)
    assert done.returncode and f'"{option.partition("=")[2]}" has a blank or a sign' in done.stderr


def test_the_debian_packages_have_this_version(version):
    assert (PROJECT / "debian/changelog").read_text().startswith(f"perfd ({version})")


def test_cmake_finds_a_moved_installation(box, daemon):
    moved = box.work / "my tools"
    for part in ("include", "lib"):
        shutil.copytree(box.installation.prefix / part, moved / part, symlinks=True)
    settings = [f"-DCMAKE_PREFIX_PATH={moved}", f"-DMPI_C_COMPILER={need('mpicc.mpich')}"]
    box.run(need("cmake"), "-S", PROGRAMS / "cmake", "-B", "build", *settings, timeout=300)
    box.run("cmake", "--build", "build", timeout=300)
    assert f"{moved}/lib/libperfd.so.0" in box.run("ldd", "build/regions").stdout
    assert f"=> {moved}/lib/" in box.run("ldd", moved / "lib/perfd/probe").stdout
    for program, expected in {
        "regions": {"step": 1},
        "functions": {"main": 1, "step": 1},
        "ranks": {"MPI_Init": 1, "MPI_Finalize": 1},
        "module": {"step": 1},
    }.items():
        box.run(f"build/{program}")
        box.wait_job("finished")
        assert calls(box.json("report")) == expected


@pytest.mark.parametrize(
    "wanted, complaint",
    [
        ("{} EXACT", None),
        ("0...9", None),
        ("0...<{}", "requested version range"),
        ("99", 'requested version "99"'),
        ("COMPONENTS MPI OPTIONAL_COMPONENTS cuda", None),
        ("COMPONENTS cuda", 'no component "cuda"'),
    ],
)
def test_cmake_checks_versions_and_components(box, version, wanted, complaint):
    (box.work / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.19)\nproject(user NONE)\n"
        f"find_package(perfd {wanted.format(version)} REQUIRED)\n"
    )
    done = box.run(need("cmake"), ".", check=False)
    assert bool(done.returncode) == bool(complaint), done.stderr
    assert (complaint or "") in " ".join(done.stderr.split())


def test_the_module_loads_and_unloads(box, version):
    prefix = box.installation.prefix
    script = f"""
        module() {{ eval "$({need("modulecmd")} bash "$@")"; }}
        module use "$0/share/modulefiles"
        module load perfd
        command -v perfctl
        pkg-config --modversion perfd
        python3 -Bc 'import perfd; print(perfd.__file__)'
        module unload perfd
        echo "$PATH$PYTHONPATH$PKG_CONFIG_PATH$CMAKE_PREFIX_PATH$MANPATH"
    """
    done = box.run("env", "-i", "PATH=/usr/bin:/bin", "bash", "-ec", script, prefix)
    package = prefix / "lib/perfd/python/perfd/__init__.py"
    expected = [f"{prefix}/bin/perfctl", version, str(package), "/usr/bin:/bin"]
    assert done.stdout.splitlines() == expected
