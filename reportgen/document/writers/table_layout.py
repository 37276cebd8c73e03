"""How a table is set in a page's width: its columns' alignment, its type size, and where it is cut."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from textwrap import wrap

from reportgen.charts.layout.text_measure import TextMeasure
from reportgen.document.blocks import Cell, Table

_SHORT = 26  # Letters in a name that needn't wrap.
# How many letters fit across the page in a table, and in a listing's smaller type.
_TABLE_LETTERS, _LISTING_LETTERS = 118, 150
_LISTING_LINES = 45  # Between repeated headings.
# WeasyPrint sets about a thousand cells a second, and a line of text as fast as one cell.
_MOST_CELLS = 600
Listing = list[tuple[list[str], list[str]]]  # Fixed-width text: each part's heading and lines.


def kinds(table: Table) -> list[str]:
    """For each column `name`, `label`, `words`, `noted` or `number`, which settles alignment and wrapping."""
    names, *others = zip(*table.rows, strict=True)
    return [
        "name" if TextMeasure().widest(cell.text for cell in names) > _SHORT * 5.5 else "label",
        *(
            "words"
            if any(c.is_prose for c in column)
            else "noted"
            if any(c.note for c in column)
            else "number"
            for column in others
        ),
    ]


def density(table: Table) -> str:
    """`dense` needs smaller type, `sparse` reads better narrow, and `wordy` is stacked on a phone."""
    if any(prose := [cell.is_prose for cell in table.rows[0]]):
        return "wordy" if prose.index(True) == len(prose) - 1 < 4 else ""
    columns = zip(*table.rows, strict=True)
    widths = [max(len(c.text) + 0.85 * len(c.note) for c in column) + 2.5 for column in columns]
    letters = sum(widths[1:]) + min(widths[0], _SHORT)
    return "dense" if letters > 108 else "sparse" if letters < 45 and len(widths) < 5 else ""


def parts_that_fit(widths: Sequence[float], room: float) -> list[list[int]]:
    """The columns of each part of a table. Every part has the first, and a further one however wide."""
    parts = [[0]]
    for column in range(1, len(widths)):
        if parts[-1][1:] and sum(widths[n] for n in (*parts[-1], column)) > room:
            parts.append([0])
        parts[-1].append(column)
    return parts


def sheets(table: Table) -> Iterator[tuple[Table, Listing]]:
    """Parts that fit the page, each with the first column. One that is slow to set comes as a listing."""
    if any(cell.is_prose for cell in table.rows[0]):
        yield table, []
        return
    is_long = len(table.rows) * len(table.columns) > _MOST_CELLS
    widths = [
        max(*map(len, title.text.split()), *map(len, map(_text, column))) + 2
        for title, *column in zip(table.columns, *table.rows, strict=True)
    ]
    parts = parts_that_fit(widths, _LISTING_LETTERS if is_long else _TABLE_LETTERS)
    for place, part in enumerate(parts, 1):
        titles, *rows = ([row[i] for i in part] for row in (table.columns, *table.rows))
        caption = f"{table.caption} ({place}/{len(parts)})" if parts[1:] else table.caption
        cut = replace(table, columns=titles, rows=rows, caption=caption)
        yield cut, _listing(cut, [widths[i] for i in part]) if is_long else []


def _text(cell: Cell) -> str:
    return f"{cell.text} {cell.note}".strip()


def _listing(table: Table, widths: list[int]) -> Listing:
    def line(texts: list[str]) -> str:
        return texts[0].ljust(widths[0]) + "".join(map(str.rjust, texts[1:], widths[1:]))

    titles = [wrap(title.text, width - 2)[::-1] for title, width in zip(table.columns, widths, strict=True)]
    heading = [line(list(texts)) for texts in zip_longest(*titles, fillvalue="")][::-1]
    lines = [line([*map(_text, row)]) for row in table.rows]
    return [(heading, lines[i : i + _LISTING_LINES]) for i in range(0, len(lines), _LISTING_LINES)]
