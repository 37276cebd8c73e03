"""Arrays and records to result tables with fixed columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from reportgen.metrics.runs import Array, Runs

# A piece of a table: each column is an array, a list, or one value for all its rows.
Piece = Mapping[str, Any]

TEXT = {"model", "other", "by", "segment", "class", "metric", "scenario", "policy", "note", "baseline"}
TEXT |= {"band", "highest", "lowest", "actual", "said", "naive_class"}
FLAGS = {
    "paired",
    "alarm",
    "clear",
    "too_few",
    "off",
    "saves",
    "beats_baseline",
    "baseline_saves",
    "incomplete",
}


def _type(name: str) -> pl.DataType:
    if name in TEXT:
        return pl.String()
    return (
        pl.Boolean() if name in FLAGS else {"period": pl.Date(), "decile": pl.Int64()}.get(name, pl.Float64())
    )


def _is_column(value: Any) -> bool:
    return isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _length(piece: Piece) -> int:
    return next((len(value) for value in piece.values() if _is_column(value)), 1)


def _floats(pieces: Sequence[Piece], sizes: Sequence[int], name: str) -> Array:
    values = np.empty(sum(sizes))
    for piece, (start, end) in zip(pieces, Runs.of(sizes).spans(), strict=True):
        values[start:end] = piece.get(name)
    return values


def numbers(pieces: Sequence[Piece], names: Iterable[str]) -> dict[str, Array]:
    """Columns of all the pieces as floats, NaN where one is missing."""
    sizes = [_length(piece) for piece in pieces]
    return {name: _floats(pieces, sizes, name) for name in names}


def table(pieces: Iterable[Piece], columns: str) -> pl.DataFrame:
    """Stack the pieces under the space-separated `columns`. What is missing, and NaN, is null."""
    pieces = list(pieces)
    sizes = [_length(piece) for piece in pieces]

    def column(name: str) -> pl.Series:
        if (dtype := _type(name)) == pl.Float64:
            return pl.Series(
                name, _floats(pieces, sizes, name) + 0.0, nan_to_null=True
            )  # Adding 0 drops a minus zero.
        values: list[Any] = []
        for piece, size in zip(pieces, sizes, strict=True):
            value: Any = piece.get(name)
            value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
            values += value if isinstance(value, list) else [value] * size
        return pl.Series(name, values, dtype)

    return pl.DataFrame([column(name) for name in columns.split()])
