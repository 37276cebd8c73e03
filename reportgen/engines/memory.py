"""How many rows may be read into memory here."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reportgen.metrics import REGISTRY
from reportgen.settings import Settings
from reportgen.settings.data import EVERY_COLUMN
from reportgen.sources import limits
from reportgen.sources.formats.options import ReadOptions

_VALUE_BYTES = 16  # At the peak of an evaluation, for each column of a row and once more for the row.
_UNNAMED_COLUMNS = 8  # Where the settings leave the layout to be recognised.
_NEGLIGIBLE = 128 << 20
_WORTHWHILE = 3 << 30  # Past this, and `limits.IN_MEMORY_ROWS`, an engine is as fast.
_PROC = Path("/proc/self")
# For each version of Linux's control groups: the limit, the use, and the part of that which is only cache.
_CGROUP_FILES = {
    "cgroup2": ("memory.max", "memory.current", "inactive_file"),
    "cgroup": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


class Room:
    """For the rows of a source that has so many columns, its `width`."""

    def __init__(self, settings: Settings, options: ReadOptions) -> None:
        self._named = max(len(options.wanted), 2) + len(settings.classes)
        is_named = options.complete or settings.classes or settings.class_score
        self._unnamed = math.inf if EVERY_COLUMN in settings.explore else 0 if is_named else _UNNAMED_COLUMNS
        self._is_needed = settings.exact or any(metric.custom for metric in REGISTRY.values())

    def _row_bytes(self, width: int) -> int:
        return _VALUE_BYTES * int(1 + min(self._named + self._unnamed, width))

    def most_rows(self, width: int) -> int:
        """Half of what is free is left for the report, for a poor estimate, and for other programs."""
        fitting = max(free_bytes() // 2, _NEGLIGIBLE) // self._row_bytes(width)
        useful = max(limits.IN_MEMORY_ROWS, _WORTHWHILE // self._row_bytes(width))
        return fitting if self._is_needed else min(fitting, useful)

    def holds(self, rows: float, width: int) -> bool:
        return rows * self._row_bytes(width) <= _NEGLIGIBLE or rows <= self.most_rows(width)


def free_bytes() -> int:
    """The least of what the machine has free, and of what any container around this process has."""
    import psutil

    return min([int(psutil.virtual_memory().available), *_free_in_cgroups()])


def _free_in_cgroups() -> Iterator[int]:
    for kind, folder in _cgroup_folders():
        limit, used, cache = _CGROUP_FILES[kind]
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            room = int((folder / limit).read_text()) - int((folder / used).read_text())
            stats = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
            yield room + int(stats.get(cache, 0)) + int(stats.get(cache.replace("inactive", "active"), 0))


def _cgroup_folders() -> Iterator[tuple[str, Path]]:
    """This process's own groups and those above them, as far as they are mounted. See cgroups(7)."""
    try:
        groups = [line.split(":", 2) for line in (_PROC / "cgroup").read_text().splitlines()]
        mounts = [line.split() for line in (_PROC / "mountinfo").read_text(errors="replace").splitlines()]
    except OSError:
        return
    for _, controllers, group in groups:
        kind = "cgroup" if controllers else "cgroup2"
        if controllers and "memory" not in controllers.split(","):
            continue
        for _, _, _, root, point, *_, system, _, flags in mounts:
            if system == kind and (not controllers or "memory" in flags.split(",")):
                own = Path(group).relative_to(root) if Path(group).is_relative_to(root) else Path()
                yield from ((kind, Path(point) / folder) for folder in (own, *own.parents))
