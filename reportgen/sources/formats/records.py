"""JSON and JSON Lines."""

import io
import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.sources.formats.delimited import Content, stream
from reportgen.sources.source import Part


def scan_json(content: Content, name: str) -> Part | None:
    """None for a file with nothing in it."""
    with stream(content) as file:
        data = file.read().removeprefix(b"\xef\xbb\xbf").strip()
    if not data:
        return None
    lines = _is_lines(data)
    # Polars refuses NaN, which Python writes, and doesn't say where a fault is; `json` does both.
    # Every row is looked at, or a key that first comes late would be dropped.
    with suppress(pl.exceptions.PolarsError):
        if lines:
            return Part(name, pl.read_ndjson(data, infer_schema_length=None).lazy())
        if data[1:100].lstrip().startswith(b"{"):
            return Part(name, pl.read_json(io.BytesIO(data), infer_schema_length=None).lazy())
    if lines:
        document = [_parse(line, name, n) for n, line in enumerate(data.splitlines()) if line.strip()]
    else:
        document = _parse(data, name, 0)
    columns = _columns(document)
    if columns is None:
        raise InputError(f"{name} isn't a table. Give a list of objects, one for each row, or JSON Lines.")
    return Part(name, pl.DataFrame([column(key, values) for key, values in columns.items()]).lazy())


def _is_lines(data: bytes) -> bool:
    first, *rest = data[: 1 << 20].splitlines()
    return first.startswith(b"{") and first.rstrip().endswith(b"}") and bool(rest)


def _parse(data: bytes, name: str, lines_before: int) -> Any:
    try:
        return json.loads(data.decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {lines_before + error.lineno}, character {error.colno} isn't valid JSON "
            f"({error.msg}). The file may be cut off: save it again."
        ) from None


def _columns(document: Any) -> dict[str, list[Any]] | None:
    """Rows as objects, alone or under one key, or any of the forms in which pandas and R write columns."""
    if isinstance(document, list):
        if not all(isinstance(row, dict) for row in document):
            return None
        keys = dict.fromkeys(key for row in document for key in row)
        return {key: [row.get(key) for row in document] for key in keys}
    if not isinstance(document, dict):
        return None
    values = list(document.values())
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    with suppress(KeyError, TypeError):
        return _columns(
            [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]]
        )
    if tables:
        return _columns(tables[0]) if len(tables) == 1 else None
    if all(isinstance(value, dict) for value in values):
        index = dict.fromkeys(row for value in values for row in value)
        return {key: [value.get(row) for row in index] for key, value in document.items()}
    if all(isinstance(value, list) for value in values):
        return document if len(set(map(len, values))) == 1 else None
    return _columns([document])


def column(name: str, values: Sequence[Any]) -> pl.Series:
    """Python values in the one type that loses none of them."""
    kinds = set(map(type, values)) - {type(None)}
    with suppress(OverflowError, TypeError, pl.exceptions.PolarsError):
        if kinds == {int, float}:
            return pl.Series(name, values, pl.Float64, strict=False)
        if len(kinds) <= 1:
            return pl.Series(name, values)
    return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)
