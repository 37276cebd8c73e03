"""What of a section goes on its slide. The text that finds no room goes in the slide's notes."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from textwrap import wrap
from typing import NamedTuple

from reportgen.document.blocks import Ruler
from reportgen.document.office.grids import Grid
from reportgen.document.office.pieces import Abreast, Figure, Piece, Text
from reportgen.document.office.slides.arrangement import Arrangement, Arranger, Item, is_callout
from reportgen.document.office.text import Line, Run, line
from reportgen.wording import Wording

_SIZES = (15, 14, 13, 12, 11, 10)  # Of the body text.
_MOST_EXHIBITS, _MOST_GROUPS = 3, 8
_LEAST_ROWS, _MOST_ROWS = 3, 20  # Of a table that is cut.
_LONGEST_PARAGRAPH = 900  # Letters. A longer one is parted, so that it can run on to another slide.
_GRAVE = ("critical", "warning", "failed")


class _Rank(IntEnum):
    """The order in which a section's parts get room."""

    OPENING = auto()
    FIRST_EXHIBIT = auto()
    GRAVE_NEWS = auto()
    OTHER_KIND = auto()  # The first chart after a table, or the first table after a chart.
    FINDINGS = auto()
    RULER = auto()
    PROSE = auto()
    OTHER_EXHIBIT = auto()
    SMALL_PRINT = auto()


# The smallest type that each is worth: on a section's slide, and on page one's.
_LEAST_SIZES = {
    _Rank.OPENING: (13, 10),
    _Rank.FIRST_EXHIBIT: (11, 10),
    _Rank.GRAVE_NEWS: (11, 10),
    _Rank.OTHER_KIND: (12, 10),
    _Rank.FINDINGS: (12, 10),
    _Rank.RULER: (12, 11),
    _Rank.PROSE: (12, 13),
    _Rank.OTHER_EXHIBIT: (15, 13),
    _Rank.SMALL_PRINT: (13, math.inf),
}


class Page(NamedTuple):
    arrangement: Arrangement
    notes: list[str]


@dataclass(frozen=True, eq=False)
class _Entry:
    """What is shown or left out as one: a piece, or two tables that are there to be compared."""

    items: tuple[Item, ...]
    headings: tuple[Text, ...]  # Without which it could be taken for something else.
    place: int

    @property
    def lines(self) -> list[Line]:
        return [one for item in self.items if isinstance(item, Text) for one in item.lines]


def pages(pieces: Iterable[Piece], arranger: Arranger, words: Wording, is_page_one: bool) -> Iterator[Page]:
    """One, unless a section's opening text or page one's grave news is too long for a slide."""
    entries = list(_entries(pieces))
    while True:
        chooser = _Chooser(entries, arranger, words, is_page_one)
        entries = chooser.choose()
        yield chooser.page()
        if not entries:
            return


def _entries(pieces: Iterable[Piece]) -> Iterator[_Entry]:
    part, minor = tuple[Text, ...](), tuple[Text, ...]()
    for place, items in enumerate(_flattened(pieces)):
        style = items[0].lines[0].style if isinstance(items[0], Text) else ""
        if isinstance(items[0], Text) and style in ("part", "minor") and not items[0].lines[1:]:
            part, minor = ((items[0],), ()) if style == "part" else (part, (items[0],))
            continue
        part = () if style == "part" else part
        yield _Entry(items, (*part, *minor), place)
        minor = minor if isinstance(items[0], Ruler) else ()  # It heads the ruler's explanation too.


def _flattened(pieces: Iterable[Piece]) -> Iterator[tuple[Item, ...]]:
    for piece in pieces:
        match piece:
            case Abreast((Grid() as left,), (Grid() as right,)):
                yield left, right
            case Abreast(left_side, right_side):
                for side in (left_side, right_side):
                    own = [item for items in _flattened(side) for item in items]
                    texts = [item for item in own if isinstance(item, Text)]
                    if own and texts == own:
                        own = [Text(tuple(one for text in texts for one in text.lines))]
                    yield from ((item,) for item in own)
            case Text(lines):
                yield (Text(tuple(part for one in lines for part in _parted(one))),)
            case Grid() | Figure() | Ruler():
                yield (piece,)


def _parted(whole: Line) -> list[Line]:
    if len(whole.text) <= _LONGEST_PARAGRAPH:
        return [whole]
    return [whole._replace(runs=(Run(text),)) for text in wrap(whole.text, _LONGEST_PARAGRAPH)]


class _Chooser:
    def __init__(
        self, entries: Sequence[_Entry], arranger: Arranger, words: Wording, is_page_one: bool
    ) -> None:
        self._entries, self._arranger, self._words = entries, arranger, words
        self._is_page_one = is_page_one
        self._shown: dict[_Entry, tuple[Item, ...]] = {}
        self._carried: list[_Entry] = []

    def choose(self) -> list[_Entry]:
        """Gives what must run on to another slide."""
        for rank, entry in sorted(self._ranked(), key=lambda pair: pair[0]):
            size = _LEAST_SIZES[rank][self._is_page_one]
            exhibits = sum(len(items) for one, items in self._shown.items() if not one.lines)
            is_crowded = exhibits >= _MOST_EXHIBITS - self._is_page_one and rank is _Rank.OTHER_EXHIBIT
            if is_crowded or self._try(entry, entry.items, size):
                continue
            if rank is _Rank.OPENING:
                later = [one for one in self._entries if one.place > entry.place]
                self._carried = [*self._cut_text(entry, size), *later]
                break
            if rank is _Rank.FIRST_EXHIBIT or not (entry.lines or exhibits):
                self._cut_table(entry, _LEAST_SIZES[_Rank.OTHER_KIND][False])
            elif rank is _Rank.GRAVE_NEWS and self._is_page_one:
                self._carried.append(entry)
        return self._carried

    def _ranked(self) -> Iterator[tuple[_Rank, _Entry]]:
        kinds: set[type] = set()
        explained = {entry.place + 1 for entry in self._entries if isinstance(entry.items[0], Ruler)}
        for entry in self._entries:
            if isinstance(entry.items[0], Ruler):
                yield _Rank.RULER, entry
            elif not entry.lines:
                kind = type(entry.items[0])
                # The brief has two tables before its chart: the answers, and today beside the advised.
                is_first = not kinds or (self._is_page_one and kinds == {kind} == {Grid})
                later = _Rank.OTHER_EXHIBIT if kind in kinds else _Rank.OTHER_KIND
                yield _Rank.FIRST_EXHIBIT if is_first else later, entry
                kinds.add(kind)
            elif not kinds:
                yield _Rank.OPENING, entry
            elif any(one.tone in _GRAVE for one in entry.lines):
                yield _Rank.GRAVE_NEWS, entry
            elif entry.place in explained or entry.lines[-1].style in ("small", "fine", "small point"):
                yield _Rank.SMALL_PRINT, entry
            else:
                yield _Rank.PROSE if entry.lines[-1].tone is None else _Rank.FINDINGS, entry

    def _try(self, entry: _Entry, items: tuple[Item, ...], size: float) -> bool:
        groups = self._groups(self._shown | {entry: items})
        if fits := size <= _SIZES[0] and len(groups) <= _MOST_GROUPS and self._arranger.fits(groups, size):
            self._shown[entry] = items
        return fits

    def _cut_text(self, entry: _Entry, size: float) -> list[_Entry]:
        """Show as many of its paragraphs as fit, and give the rest."""
        lines, count = tuple(entry.lines), 0
        while self._try(entry, (Text(lines[: count + 1]),), size):
            count += 1
        if not self._shown:  # An empty slide takes any one paragraph, so that the text moves on.
            self._shown[entry], count = (Text(lines[:1]),), 1
        return [replace(entry, items=(Text(lines[count:]),))] if lines[count:] else []

    def _cut_table(self, entry: _Entry, size: float) -> None:
        if entry.items[1:] or not isinstance(grid := entry.items[0], Grid):
            return
        for count in range(min(len(grid.rows) - 1, _MOST_ROWS), _LEAST_ROWS - 1, -1):
            shown, rows = (self._words.count(n - grid.has_titles) for n in (count, len(grid.rows)))
            more = self._words.say(
                "Only the table’s first {shown} rows of {rows} fit here.", shown=shown, rows=rows
            )
            cut = replace(grid, rows=grid.rows[:count], note=(line(more, "small"), *grid.note))
            if self._try(entry, (cut,), size):
                return

    def _groups(self, shown: dict[_Entry, tuple[Item, ...]]) -> list[list[Item]]:
        """In reading order. Running text makes one text box."""
        groups, said = list[list[Item]](), list[Text]()
        for entry in sorted(shown, key=lambda one: one.place):
            headings = [one for one in entry.headings if one not in said]
            said += headings
            for item in shown[entry]:
                last = groups[-1][-1] if groups and not headings else None
                if isinstance(last, Text) and isinstance(item, Text) and _runs_on(last, item):
                    groups[-1][-1] = Text((*last.lines, *item.lines))
                else:
                    groups.append([*headings, item])
                headings = []
        return groups

    def page(self) -> Page:
        groups, arrange = self._groups(self._shown), self._arranger.arrange
        arrangement = arrange(groups, _SIZES) or arrange(groups, range(9, 0, -1))
        assert arrangement
        carried = {entry.place for entry in self._carried}
        left_out = [one for one in self._entries if one not in self._shown and one.place not in carried]
        notes = [
            one.text
            for entry in left_out
            for one in (*(heading.lines[0] for heading in entry.headings), *entry.lines)
            if entry.lines and one.style != "fine"
        ]
        return Page(arrangement, list(dict.fromkeys(notes)))


def _runs_on(before: Text, after: Text) -> bool:
    is_prose = all(one.style in ("", "advice") for one in (*before.lines, *after.lines))
    is_list = before.lines[-1].tone is not None and after.lines[0].tone is not None
    return (is_prose or is_list) and not is_callout(after)
