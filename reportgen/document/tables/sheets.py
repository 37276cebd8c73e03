"""A table of any width and length, cut into sheets that fit the page."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import wrap

from reportgen.document.tables.table import Cell, Table

# How many letters fit across the page in a table, and in a listing's smaller type.
_TABLE_LETTERS, _LISTING_LETTERS = 118, 150
_BLOCK = 45  # Lines between a listing's repeated headings.


@dataclass(frozen=True)
class Sheet:
    """Either a table or, where that would be slow to set, the same as lines of fixed-width text."""

    title: str
    table: Table | None = None
    heading: tuple[str, ...] = ()
    blocks: tuple[list[str], ...] = ()


def sheets(title: str, table: Table, as_listing: bool = False) -> Iterator[Sheet]:
    """Each sheet repeats the first column."""
    if not table or "words" in table.kinds:
        yield from [Sheet(title, table)] if table else []
        return
    widths = [
        max(*map(len, name.split()), *(len(_text(cell)) for cell in column)) + 2
        for name, column in zip(table.columns, zip(*table.rows, strict=True), strict=True)
    ]
    parts = _packed(widths, _LISTING_LETTERS if as_listing else _TABLE_LETTERS)
    for place, part in enumerate(parts, 1):
        name = title if len(parts) == 1 else f"{title} ({place} of {len(parts)})"
        rows = [[row[i] for i in part] for row in table.rows]
        cut = Table([table.columns[i] for i in part], [table.kinds[i] for i in part], rows)
        yield _listing(name, cut, [widths[i] for i in part]) if as_listing else Sheet(name, cut)


def _text(cell: Cell) -> str:
    return f"{cell.text} {cell.note}".strip()


def _packed(widths: list[int], room: int) -> list[list[int]]:
    parts = [[0]]
    for column, width in enumerate(widths[1:], 1):
        if len(parts[-1]) > 1 and sum(widths[i] for i in parts[-1]) + width > room:
            parts.append([0])
        parts[-1].append(column)
    return parts


def _listing(title: str, table: Table, widths: list[int]) -> Sheet:
    def line(texts: list[str]) -> str:
        return texts[0].ljust(widths[0]) + "".join(map(str.rjust, texts[1:], widths[1:]))

    titles = [wrap(name, width - 2)[::-1] for name, width in zip(table.columns, widths, strict=True)]
    heading = [line(list(texts)) for texts in zip_longest(*titles, fillvalue="")][::-1]
    lines = [line([_text(cell) for cell in row]) for row in table.rows]
    return Sheet(
        title, None, tuple(heading), tuple(lines[i : i + _BLOCK] for i in range(0, len(lines), _BLOCK))
    )
