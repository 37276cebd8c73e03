"""The sections, in a module for each topic. `settings.presentation` gives their order."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pkgutil import walk_packages
from typing import NamedTuple

from reportgen.document.blocks import Block
from reportgen.document.report import Report

# The first is a heading that states the section's finding. Its charts come before its long tables.
Blocks = Callable[[Report], Iterable[Block]]
# More blocks to end with, given the height that all the sections' own blocks leave.
Filler = Callable[[Report, float], Iterable[Block]]


class Section(NamedTuple):
    title: str
    blocks: Blocks
    applies: Callable[[Report], object]
    in_spare_room: Filler | None


_DECLARED: dict[str, Section] = {}


def section(
    title: str, applies: Callable[[Report], object] = lambda report: True, in_spare_room: Filler | None = None
) -> Callable[[Blocks], Blocks]:
    """Declare a section, under the name of its function."""

    def declare(blocks: Blocks) -> Blocks:
        _DECLARED[blocks.__name__] = Section(title, blocks, applies, in_spare_room)
        return blocks

    return declare


@cache
def declared() -> dict[str, Section]:
    for module in walk_packages(__path__, f"{__name__}."):
        import_module(module.name)
    return _DECLARED
