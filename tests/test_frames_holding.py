"""The process that holds an open run: when it ends, and what it survives."""

import gc
import multiprocessing
import os
import signal
from pathlib import Path

import pytest

from kits.framing import package


@pytest.fixture(scope="module")
def perfd(module_box):
    with package(module_box) as module:
        yield module


@pytest.fixture
def source(box):
    file = box.work / "stacks.folded"
    file.write_text("main;a 3000\nmain;b 1000\n")
    return file


pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def holder_of(run):
    return run._reading.snapshot._holder._process.pid


def times(run):
    return run.regions_by_rank.set_index("name")["exclusive_s"][["a", "b"]].tolist()


def test_it_ends_with_the_last_run_that_uses_it(perfd, source):
    run = perfd.open(source, time_unit="s")
    pid, view = holder_of(run), run.select(0)
    source.unlink()
    del run
    gc.collect()
    assert times(view) == [3000, 1000]
    del view
    gc.collect()
    assert not Path(f"/proc/{pid}").exists()


def test_runs_past_the_limit_wait_on_disk(perfd, source, monkeypatch):
    monkeypatch.setattr("perfd.analysis._snapshot._IN_MEMORY", 2)
    runs = perfd.open_many([source] * 5, time_unit="s")
    source.unlink()
    assert runs.table()["a"].tolist() == [3000] * 5
    assert [times(run) for run in runs] == [[3000, 1000]] * 5
    assert sum(run._reading.snapshot._holder is not None for run in runs) == 2


@pytest.mark.filterwarnings("ignore:This process:DeprecationWarning")
def test_a_forked_worker_can_use_a_run(perfd, source):
    run = perfd.open(source, time_unit="s")
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    worker = context.Process(target=lambda: queue.put(times(run)))
    worker.start()
    worker.join()
    assert worker.exitcode == 0
    assert queue.get() == times(run) == [3000, 1000]


def test_an_interrupted_question_does_not_spoil_the_next(perfd, source, monkeypatch):
    def interrupt(stream):
        stream.read(1)
        raise KeyboardInterrupt

    run = perfd.open(source, time_unit="s")
    assert os.getpgid(holder_of(run)) != os.getpgid(0)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("perfd.analysis._holder._read_answer", interrupt)
        times(run)
    assert times(run) == [3000, 1000]


def test_its_death_is_told(perfd, source):
    run = perfd.open(source)
    os.kill(holder_of(run), signal.SIGKILL)
    for _ in range(2):
        with pytest.raises(perfd.Error, match="killed by signal 9"):
            times(run)


def test_a_run_is_saved_under_any_name(box, perfd, source):
    directory = box.work / os.fsdecode(b"50% \xff")
    perfd.open(source, time_unit="s").save(directory)
    assert times(perfd.open(directory)) == [3000, 1000]
    with pytest.raises(perfd.Error, match="empty"):
        perfd.open(source).save(directory)


def test_a_warning_of_many_runs_is_told_once_at_the_callers_line(perfd, source):
    with pytest.warns(UserWarning, match="stacks.folded #3 and 2 more: ") as told:
        perfd.open_many([source] * 5)
    assert [warning.filename for warning in told] == [__file__]


def test_the_command_alone_points_to_python(box):
    assert "perfd.open" in box.perfctl("frames", check=False).stderr
