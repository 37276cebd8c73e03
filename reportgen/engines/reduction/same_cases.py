"""The passes that set several values, of one model or of paired ones, side by side on each case."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations_with_replacement, cycle

import narwhals as nw
import numpy as np
import polars as pl

from reportgen.engines.backends.engine import Frame, Totals, columns
from reportgen.engines.reduction.selection import GroupCodes, Selection, by_what, in_order
from reportgen.engines.reduction.tabulation import Tabulation
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.reducer import Products, RowExpression, RowValue, placements
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import ROWS, Model

MOST_SUMS = 1_000  # In one query. PostgreSQL allows 1,664 columns.


def _totals(
    selection: Selection,
    values: Sequence[tuple[Model, RowValue]],
    totals: Totals,
    tables: Mapping[str, Tabulation],
    codes: GroupCodes | None = None,
) -> pl.DataFrame:
    """The totals over a row for each case, with the values as `x0`, `x1`... and, given codes, `group`."""
    engine, first = selection.engine, values[0][0]
    names = {model: [f"x{m}" for m, (own, _) in enumerate(values) if own == model] for model, _ in values}
    by_name = {f"x{m}": value for m, (_, value) in enumerate(values)}

    def with_values(rows: Frame, model: Model) -> Frame:
        for name in names[model]:
            if isinstance(value := by_name[name], ScoreTable):
                rows = tables[model.name].placing(name, partial(placements, value))(rows)
            else:
                found = value(selection.namespace(model))
                # PostgreSQL casts a Boolean to no other number than Int32.
                rows = rows.with_columns(
                    (found.cast(nw.Int32) if codes else found.cast(nw.Float64)).alias(name)
                )
        return rows

    def rows_of(model: Model) -> Frame:
        rows = with_values(selection.rows(model), model)
        return codes.assign(rows) if codes else rows

    if not selection.is_stacked or len(names) == 1:
        rows = rows_of(first)
        for model in list(names)[1:]:
            rows = with_values(selection.as_model(rows, model), model)
        return engine.total(rows, totals).sort(*totals.keys)

    # Each model's rows carry its values in the same few columns, and are spread out only when they meet.
    plan, width = selection.plan, max(map(len, names.values()))
    shared = ["actual", *plan.sizes]
    shared += ["group", *plan.description.cost_columns.values()] if codes else []

    def narrow(model: Model) -> Frame:
        slots = {f"slot{n}": nw.col(name) for n, name in zip(range(width), cycle(names[model]))}
        return rows_of(model).select(*selection.case, *shared, "model", **slots)

    def of(model: Model, column: str) -> nw.Expr:
        return nw.when(nw.col("model") == selection.place(model)).then(nw.col(column))

    own = {name: of(first, name) for name in shared if name not in selection.case}
    own |= {name: of(model, f"slot{n}") for model in names for n, name in enumerate(names[model])}

    def paired(*parts: Frame) -> Frame:
        cases = nw.concat(parts).with_columns(**own).group_by(selection.case)
        return totals.grouped(cases.agg(nw.col(*own).max()))

    found = engine.collect(engine.by_key("id", paired, *map(narrow, names)))
    return found.group_by(*totals.keys).sum().sort(*totals.keys)


def _from_bins(
    table: Tabulation, values: Mapping[str, RowExpression], sums: Sequence[str]
) -> pl.DataFrame | None:
    """None if a value changes within a bin."""
    ns, entries = table.selection.namespace(table.model), nw.from_native(table.entries)
    found = {name: value(ns).cast(nw.Int32) for name, value in values.items()}
    low, high = (
        entries.with_columns(score=nw.col(end)).with_columns(**found).to_native()
        for end in ("score_low", "score_high")
    )
    if not low.select(*values).equals(high.select(*values)):
        return None
    keys = ["group", "actual", *values]
    return in_order(low).group_by(keys).agg(pl.col(ROWS).cast(pl.Int64).sum(), pl.col(sums).sum()).sort(keys)


def crosstab(
    selection: Selection,
    values: Sequence[tuple[Model, RowExpression]],
    grouping: Grouping,
    table: Tabulation | None = None,
) -> pl.DataFrame:
    """`table` is the one model's, if no value falls as its score rises."""
    selection.engine.progress.task = f"counting the cases{by_what(grouping)}"
    codes, names = selection.codes(grouping), [f"x{m}" for m in range(len(values))]
    sums = row_values.case_sums(nw, selection.plan)
    named = {name: value for name, (_, value) in zip(names, values, strict=True)}
    if not (table and table.grid) or (found := _from_bins(table, named, list(sums))) is None:
        found = _totals(selection, values, Totals(columns("group", "actual", *names), sums), {}, codes)
    cells = selection.as_cells(found, codes, values[0][0], None)
    return cells.select(
        *grouping.keys, "actual", pl.col(names).cast(pl.Int64), *dict.fromkeys(["count", *sums])
    )


def products(
    selection: Selection, values: Sequence[tuple[Model, RowValue]], tables: Mapping[str, Tabulation]
) -> list[Products]:
    """`tables` are the models' tabulations of the whole data."""
    selection.engine.progress.task = "comparing the models"
    once, squared = (row_values.worth(nw, selection.plan, power) for power in (1, 2))
    x = [nw.col(f"x{m}") for m in range(len(values))]
    pairs = list(combinations_with_replacement(range(len(x)), 2))
    terms = [once, squared, *(w * value for w in (once, squared) for value in x)]
    terms += [squared * x[i] * x[j] for i, j in pairs]
    found = []
    for start in range(0, len(terms), MOST_SUMS):
        sums = {f"sum{n}": term for n, term in enumerate(terms[start : start + MOST_SUMS])}
        totals = _totals(selection, values, Totals(columns("actual"), sums), tables)
        found.append(totals.select(pl.col(*sums)).to_numpy())

    def for_class(sums: np.ndarray) -> Products:
        weights, first, cross, upper = np.split(sums, [2, 2 + len(x), 2 + 2 * len(x)])
        second = np.empty((len(x), len(x)))
        rows, others = np.transpose(pairs)
        second[rows, others] = second[others, rows] = upper
        return Products(weights[0], weights[1], first, cross, second)

    return [for_class(sums) for sums in np.hstack(found)]
