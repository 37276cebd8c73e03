"""Finds the user's columns by name, whatever their spaces and letter case."""

import re
import unicodedata
from dataclasses import dataclass

import polars as pl

from reportgen.errors import InputError, listing, suggestion

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))


def tidy(text: str) -> str:
    """Text without stray, no-break or invisible spaces, and with accents in one form."""
    if text.isascii():
        return " ".join(text.split())
    return unicodedata.normalize("NFC", " ".join(text.translate(_INVISIBLE).split()))


def fold(text: str) -> str:
    """Equal for text that differs only in spaces, letter case or the width of its letters."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


@dataclass(frozen=True, eq=False)
class Field:
    """A column of the source, or a value inside a nested one."""

    name: str
    expr: pl.Expr
    dtype: pl.DataType

    @property
    def is_text(self) -> bool:
        return isinstance(self.dtype, pl.String | pl.Categorical | pl.Enum)

    @property
    def is_scalar(self) -> bool:
        """Each value could be a label, an id or a number."""
        return not (self.dtype.is_nested() or self.dtype in (pl.Object, pl.Duration))

    @property
    def is_plain(self) -> bool:
        """Each value can also be written as text."""
        return self.is_scalar and self.dtype != pl.Binary

    @property
    def is_32_bit(self) -> bool:
        return self.dtype in (pl.Float32, pl.Float16)


class Columns:
    """The columns of one source."""

    def __init__(self, schema: pl.Schema, source_name: str) -> None:
        self.source_name = source_name
        self.names = [tidy(name) for name in schema]
        # By position, as `pl.col` would read `^a$` or `*` as a pattern.
        self._exact = {
            name: Field(self.names[at], pl.nth(at), schema[name]) for at, name in enumerate(schema)
        }

    def all(self) -> list[Field]:
        return list(self._exact.values())

    def find(self, name: str) -> Field | None:
        if name in self._exact:
            return self._exact[name]
        key = fold(name)
        matches = [exact for exact, column in self._exact.items() if column.name.casefold() == key]
        if len(matches) > 1:
            raise InputError(
                f"{name!r} could be any of the columns {listing(matches)} "
                f"in {self.source_name}. Spell it exactly."
            )
        return self._exact[matches[0]] if matches else None

    def get(self, name: str, flag: str) -> Field:
        if found := self.find(name):
            return found
        if not self.names:
            raise InputError(
                f"{self.source_name} is empty, so it has no rows. Check that it is the right input."
            )
        if any(re.fullmatch(r"0?[.,]\d+", known) for known in self.names):
            raise InputError(
                f"{self.source_name} has no column {name!r}, and its first row ({listing(self.names, 4)}) "
                "looks like data. Add a header that names the columns."
            )
        raise InputError(
            f"{self.source_name} has no column {name!r} (given to {flag}). {suggestion(name, self.names)}"
        )
