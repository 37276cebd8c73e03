"""What a reader needs to know of the settings."""

import re
from collections.abc import Sequence
from dataclasses import field
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.columns.names import fold
from reportgen.sources.structure.vocabulary import may_be_read

if TYPE_CHECKING:
    from reportgen.sources.formats.files import File
    from reportgen.sources.pushdown.extent import Extent

# Columns that can show what a score means, even though the settings don't name them.
_TELLING = re.compile("pred|label|class|prob|score|decision|hat")


@frozen
class ReadOptions:
    wanted: frozenset[str] = frozenset()  # The columns that the settings name, folded.
    complete: bool = False  # They name every role, so no layout has to be recognised.
    encoding: str = "utf-8"
    table: str | None = None  # Or sheet.
    query: str | None = None
    for_outcomes: bool = False
    actual: str | None = None
    scores: tuple[str, ...] = ()
    predicted: tuple[str, ...] = ()
    extent: "Extent | None" = None  # A reader may leave out other rows, and then says `is_partial`.
    # Each location's files. Opened for another extent, it has the same ones, even if it was a pipe.
    listed: "dict[str, list[File]]" = field(default_factory=dict, repr=False)

    def flag(self, setting: str) -> str:
        """The flag that gives the `table`, `sheet` or `query`, for a message."""
        return f"--outcomes-{setting.replace('sheet', 'table')}" if self.for_outcomes else f"--{setting}"

    def locations(self, settings: Settings) -> Sequence[str]:
        return (self.for_outcomes and settings.outcomes) or settings.source

    def needs(self, column: str) -> bool:
        """Whether a reader that can't be lazy should fetch this column."""
        is_telling = bool(_TELLING.search(fold(column))) or may_be_read(column)
        is_wanted = not self.wanted.isdisjoint(
            [fold(column), fold(column).partition("[")[0]]
        )  # `vector[yes]`
        return not self.complete or is_wanted or is_telling or column == self.actual


def driver(module: str, purpose: str, extra: str, package: str | None = None) -> ModuleType:
    """Import an optional reader, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise ReportgenError(
            f'Reading {purpose} needs a driver. Install it with: pip install "{package or module}" '
            f'(or, in a clone of reportgen: pip install -e ".[{extra}]")'
        ) from None
