"""CSV and its kin. Every column is text, so `007` keeps its zeros and no type is guessed from a sample.

Polars misreads a row with too many or too few fields without a word, so the rows are checked first.
A regular file then goes to Polars as it is; any other is written again by the `csv` module.
"""

import csv
import io
import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import reduce
from itertools import islice, pairwise, takewhile
from operator import or_

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.frozen import frozen
from reportgen.sources.formats import header
from reportgen.sources.formats.files import Content, stream
from reportgen.sources.source import ENCODING_ADVICE, Part

_HEAD = 1 << 18
_CHUNK = 1 << 20
_GROUPED = re.compile(rb"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)")
_QUOTED = re.compile(rb'"[^"\n]*"')


@frozen
class Shape:
    separator: str
    cells: list[str]  # The header.
    lines: int  # Up to and including the header.
    fit: tuple[float, ...]  # Higher for a likelier separator.


def scan_delimited(content: Content, name: str, wanted: Collection[str]) -> Part | None:
    """None for a file with nothing in it."""
    with stream(content) as file:
        head = file.read(_HEAD)
    lines = head.splitlines(keepends=True)
    lines = (lines[:-1] or lines if len(head) == _HEAD else lines)[: 2 * header.ROWS]
    texts = [line.decode().removeprefix("\ufeff") for line in lines]
    if not "".join(texts).strip():
        return None
    if "\0" in texts[0]:
        raise InputError(f"{name} isn't UTF-8 text. {ENCODING_ADVICE}")
    shape = _find_shape(texts, wanted)
    names = header.column_names(shape.cells, f"{name}, line {shape.lines}")
    skip, rows = shape.lines, _regular_rows(content, lines, shape)
    if rows is None:
        content, skip = _rewrite(content, name, shape), 0
    frame = pl.scan_csv(
        content,
        has_header=False,
        separator=shape.separator,
        skip_lines=skip,
        n_rows=rows if _ends_in_blank_lines(content) else None,
        schema=dict.fromkeys(names, pl.String),
        raise_if_empty=False,
        glob=False,
    )
    # Where commas separate the fields, 1.234 is surely a fraction. Elsewhere it may be thousands.
    doubtful = shape.separator == ";" or (shape.separator != "," and bool(_GROUPED.search(head)))
    has_brackets = b"[" in head or b"{" in head
    return Part(name, frame, shape.lines + 1, doubtful, spaced=True, may_hold_lists=has_brackets)


def _find_shape(lines: list[str], wanted: Collection[str]) -> Shape:
    if declared := re.fullmatch(r'"?sep=([\t -~])"?\s*', lines[0], re.IGNORECASE):
        return _shape(["\n", *lines[1:]], declared[1], wanted)
    present = [separator for separator in ",;\t|" if any(separator in line for line in lines)]
    best = max((_shape(lines, separator, wanted) for separator in present or ","), key=lambda s: s.fit)
    if (
        len(best.cells) < 2
        and (spaced := _shape(lines, " ", wanted)).fit[:3] > best.fit[:3]
        and (spaced.fit[0] or spaced.fit[2])
    ):
        return spaced
    return best


def _shape(lines: list[str], separator: str, wanted: Collection[str]) -> Shape:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows: list[list[str]] = []
    ends: list[int] = []
    with suppress(csv.Error):  # Reported with its line when the whole file is checked.
        for row in islice(reader, header.ROWS):
            rows.append(row)
            ends.append(reader.line_num)
    if not rows:
        return Shape(separator, [""], 1, (0,))
    rows[0] = header.first_row(rows, lines[:2], separator, wanted)
    at = header.find_header(rows, wanted)
    cells, body = rows[at], [row for row in rows[at:] if row]
    even = sum(len(row) == len(cells) for row in body) >= 0.8 * len(body)
    return Shape(
        separator, cells, ends[at], (header.hits(cells, wanted), len(cells) > 1, even, -at, len(cells))
    )


def _ends_in_blank_lines(content: Content) -> bool:
    """Polars would read those as it reads a row whose fields are all empty."""
    with stream(content) as file:
        file.seek(max(file.seek(0, io.SEEK_END) - 3, 0))
        return file.read().endswith((b"\n\n", b"\n\r\n"))


def _regular_rows(content: Content, lines: list[bytes], shape: Shape) -> int | None:
    """The number of lines below the header, if each has its fields and line end, and no open quote."""
    top, separator = lines[: shape.lines], shape.separator.encode()
    padded = (separator + b' "', b'" ' + separator, b'" \n', b'" \r')
    if separator == b" " or not all(line.endswith(b"\n") for line in top):
        return None
    head = b"".join(lines)
    if any(pattern in head for pattern in padded):
        return None
    end = b"\r\n" if top[-1].endswith(b"\r\n") else b"\n"
    row = separator * (len(shape.cells) - 1) + end
    spans = _spans(content, sum(map(len, top)))

    def count(span: tuple[int, int]) -> int | None:
        with stream(content) as file:
            file.seek(span[0])
            chunk = file.read(span[1] - span[0])
        if span == spans[-1] and (chunk := chunk.rstrip(b"\r\n")):
            chunk += end
        skeleton = _skeleton(chunk, separator)
        rows = len(skeleton) // len(row)
        return rows if skeleton == row * rows else None

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        counts = list(takewhile(lambda n: n is not None, (pool.map if spans[1:] else map)(count, spans)))
    return sum(filter(None, counts)) if len(counts) == len(spans) else None


def _spans(content: Content, start: int) -> list[tuple[int, int]]:
    """Where each chunk of whole lines starts and ends."""
    with stream(content) as file:
        size = file.seek(0, io.SEEK_END)
        edges = [start]
        while edges[-1] < size:
            file.seek(edges[-1] + _CHUNK)
            file.readline()
            edges.append(min(file.tell(), size))
    return list(pairwise(edges))


def _skeleton(chunk: bytes, separator: bytes) -> bytes:
    """The separators and line ends outside quotes. Three times faster than `bytes.translate`."""
    data = pl.Series(np.frombuffer(chunk, np.uint8))
    marks = [data == mark for mark in separator + b'"\r' if mark in chunk]
    skeleton = data.filter(reduce(or_, marks, data == ord("\n"))).to_numpy().tobytes()
    return _QUOTED.sub(b"", skeleton.replace(b'""', b"")) if b'"' in skeleton else skeleton


def _rewrite(content: Content, name: str, shape: Shape) -> bytes:
    output = io.StringIO()
    with io.TextIOWrapper(stream(content), encoding="utf-8-sig") as text:
        # Spaces after a closing quote, and the mark with which DOS ends a file, mean nothing.
        padding = re.compile(rf'" +(?={re.escape(shape.separator)}|$)')
        lines = (padding.sub('"', line) if '" ' in line else line for line in text if line != "\x1a")
        rows = _checked_rows(islice(lines, shape.lines, None), name, shape)
        csv.writer(output, delimiter=shape.separator, lineterminator="\n").writerows(rows)
    return output.getvalue().encode()


def _checked_rows(lines: Iterator[str], name: str, shape: Shape) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=shape.separator, skipinitialspace=True, strict=True)
    width = len(shape.cells)
    named = max((n for n, cell in enumerate(shape.cells, 1) if cell.strip()), default=width)
    blank = [""] * width
    first: tuple[int, int] | None = None  # The line and the length of the first row of data.
    line = shape.lines + 1
    try:
        for row in reader:
            if not "".join(row).strip():
                row = blank if row[1:] else [" ", *blank[1:]]  # The space marks a line that is no row at all.
            else:
                first = first or (line, len(row))
                # A separator at the end of the header, or of every row, is harmless. On one row it's a fault.
                if len(row) != first[1] or len(row) < named or "".join(row[width:]).strip():
                    place = first if len(row) == width else (line, len(row))
                    raise _wrong_length(name, *place, width, shape.separator)
            yield row if len(row) == width else (row + blank)[:width]
            line = shape.lines + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: a quoted field doesn't end as it should ({error}). The file may be "
            "cut off. Save it again, or double each quotation mark inside a field."
        ) from None


def _wrong_length(name: str, line: int, fields: int, width: int, separator: str) -> InputError:
    advice = (
        f"A value may hold a {separator!r}: put it in double quotes."
        if fields > width
        else "The file may be cut off, or end in a footer: save it again, or remove that line."
    )
    counted = f"{fields} field{'s' * (fields != 1)}"
    return InputError(f"{name}, line {line} has {counted}, where the header has {width}. {advice}")
