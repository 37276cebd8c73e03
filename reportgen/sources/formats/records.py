"""JSON and JSON Lines."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any

import polars as pl

from reportgen.errors import InputError
from reportgen.sources.columns.names import fold
from reportgen.sources.formats.files import Content, stream
from reportgen.sources.formats.options import ReadOptions
from reportgen.sources.source import Part

# Polars gives each key that it sees a value in every row, so keys that differ by row fill the memory.
_CELLS_FOR_EACH_VALUE, _FREE_CELLS = 4, 1_000_000
_MOST_DEPTH, _MOST_MEMBERS = 16, 1_000
_BLOCK = 1 << 20
_STRIDE = 17  # A prime, so that a sample keeps in step with no pattern of the rows.
_LONGEST_PATTERN = 12_000  # About 100 keys. With many more, matching falls back on a slow method.
_SPACE, _WHOLE = r"[ \t\r]*", "-?[0-9]{1,18}"
_SCALARS = {
    pl.Boolean: "true|false",
    pl.Int64: _WHOLE,
    pl.Float64: rf"{_WHOLE}(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?",
    pl.String: r'"(?:[^"\\]|\\.)*"',
}


def scan_json(content: Content, name: str, options: ReadOptions) -> Part | None:
    """None for a file with nothing in it."""
    if (frame := _read_like_its_start(content, options)) is not None:
        return Part(name, frame)
    with stream(content) as file:
        data = file.read().removeprefix(b"\xef\xbb\xbf").strip()
    if not data:
        return None
    # Polars refuses NaN, which Python writes, and doesn't say where a fault is; `json` does both.
    if (rows := _read_with_polars(data, lines := _is_lines(data))) is not None:
        return Part(name, rows.lazy())
    if lines:
        document = [_parse(line, name, n) for n, line in enumerate(data.splitlines()) if line.strip()]
    else:
        document = _parse(data, name, 0)
    columns = _columns(document, options)
    if columns is None:
        raise InputError(f"{name} isn't a table. Give a list of objects, one for each row, or JSON Lines.")
    read = (
        column(key, values if options.needs(key) else [None] * len(values)) for key, values in columns.items()
    )
    return Part(name, pl.DataFrame(list(read)).lazy())


def _read_with_polars(data: bytes, lines: bool) -> pl.DataFrame | None:
    """Every row is looked at for the columns, or a key that first comes late would be dropped."""
    with suppress(pl.exceptions.PolarsError):
        if (lines or data[1:100].lstrip().startswith(b"{")) and _suits_polars(data):
            rows = (pl.read_ndjson if lines else pl.read_json)(data, infer_schema_length=None)
            return None if any(map(_is_deep, rows.dtypes)) else rows
    return None


def _read_like_its_start(content: Content, options: ReadOptions) -> pl.LazyFrame | None:
    """Long JSON Lines, if no later line has a key or a type that the first ones lack.

    A regular expression shows that in a fraction of the time that inferring every line's types takes.
    """
    with stream(content) as file:
        start = file.read(_BLOCK)
    lines = start.rpartition(b"\n")[0]
    if len(start) < _BLOCK or not lines or not _is_lines(lines):
        return None
    first = _read_with_polars(lines, True)
    if first is None or len(pattern := _pattern(pl.Struct(first.schema))) > _LONGEST_PATTERN:
        return None
    with suppress(pl.exceptions.PolarsError), stream(content) as checked, stream(content) as file:
        fits = pl.first().str.contains(f"^{_SPACE}(?:{pattern}{_SPACE})?$")
        if pl.scan_lines(checked).filter(~fits).head(1).collect().is_empty():
            needed = {key: dtype for key, dtype in first.schema.items() if options.needs(key)} or first.schema
            rows = pl.scan_ndjson(file, schema=needed).collect().lazy()
            return rows.match_to_schema(first.schema, missing_columns="insert")
    return None


def _pattern(dtype: Any) -> str:
    """For the values that Polars reads as a type without loss. The commas are left for it to check."""

    def any_number_of(*items: str) -> str:
        return f"{_SPACE}(?:(?:{'|'.join(items)}){_SPACE}(?:,{_SPACE})?)*"

    def member(field: pl.Field) -> str:
        spellings = {json.dumps(field.name, ensure_ascii=is_ascii) for is_ascii in (False, True)}
        key = "|".join(map(pl.escape_regex, spellings))
        return f"(?:{key}){_SPACE}:{_SPACE}(?:{_pattern(field.dtype)}|null)"

    if isinstance(dtype, pl.Struct):
        return rf"\{{{any_number_of(*map(member, dtype.fields))}\}}"
    if isinstance(dtype, pl.List):
        return rf"\[{any_number_of(_pattern(dtype.inner), 'null')}\]"
    return _SCALARS.get(dtype, "null")


def _suits_polars(data: bytes) -> bool:
    """Whether the objects are shallow and, going by a sample and by all that are long, share their keys."""
    text, stride = pl.col("text"), _STRIDE if len(data) > _BLOCK else 1
    sampled = (pl.int_range(pl.len()) % stride == 0) | (text.str.len_bytes() > 2_000)
    found, start, depth = [], 0, 0
    while start < len(data):
        end = data.find(b"}", start + _BLOCK) % (len(data) + 1)  # The end of the data, if there is no more.
        block = pl.Series("text", [data[start:end]]).cast(pl.String)
        objects = block.str.split("}").explode(empty_as_null=False).to_frame()
        depths = depth + (objects["text"].str.count_matches("{", literal=True).cast(pl.Int64) - 1).cum_sum()
        depths -= depths.cum_min().clip(upper_bound=0)  # A brace in a text closes nothing.
        if (depths > _MOST_DEPTH).any():
            return False  # Some hundreds of levels overflow Polars' stack, which ends the process.
        keys = text.filter(sampled).str.extract_all(r'"[^"]*"\s*:').explode(empty_as_null=False)
        found.append(objects.select(keys.hash()).to_series())
        start, depth = end + 1, depths[-1]
    counts = pl.concat(found).unique_counts().to_list()
    cells = len(counts) * max(counts, default=0)
    return bool(cells <= _CELLS_FOR_EACH_VALUE * sum(counts) + _FREE_CELLS // stride**2)


def _is_deep(dtype: Any, depth: int = 0) -> bool:
    inner = [field.dtype for field in dtype.fields] if isinstance(dtype, pl.Struct) else []
    inner += [dtype.inner] if isinstance(dtype, pl.List) else []
    return depth > _MOST_DEPTH or any(_is_deep(member, depth + 1) for member in inner)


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
    except RecursionError:
        place = f", line {lines_before + 1}" * (lines_before > 0)
        raise InputError(
            f"{name}{place} has a value that is nested too deeply to read. Save it without that field."
        ) from None


def _columns(document: Any, options: ReadOptions) -> dict[str, list[Any]] | None:
    """Rows as objects, alone or under one key, or any of the forms in which pandas and R write columns."""
    if isinstance(document, list):
        if not all(isinstance(row, dict) for row in document):
            return None
        counts = Counter(key for row in document for key in row)
        # A key that few rows have is no column, unless it is asked for.
        least = len(document) / 100 if len(counts) * len(document) > _FREE_CELLS else 0
        keys = [key for key, count in counts.items() if count >= least or fold(key) in options.wanted]
        return {key: [row.get(key) for row in document] for key in keys}
    if not isinstance(document, dict):
        return None
    values = list(document.values())
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    with suppress(KeyError, TypeError):
        return _columns(
            [dict(zip(map(str, document["columns"]), row, strict=False)) for row in document["data"]], options
        )
    if tables:
        return _columns(tables[0], options) if len(tables) == 1 else None
    if all(isinstance(value, dict) for value in values):
        index = dict.fromkeys(row for value in values for row in value)
        return {key: [value.get(row) for row in index] for key, value in document.items()}
    if all(isinstance(value, list) for value in values):
        return document if len(set(map(len, values))) == 1 else None
    return _columns([document], options)


def column(name: str, values: Sequence[Any]) -> pl.Series:
    """Python values in the one type that loses none of them."""
    kinds = set(map(type, values)) - {type(None)}
    if not kinds.isdisjoint((dict, list)) and not _fit_one_type(values):
        return pl.Series(name, [None if value is None else "{…}" for value in values], pl.String)
    with suppress(OverflowError, TypeError, pl.exceptions.PolarsError):
        if kinds == {int, float}:
            return pl.Series(name, values, pl.Float64, strict=False)
        if len(kinds) <= 1:
            return pl.Series(name, values)
    return pl.Series(name, [None if value is None else str(value) for value in values], pl.String)


def _fit_one_type(values: Sequence[Any]) -> bool:
    """Whether nested values have few enough members, and levels, to be stored as columns."""
    level = [(0, value) for value in values]
    members: dict[tuple[int, object], int] = {}
    for _ in range(_MOST_DEPTH + 1):
        level = [
            (members.setdefault((parent, key), len(members) + 1), member)
            for parent, value in level
            if isinstance(value, dict | list)
            for key, member in (value.items() if isinstance(value, dict) else zip(repeat(None), value))
        ]
    return not level and len(members) <= _MOST_MEMBERS
