"""Excel and OpenDocument sheets."""

import logging
from typing import Any

import polars as pl

from reportgen.errors import InputError, listing, suggestion
from reportgen.sources.columns.names import fold
from reportgen.sources.formats import header
from reportgen.sources.formats.files import Content
from reportgen.sources.formats.options import ReadOptions, driver
from reportgen.sources.source import Part


def read_sheet(content: Content, name: str, options: ReadOptions) -> Part:
    fastexcel = driver("fastexcel", "Excel files", "excel")
    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # It warns of each empty column.
    try:
        book = fastexcel.read_excel(content)
        sheet, top = _choose(book, name, options)
        place = name if len(book.sheet_names) == 1 else f"{name}, sheet {sheet!r}"
        at = header.find_header(top, options.wanted)
        names = header.column_names(top[at], f"{place}, row {at + 1}")
        frame = _body(book, sheet, at + 1, names, options)
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"Can't read {name} as a workbook ({reason}). It may be cut off, have a password, or be another "
            "kind of file: save it again as .xlsx."
        ) from None
    return Part(place, frame.lazy(), at + 2, spaced=True)


def _choose(book: Any, name: str, options: ReadOptions) -> tuple[str, list[list[str]]]:
    """The sheet asked for, or the only one that holds the wanted columns, and its first rows."""
    sheets: list[str] = book.sheet_names
    if options.table:
        sheets = [sheet for sheet in sheets if fold(sheet) == fold(options.table)]
        if not sheets:
            raise InputError(
                f"{name} has no sheet {options.table!r}. {suggestion(options.table, book.sheet_names)}"
            )
    tops = {sheet: top for sheet in sheets if (top := _top(book, sheet))}
    if not tops:
        raise InputError(f"{name} has no rows of data. Check that it is the right file and sheet.")
    found = {sheet: max(header.hits(row, options.wanted) for row in top) for sheet, top in tops.items()}
    best, *ties = (sheet for sheet in tops if found[sheet] == max(found.values()))
    if ties:
        raise InputError(
            f"{name} has several sheets that could hold the data: {listing([best, *ties])}. "
            f"Name one with {options.flag('sheet')}."
        )
    return best, tops[best]


def _top(book: Any, sheet: str) -> list[list[str]]:
    loaded = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=header.ROWS, dtypes="string")
    return [[cell or "" for cell in row] for row in pl.DataFrame(loaded).rows()] if loaded.width else []


def _body(book: Any, sheet: str, skip: int, names: list[str], options: ReadOptions) -> pl.DataFrame:
    def load(positions: list[int], dtypes: str | None = None) -> pl.DataFrame:
        loaded = book.load_sheet(
            sheet,
            header_row=None,
            skip_rows=skip,
            schema_sample_rows=None,
            use_columns=lambda column: column.index in positions,
            dtypes=dtypes,
        )
        frame = pl.DataFrame(loaded)
        frame.columns = [names[position] for position in positions]
        return frame

    frame = load(list(range(len(names))))
    # Among numbers, text such as `NA` is read as empty, though it may be a segment's name.
    gapped = [
        n for n, c in enumerate(frame) if c.dtype.is_numeric() and c.has_nulls() and options.needs(c.name)
    ]
    for text in load(gapped, "string") if gapped else ():
        if text.null_count() < frame[text.name].null_count():
            frame = frame.with_columns(text)
    # One cell of text makes its whole column text, with the numbers rounded to nine decimals.
    mixed = [
        position
        for position, column in enumerate(frame)
        if column.dtype == pl.String
        and options.needs(column.name)
        and column.str.contains(r"^-?\d+(\.\d+)?$").any()
    ]
    for exact in load(mixed, "float") if mixed else ():
        rounded = frame[exact.name].cast(pl.Float64, strict=False) != exact
        frame = frame.with_columns(
            exact.cast(pl.String).zip_with(rounded.fill_null(False), frame[exact.name])
        )
    return frame
