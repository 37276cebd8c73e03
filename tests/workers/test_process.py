import os
import signal
import threading
import time
from pathlib import Path

import pytest

from reportgen.errors import ReportgenError
from reportgen.workers import Task
from reportgen.workers.process import Worker

MODULE = """
from os import _exit, getpid
from tempfile import mkdtemp
def prepare(): print("Noise where answers go.")
def repeat(text, times): return text * times
"""


@pytest.fixture
def worker(tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")
    yield (started := Worker("toy", "The toy", "toy", has_files=True))
    started.stop()


def ask(worker, *arguments):
    return Task(worker, lambda call: call(*arguments))


def test_answers_come_from_one_other_process_in_any_order(worker):
    tasks = [ask(worker, "repeat", "é", n) for n in range(5)]
    assert [task.result() for task in reversed(tasks)] == ["é" * n for n in range(4, -1, -1)]
    assert ask(worker, "getpid").result() == ask(worker, "getpid").result() != os.getpid()


def test_a_long_answer_is_whole_after_the_process_was_suspended(worker):
    pid, task = ask(worker, "getpid").result(), ask(worker, "repeat", "x", 30_000_000)
    for _ in range(20):
        os.kill(pid, signal.SIGSTOP)
        os.kill(pid, signal.SIGCONT)
        time.sleep(0.002)
    assert (len(task.result()), ask(worker, "getpid").result()) == (30_000_000, pid)


def test_a_fault_comes_with_its_traceback_and_the_process_goes_on(worker):
    with pytest.raises(RuntimeError, match=r"(?s)toy\.py.*TypeError"):
        ask(worker, "repeat", "a", "b").result()
    assert ask(worker, "repeat", "a", 2).result() == "aa"


def test_a_process_that_keeps_stopping_is_a_clear_error_and_loses_no_other_task(worker):
    fatal, innocent = ask(worker, "_exit", 1), ask(worker, "repeat", "a", 2)
    with pytest.raises(ReportgenError, match="The toy stopped"):
        fatal.result()
    assert innocent.result() == "aa"


def test_a_stopped_process_leaves_no_temporary_files(worker):
    folder = Path(ask(worker, "mkdtemp").result())
    assert folder.is_dir()
    worker.stop()
    assert not folder.parent.exists()


def test_a_backlog_is_shared_among_no_more_processes_than_allowed(worker):
    pool, gate = Worker("toy", "The toy", "toy", most=2), threading.Event()
    tasks = [Task(pool, lambda call: gate.wait() and call("getpid")) for _ in range(8)]
    gate.set()
    pids = [task.result() for task in tasks]
    pool.stop()
    assert (pids[0] == pids[1], sorted(map(pids.count, set(pids)))) == (True, [4, 4])
