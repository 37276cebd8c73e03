"""Frames given in Python: Polars, pandas, Arrow, or anything that offers an Arrow stream."""

from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.sources.formats.header import column_names
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.formats.records import column
from reportgen.sources.predictions import FRAME_NAME
from reportgen.sources.source import Source, read_errors, single


def is_frame(value: Any) -> bool:
    offers_arrow = hasattr(value, "__arrow_c_stream__") or hasattr(value, "__arrow_c_array__")
    is_series = len(getattr(value, "shape", ())) == 1
    return isinstance(value, pl.LazyFrame | dict) or (
        not is_series and (offers_arrow or hasattr(value, "iloc"))
    )


def open_frame(frame: Any, options: ReadOptions) -> Source:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return single(FRAME_NAME, frame.lazy())
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        return single(FRAME_NAME, _from_pandas(frame, options).lazy())
    if not (is_frame(frame) or isinstance(frame, pl.Series)):
        raise InputError(
            f"Can't read {type(frame).__name__} objects. Give a path, or a Polars, pandas or Arrow frame."
        )
    with read_errors(FRAME_NAME):
        return single(FRAME_NAME, pl.DataFrame(frame, strict=False).lazy())


def _from_pandas(frame: Any, options: ReadOptions) -> pl.DataFrame:
    """Column by column, so that an unused column of odd objects does no harm."""
    levels = [level for level in frame.index.names if level is not None and level not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    names = column_names([str(name) for name in frame.columns], FRAME_NAME)
    return pl.DataFrame(
        from_pandas_series(name, frame.iloc[:, at])
        if options.needs(name)
        else pl.Series(name).extend_constant(None, len(frame))
        for at, name in enumerate(names)
    )


def from_pandas_series(name: str, values: Any) -> pl.Series:
    if values.dtype == object and any(isinstance(value, dict) for value in values.head(100)):
        return column(name, _objects(values))  # Arrow would give every row each key, however many there are.
    try:
        series = pl.Series(name, values)
    except (ImportError, TypeError, ValueError, NotImplementedError, pl.exceptions.PolarsError):
        # Mixed objects, periods and intervals, or pandas without pyarrow.
        series = None
    if series is None or series.dtype == pl.Object or str(values.dtype).startswith(("period", "interval")):
        return column(name, _objects(values))
    if str(values.dtype) == "category" and series.dtype != pl.Boolean and not series.dtype.is_numeric():
        order = [str(category) for category in values.cat.categories]
        text = pl.Series(name, order, pl.Enum(order) if values.cat.ordered else pl.String)
        return text.gather(pl.Series(values.cat.codes.to_numpy()).replace(-1, None))
    return series


def _objects(values: Any) -> list[Any]:
    plain = (str, int, float, bool, list, dict)
    return [
        None if missing else value if isinstance(value, plain) else str(value)
        for value, missing in zip(values.tolist(), values.isna().tolist(), strict=True)
    ]
