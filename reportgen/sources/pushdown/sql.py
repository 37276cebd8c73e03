"""An extent as the condition of a SELECT."""

from collections.abc import Callable, Sequence
from typing import Any

from reportgen.frozen import frozen
from reportgen.sources.pushdown.extent import Extent, Range, passing, place_of

MOST_VALUES = 100_000  # In a column that is filtered on.


class Parameters(dict[str, Any]):
    def add(self, value: Any) -> str:
        """The name that stands for it in a statement."""
        self[name := f"value{len(self)}"] = value
        return f":{name}"


@frozen
class Table:
    """What is to be read, and how its database is spoken to."""

    names: Sequence[str]
    column: Callable[[int], str]  # The SQL for the column at a position.
    kind: Callable[[int], type | None]  # The Python type of its values, or `object` for any.
    distinct: Callable[[str, str], Sequence[Any]]  # Up to `MOST_VALUES` of a column, under a condition.
    value: Callable[[Any], str]  # A parameter or a quoted literal.
    byte_order: str | None = None  # The collation that sorts text so.

    def condition(self, extent: Extent | None) -> str:
        """Empty where it would leave nothing out."""
        tests = self._in_ranges(extent) if extent else []
        for name, wanted in extent.where if extent else ():
            if (at := place_of(name, self.names)) is None or self.kind(at) not in (str, int, object):
                continue
            values = self.distinct(column := self.column(at), " AND ".join(tests) or "1 = 1")
            if len(values) < MOST_VALUES and (kept := passing(wanted, values)):
                # Under a loose collation this fetches other spellings too, which are then refused.
                listed = ", ".join(self.value(value) for value in kept if value is not None)
                either = [f"{column} IN ({listed})"] * bool(listed) + [f"{column} IS NULL"] * (None in kept)
                tests.append(f"({' OR '.join(either)})")
        return " AND ".join(tests)

    def _in_ranges(self, extent: Extent) -> list[str]:
        if (at := place_of(extent.column, self.names)) is None:
            return []
        column, ranges = self.column(at), extent.ranges(kind := self.kind(at))
        if kind in (str, object):
            column, ranges = f"{column} COLLATE {self.byte_order}", ranges if self.byte_order else []

        def within(ends: Range) -> str:
            signs = zip((">=", "<"), ends, strict=True)
            return " AND ".join(
                f"{column} {sign} {self.value(end)}" for sign, end in signs if end is not None
            )

        return [f"({self.column(at)} IS NULL OR {' OR '.join(map(within, ranges))})"] if ranges else []
