"""Small questions about a source's values, for when the names alone don't settle a role."""

import re
from collections.abc import Iterable
from functools import cached_property

import polars as pl

from reportgen.errors import InputError, listing
from reportgen.frozen import frozen
from reportgen.sources import limits
from reportgen.sources.cleaning.checks import no_rows
from reportgen.sources.columns.names import Field
from reportgen.sources.parsing import numbers
from reportgen.sources.parsing.labels import MISSING, conventional, key
from reportgen.sources.source import Source
from reportgen.sources.structure.vocabulary import is_named

_SAMPLE_ROWS, _SAMPLE_CELLS, _LEAST_ROWS = 20_000, 1_000_000, 1_000
_FIRST_ROWS = 20
_MOSTLY = 0.75  # A column with a bad cell is still one of numbers, so that reading it names the cell.
DATE = r"^\s*(\d{4}[-/.]\d\d?|\d\d?[-/. ]\w+[-/. ]\d{2,4}|[A-Za-z]{3,9} \d\d?,? \d{4})"


@frozen
class ColumnSample:
    """What a sample of one column holds."""

    field: Field
    texts: list[str]  # Distinct values, up to a little past the limit on classes.
    is_number: bool
    has_fractions: bool
    is_share: bool  # Every value is from 0 to 1.
    is_date: bool

    @property
    def name(self) -> str:
        return self.field.name

    @cached_property
    def labels(self) -> set[str]:
        return set(map(key, self.texts)) - MISSING

    @property
    def obscurity(self) -> tuple[bool, bool]:
        """Sorts codings of one thing: a yes or no says which class is positive, and else words say most."""
        return not conventional(self.labels), self.is_number

    def named(self, *patterns: str) -> bool:
        return is_named(self.name, *patterns)


class Inspector:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.columns = source.columns

    @cached_property
    def fields(self) -> list[Field]:
        """The columns, and the members of each struct as `column.member`."""
        columns = self.columns.all()
        members = [
            Field(f"{column.name}.{member.name}", column.expr.struct[at], member.dtype)  # type: ignore[arg-type]
            for column in columns
            if isinstance(column.dtype, pl.Struct)
            for at, member in enumerate(column.dtype.fields)
        ]
        return columns + members

    @cached_property
    def sample(self) -> pl.DataFrame:
        rows = min(_SAMPLE_ROWS, max(_LEAST_ROWS, _SAMPLE_CELLS // max(len(self.columns.names), 1)))
        return self.source.collect(self.source.frame.head(rows))

    def select(self, **values: pl.Expr) -> pl.DataFrame:
        """From the sample."""
        return self.source.collect(self.sample.lazy().select(**values))

    @cached_property
    def samples(self) -> list[ColumnSample]:
        """Of each column that has single values. All are judged in one query, as there may be thousands."""
        columns = [c for c in self.columns.all() if c.is_plain]
        if not columns:
            return []
        most = limits.CLASSES + len(MISSING)
        distinct = (c.expr.drop_nulls().unique(maintain_order=True).head(most) for c in columns)
        lists = self.select(**{str(at): v.cast(pl.String).implode() for at, v in enumerate(distinct)})
        text, value = pl.col("value"), pl.col("number")
        found = (
            lists.unpivot()
            .lazy()
            .explode("value", empty_as_null=False)
            .filter(numbers.bare(text).is_not_null() | text.str.contains("(?i)none"))
            .with_columns(number=numbers.loosely(text))
            .group_by("variable", maintain_order=True)
            .agg(
                text,
                is_number=(is_number := value.is_not_null().mean() >= _MOSTLY),
                has_fractions=is_number & (value != value.floor()).any(),
                is_share=is_number & value.is_between(-1e-3, 1 + 1e-3).all(),
                is_date=~is_number & text.str.contains(DATE).all(),
            )
        )
        return [ColumnSample(columns[int(at)], *facts) for at, *facts in found.collect().rows()]

    def matching(self, pattern: str) -> list[tuple[Field, re.Match[str]]]:
        fits = re.compile(pattern, re.IGNORECASE).fullmatch
        return [(field, match) for field in self.fields if pattern and (match := fits(field.name))]

    def first(self, pattern: str) -> Field | None:
        """By name, so that the order of the columns changes nothing."""
        return min((field for field, _ in self.matching(pattern)), key=lambda field: field.name, default=None)

    def first_text(self, column: Field) -> str:
        """The first value of a column of text, if that could be a list."""
        if not column.is_text or not all(part.may_hold_lists for part in self.source.parts()[:1]):
            return ""
        first = self.source.frame.head(_FIRST_ROWS).select(text=column.expr.cast(pl.String))
        return next(
            (text for text in self.source.collect(first)["text"].drop_nulls() if key(text) not in MISSING), ""
        )

    def derived(self, name: str, values: pl.Expr) -> Field:
        return Field(name, values, self.source.frame.select(values).collect_schema().dtypes()[0])

    def distinct(self, values: pl.Expr, whole: bool = False) -> list[str]:
        """As text, without missing ones, in the sample or the `whole`. Stops past the limit on classes."""
        query = values.unique().drop_nulls().head(3 * limits.CLASSES).cast(pl.String)
        found = self.source.collect((self.source.frame if whole else self.sample.lazy()).select(text=query))
        return sorted(text for text in found.to_series() if key(text) not in MISSING)

    def labels(self, column: Field | None, whole: bool = False) -> set[str]:
        """The keys of a column's distinct values."""
        return set(map(key, self.distinct(column.expr, whole))) if column and column.is_plain else set()

    def keys(self, column: Field, whole: bool = False) -> pl.Expr:
        """A label column with each value as its key. Missing ones are null."""
        texts = pl.Series(self.distinct(column.expr, whole), dtype=pl.String)
        keys = pl.Series(map(key, texts), dtype=pl.String)
        return column.expr.cast(pl.String).replace_strict(texts, keys, default=None)

    def add_up_to_one(self, columns: Iterable[Field]) -> bool:
        total = pl.sum_horizontal((numbers.loosely(column.expr) for column in columns), ignore_nulls=False)
        return bool(self.select(found=(total.fill_nan(None) - 1).abs().quantile(0.9) < 0.02).item())

    def are_one(self, first: Field, second: Field) -> bool:
        """Whether two columns give each row the same class, perhaps under other names."""
        pairs = self.select(a=self.keys(first), b=self.keys(second)).drop_nulls().unique()
        return 1 < len(pairs) == pairs["a"].n_unique() == pairs["b"].n_unique()

    def ranges(self, labels: Field, score: Field) -> list[tuple[float, float]]:
        """The lowest and highest score under each label, in rising order."""
        whole = len(self.labels(labels)) < 2  # The rows may be sorted, or one class rare.
        rows = self.source.frame if whole else self.sample.lazy()
        rows = rows.select(label=self.keys(labels, whole), score=numbers.loosely(score.expr).fill_nan(None))
        ends = rows.drop_nulls().group_by("label").agg(low=pl.min("score"), high=pl.max("score"))
        return sorted(self.source.collect(ends.select("low", "high")).rows())

    def check_header(self) -> None:
        """Without a header, the first row would be lost and its values would name the columns."""
        if self.sample.is_empty() and self.source.parts():
            raise no_rows(self.source)
        data = [
            s.name
            for s in self.samples
            if key(s.name) in s.labels or (s.has_fractions and re.fullmatch(r"-?\d*[.,]\d+(e.\d+)?", s.name))
        ]
        if len(data) > 1 or any(re.fullmatch(r"-?\d*[.,]\d*[1-9].*", name) for name in data):
            raise InputError(
                f"The first row of {self.source.name} ({listing(self.columns.names, 4)}) looks like data, or "
                "is repeated among the rows. Give it one header that names the columns."
            )
