"""Calling a module's functions in a second process.

vl-convert and WeasyPrint hold the GIL, so a thread would not do. `multiprocessing` would either fork, which
hangs after Polars has run, or import the caller's script again.
"""

import atexit
import os
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from shutil import rmtree
from subprocess import DEVNULL, PIPE, Popen
from tempfile import mkdtemp
from threading import RLock
from typing import IO, Any, Generic, TypeVar, cast

from reportgen.errors import ReportgenError

T = TypeVar("T")
Call = Callable[..., Any]  # Takes the name of one of the module's functions, and then its arguments.


class _Ended(Exception):
    """The process is gone."""


class _Process:
    def __init__(self, module: str, niceness: int = 0, has_files: bool = False) -> None:
        command = [sys.executable, "-P", "-m", "reportgen.workers.server", module]
        # A process that is killed can't clear up after itself.
        self._scratch = {"TMPDIR": mkdtemp(prefix="reportgen-")} if has_files else {}
        # The caller may have added to the places where packages are found.
        paths = {"PYTHONPATH": os.pathsep.join(str(path) or os.curdir for path in sys.path)} | self._scratch
        self.popen = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=os.environ | paths)
        if niceness and hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.popen.pid, os.nice(0) + niceness)
        self._input, self._output = cast(IO[bytes], self.popen.stdin), cast(IO[bytes], self.popen.stdout)
        self._thread = ThreadPoolExecutor(1)
        self._unfinished: set[Future[Any]] = set()

    @property
    def backlog(self) -> int:
        return len(self._unfinished)

    def queue(self, work: Callable[[Call], T]) -> Future[T]:
        self._unfinished.add(future := self._thread.submit(work, self.call))
        future.add_done_callback(self._unfinished.remove)
        return future

    def call(self, function: str, *arguments: object) -> Any:
        try:
            pickle.dump((function, arguments), self._input)
            self._input.flush()
            answer, failure = pickle.load(self._output)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _Ended from None
        if failure:
            raise RuntimeError(failure)
        return answer

    def stop(self) -> None:
        self.popen.kill()
        self._thread.shutdown()
        with suppress(OSError):  # Unsent bytes have nowhere to go.
            self._input.close()
        self._output.close()
        self.popen.wait()
        for folder in self._scratch.values():
            rmtree(folder, ignore_errors=True)


class Worker:
    """One process, or up to `most` while there is work for them."""

    def __init__(self, module: str, name: str, library: str, most: int = 1, **options: Any) -> None:
        self._spawn, self._most, self._lock = partial(_Process, module, **options), most, RLock()
        self.stopped = f"{name} stopped. Check that {sys.executable} can import {library} and has memory."
        self._by_parent: dict[int, list[_Process]] = defaultdict(list)  # A fork must start its own.
        atexit.register(self.stop)

    def start(self) -> _Process:
        """The process with the least to do."""
        with self._lock:
            running = self._by_parent[os.getpid()]
            if len(running) < self._most and all(process.backlog > 1 for process in running):
                running.append(self._spawn())
            return min(running, key=lambda process: process.backlog)

    def stop(self, only: _Process | None = None) -> None:
        with self._lock:
            running = self._by_parent[os.getpid()]
            for process in [process for process in running if only in (None, process)]:
                running.remove(process)
                process.stop()

    def queue(self, work: Callable[[Call], T]) -> tuple[_Process, Future[T]]:
        with self._lock:
            process = self.start()
            return process, process.queue(work)


class Task(Generic[T]):
    """Work that starts at once, and has the worker to itself for all the calls that it makes."""

    def __init__(self, worker: Worker, work: Callable[[Call], T]) -> None:
        self._worker, self._work = worker, work
        self._queued = worker.queue(work)

    def result(self) -> T:
        """A process that has ended is replaced once."""
        for is_first_try in (True, False):
            process, future = self._queued
            try:
                return future.result()
            except _Ended:
                self._worker.stop(process)
                if is_first_try:
                    self._queued = self._worker.queue(self._work)
            except (KeyboardInterrupt, SystemExit):
                self._worker.stop(process)  # Or the exit would wait for it.
                raise
        raise ReportgenError(self._worker.stopped)
