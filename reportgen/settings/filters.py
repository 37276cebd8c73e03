"""`where`, for the whole job or one audience: columns, and the values to keep."""

import csv
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from reportgen.settings.base import Label, Many, several


def _from_flags(value: Any) -> Any:
    if not all(isinstance(item, str) for item in several(value)):
        return value
    table: dict[str, list[str]] = {}
    for item in several(value):
        column, equals, values = item.partition("=")
        if not (equals and column.strip()) or re.search("[\r\n]", values.rstrip("\r\n")):
            raise ValueError("write it as column=value, with commas between several values")
        table.setdefault(column.strip(), []).extend(next(csv.reader([values], skipinitialspace=True), ()))
    return table


def _has_values(where: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    if empty := [column for column, values in where.items() if not values]:
        raise ValueError(f"it gives no value for {empty[0]!r}")
    return where


Where = Annotated[dict[str, Many[Label]], BeforeValidator(_from_flags), AfterValidator(_has_values)]


def kept_values(values: Sequence[str]) -> tuple[str, ...]:
    """Without an entry such as `not Sage` beside `SAGE`, which says that this spelling is something else."""

    def letters(text: str) -> str:
        return re.sub(r"[\s.]", "", text).casefold()

    others = {letters(f"not {value}") for value in values}
    return tuple(
        dict.fromkeys(v for v in values if letters(v) not in others or v[4:] in values or v[:4] != "not ")
    )
