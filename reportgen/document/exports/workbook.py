"""The result tables as an Excel workbook, one to a sheet."""

from datetime import datetime, time
from io import BytesIO
from typing import Any

import polars as pl

from reportgen.document.exports.tables import tables
from reportgen.errors import InputError
from reportgen.evaluation.results import Results, data_object
from reportgen.wording import Wording
from reportgen.wording.summary import summarise

MOST_ROWS = 1_048_575  # Excel's limit, less the heading.
_LARGEST = 9.99999999999999e307  # Likewise.
_WIDEST = 60


def to_xlsx(results: Results) -> bytes:
    from xlsxwriter import Workbook

    filled = {name: table for name, table in tables(results).items() if len(table)}
    for name, table in filled.items():
        if len(table) > MOST_ROWS:
            raise InputError(
                f"The {name} table has {len(table):,} rows, more than a worksheet holds. "
                "Write .json or .csv instead, or use fewer segments or periods."
            )
    file = BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        day = datetime.combine(results.settings.report_date, time())
        book.set_properties({"title": Wording.of(results).title, "created": day})
        _write_summary(book, results)
        heading = book.add_format({"bold": True, "bottom": 1})
        for name, table in filled.items():
            _write_table(_sheet(book, name), table, heading)
    return file.getvalue()


def _sheet(book: Any, name: str) -> Any:
    sheet = book.add_worksheet(name)
    # Otherwise text that looks like a formula or an address would become one.
    sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
    return sheet


def _write_summary(book: Any, results: Results) -> None:
    summary, data = summarise(results), data_object(results)
    excluded = data.pop("excluded")
    lines = {
        "title": summary.title,
        "date": results.settings.report_date.isoformat(),
        "confidentiality": results.settings.confidentiality,
        "scope": summary.scope,
        "headline": summary.headline,
        "advice": " ".join(summary.advice),
        **data,
        **{f"excluded: {reason}": count for reason, count in excluded.items()},
    }
    sheet, style = _sheet(book, "summary"), {"align": "left", "valign": "top", "text_wrap": True}
    sheet.set_column(0, 0, 26, book.add_format(style | {"bold": True}))
    sheet.set_column(1, 1, 100, book.add_format(style))
    for row, line in enumerate(item for item in lines.items() if item[1] is not None):
        sheet.write_row(row, 0, line)


def _write_table(sheet: Any, table: pl.DataFrame, heading: Any) -> None:
    sheet.write_row(0, 0, table.columns, heading)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, len(table), table.width - 1)
    for place, column in enumerate(table.with_columns(pl.col(pl.Float64).clip(-_LARGEST, _LARGEST))):
        longest = max(map(len, column.drop_nulls().unique()), default=0) if column.dtype == pl.String else 11
        sheet.set_column(place, place, min(max(longest, len(column.name) + 2) + 2, _WIDEST))
        sheet.write_column(1, place, column.to_list())
