"""The result tables as plain Python values."""

from typing import Any

import polars as pl

from reportgen.evaluation.grouping import EACH, Scope

_FEW_ROWS = 500  # Python searches so many in less time than Polars takes to start a query.


class Row(dict[str, Any]):
    """A row of a result table. A figure that the input doesn't support is None, like an undefined one."""

    def __missing__(self, key: str) -> None:
        return None


def pick(table: pl.DataFrame, *conditions: Scope | pl.Expr, **equal: Any) -> pl.DataFrame:
    """The rows that meet the conditions and hold the values. None matches null, and a tuple its items."""
    if table.is_empty() or not (conditions or equal):
        return table
    wanted, tests = list(equal.items()), [test for test in conditions if isinstance(test, pl.Expr)]
    for scope in (test for test in conditions if isinstance(test, Scope)):
        for name, value in scope.keys.items():
            if name in table:
                wanted.append((name, value))
            elif value is not None:  # A key that the table lacks counts as null.
                return table.clear()
    if len(table) > _FEW_ROWS:
        tests += [_test(name, value) for name, value in wanted]
    elif wanted:
        table = table[_places(table, wanted)]
    return table.filter(tests) if tests and len(table) else table


def _test(name: str, wanted: Any) -> pl.Expr:
    if wanted is EACH:
        return pl.col(name).is_not_null()
    return pl.col(name).is_in(wanted) if isinstance(wanted, tuple) else pl.col(name).eq_missing(wanted)


def _places(table: pl.DataFrame, wanted: list[tuple[str, Any]]) -> list[int]:
    places = list(range(len(table)))
    for name, value in wanted:
        cells, allowed = table.get_column(name).to_list(), value if isinstance(value, tuple) else (value,)
        places = [at for at in places if (cells[at] is not None if value is EACH else cells[at] in allowed)]
    return places


def rows(table: pl.DataFrame, *conditions: Scope | pl.Expr, **equal: Any) -> list[Row]:
    return [Row(row) for row in pick(table, *conditions, **equal).iter_rows(named=True)]


def turned(pair: Row) -> Row:
    """A row of `comparisons`, the other way round."""
    sources = {"difference": "difference", "low": "high", "high": "low"}
    negated = {key: None if pair[source] is None else -pair[source] for key, source in sources.items()}
    return Row(pair, **negated, model=pair["other"], other=pair["model"])


def rate(row: Row, part: str, rest: str) -> float | None:
    """One cell's share of two, in a row of `costs`: recall is `rate(row, "tp", "fn")`."""
    total = (row[part] or 0) + (row[rest] or 0)
    return float(row[part] / total) if total else None
