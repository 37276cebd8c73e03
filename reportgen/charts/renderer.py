"""Drawing in a second process, which starts up and works while this one computes.

vl-convert holds the GIL, so a thread would not do. `multiprocessing` would either fork, which hangs after
Polars has run, or import the caller's script again.
"""

import atexit
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, cast

from reportgen.charts import worker


class _Process:
    def __init__(self) -> None:
        command = [sys.executable, "-P", worker.__file__]
        self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL)
        self._input, self._output = (
            cast(IO[bytes], self._process.stdin),
            cast(IO[bytes], self._process.stdout),
        )
        # A full pipe would hold up the caller while the process starts.
        self._writer = ThreadPoolExecutor(1)

    def send(self, line: str) -> None:
        self._writer.submit(self._write, line)

    def receive(self) -> list[str] | None:
        """All that was drawn since the last call; None if the process has ended."""
        self.send("")
        line = self._output.readline()
        return json.loads(line) if line.endswith(b"\n") else None

    def stop(self) -> None:
        self._process.kill()
        self._writer.shutdown()
        with suppress(OSError), self._process:  # Closes the pipes, and waits.
            pass
        self._process.wait()

    def _write(self, line: str) -> None:
        self._input.write(line.encode() + b"\n")
        self._input.flush()


# A process belongs to one `Renderer` at a time, and waits here in between.
_idle: list[_Process] = []
_busy: set[_Process] = set()


def warm_up() -> None:
    """Start the renderer, and return at once. Without this, charts are drawn in the caller's process."""
    if not _idle and not _busy and sys.executable and not getattr(sys, "frozen", False):
        with suppress(OSError):
            _idle.append(_Process())


@atexit.register
def shut_down() -> None:
    while _idle:
        _idle.pop().stop()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class Renderer:
    """Takes specifications one by one, and gives all their SVGs at the end."""

    def __init__(self) -> None:
        self._specs: list[str] = []
        self._process: _Process | None = None

    def add(self, spec: str) -> None:
        if not self._specs:
            with suppress(IndexError):
                self._process = _idle.pop()
                _busy.add(self._process)
        self._specs.append(spec)
        if self._process:
            self._process.send(spec)

    def finish(self) -> list[str]:
        specs, self._specs = self._specs, []
        if self._process and (drawn := self._process.receive()) is not None:
            _busy.discard(self._process)
            _idle.append(self._process)
            self._process = None
            return drawn
        self.close()
        return [worker.draw(spec) for spec in specs]

    def close(self) -> None:
        """Abandon unfinished work."""
        if self._process:
            _busy.discard(self._process)
            self._process.stop()
        self._specs, self._process = [], None
