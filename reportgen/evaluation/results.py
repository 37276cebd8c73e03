"""What an evaluation yields: small tidy tables, and ways to read them. Nothing after this sees a row."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Any, Literal, Self

import polars as pl

from reportgen.evaluation import frames
from reportgen.evaluation.advice import NOT_YET, Advice
from reportgen.evaluation.comparisons import last_run
from reportgen.evaluation.comparisons.last_run import Previous as Previous
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.schemas import SCHEMAS, ResultTables
from reportgen.evaluation.tables import Row, rows, turned
from reportgen.frozen import frozen
from reportgen.settings import Settings
from reportgen.sources.predictions import Description
from reportgen.statistics.methods import METHODS, Method

Goal = Literal["top", "limit", "cost", "accuracy", "unstated"]


@frozen
class Results(ResultTables):
    settings: Settings
    description: Description
    # Each model's cut-off in force. None where it gave labels, or has no probabilities and none was set.
    thresholds: Mapping[str, float | None]
    every: str | None  # The length of a period, where there are periods.
    span: tuple[date, date] | None  # The first and last day with a case.
    previous: Previous | None = None
    advice: Advice = NOT_YET
    recent: "Results | None" = None  # Of the rows since `advice.since`.
    is_tuned_elsewhere: bool = False  # A split's validation rows chose the cut-offs.
    engine: str | None = None  # What reduced the rows, unless they were in memory.

    def __post_init__(self) -> None:
        """`previous` is attached after the evaluation, and its tests come and go with it."""
        if self.previous or "changed" in self.tests["test"].to_list():
            changes = last_run.changes(self.previous, self.figures, self.is_binary) if self.previous else ()
            tests = [self.tests.filter(pl.col("test") != "changed"), frames.table(changes, self.tests.schema)]
            object.__setattr__(self, "tests", pl.concat(tests))

    def presented(self, changes: Mapping[str, Any]) -> Self:
        """The same figures, under other settings of how they read and look."""
        if not changes:
            return self
        recent = self.recent and self.recent.presented(changes)
        return replace(self, settings=self.settings.model_copy(update=changes), recent=recent)

    def in_language(self, language: str) -> Self:
        return self.presented(self.settings.changes_for(language))

    def with_advice(self, advice: Advice, **tables: Any) -> Self:
        """`recent` gets both too."""
        recent = self.recent and replace(self.recent, advice=advice, **tables)
        return replace(self, advice=advice, recent=recent, **tables)

    def with_tests(self, tests: Iterable[frames.Piece]) -> Self:
        return replace(self, tests=pl.concat([self.tests, frames.table(tests, self.tests.schema)]))

    @property
    def current(self) -> "Results":
        """Those of the rows that the advice rests on."""
        return self.recent or self

    @property
    def models(self) -> list[str]:
        return [model.name for model in self.description.models]

    @property
    def lead(self) -> str:
        """The model that page one is about: the one at fault, or else the one to use."""
        advice = self.advice
        wanted = (advice.cause and advice.cause.model, advice.model, *advice.ranking, *self.models)
        return next(model for model in wanted if model and model in self.models)

    @property
    def is_binary(self) -> bool:
        return len(self.description.classes) == 2

    @property
    def scenario(self) -> str | None:
        """The first cost scenario, which the advice is for."""
        return self.settings.cost[0].name if self.settings.cost else None

    def is_profit(self, scenario: str | None) -> bool:
        """It has a `value`, or some way to decide nets a gain. Its amounts then show with the sign turned."""
        return scenario in self.current._profits

    @cached_property
    def _profits(self) -> set[str | None]:
        costs, advice = self.settings.cost, self.advice
        amounts = [(scenario, row["cost"]) for (_, scenario, _), row in self._policies.items()]
        for decision in filter(None, (advice.today, advice.advised, *advice.alternatives)):
            amounts += zip((cost.name for cost in costs), decision.costs, strict=False)
        gains = {scenario for scenario, amount in amounts if amount and amount < 0}
        return gains | {cost.name for cost in costs if cost.has_value}

    @cached_property
    def goal(self) -> Goal:
        """What the user is trying to do, which settles the figure to lead with."""
        if self.settings.top and any(self.whole(model)["top_recall"] is not None for model in self.models):
            return "top"
        if self.settings.has_limit and self.is_binary:
            return "limit"
        if not self.settings.cost:
            return "unstated"
        return "accuracy" if all(cost.ratio == 1 for cost in self.settings.cost) else "cost"

    def whole(self, model: str) -> Row:
        """A model's row of `figures` for the whole data."""
        return self._wholes[model]

    def cost(self, model: str, scenario: str | None, policy: str) -> Row:
        """A policy's row of `costs` or `what_if` for the whole data; empty if there is none."""
        return self._policies.get((model, scenario, policy), Row())

    def within_limit(self, model: str) -> Row:
        """Its `limited` policy. Where that is advised, the counts are those at the cut-off as rounded."""
        row, advised = self.cost(model, self.scenario, "limited"), self.advice.advised
        if self.recent is None and advised and advised.model == model and self.advice.uses_cut_off:
            return Row(row | advised.as_object())
        return row

    def saving(self, model: str, scenario: str | None) -> Row:
        return next(iter(rows(self.savings, model=model, scenario=scenario)), Row())

    def baseline(self, model: str, scenario: str | None) -> Row:
        """The cheapest way of doing without a model."""
        options = [self.cost(model, scenario, policy) for policy in ("flag_none", "flag_all", "naive")]
        priced = [row for row in options if row["cost"] is not None]
        return min(priced, key=lambda row: row["cost"], default=Row())

    def pair(self, model: str, other: str, metric: str, scenario: str | None = None) -> Row:
        """The row of `comparisons` for `model` minus `other`, whichever way round the table has it."""
        same = (metric, f"{metric}_per_1000")
        found = rows(self.comparisons, metric=same, model=model, other=other, scenario=scenario)
        found += map(turned, rows(self.comparisons, metric=same, model=other, other=model, scenario=scenario))
        return next(iter(found), Row())

    def test(self, code: str, model: str, other: str | None = None, **keys: Any) -> Row:
        """A row of `tests`, by default for the whole data; empty if that test wasn't made."""
        wanted = dict.fromkeys(("by", "segment", "period")) | keys
        for pair in dict.fromkeys(((model, other), (other, model))):
            for row in self._tests.get((code, *pair), ()):
                if all(row[key] == value for key, value in wanted.items()):
                    sides = ("value", "reference") if pair[0] == model else ("reference", "value")
                    return Row(row, model=model, other=other, value=row[sides[0]], reference=row[sides[1]])
        return Row()

    @cached_property
    def methods(self) -> tuple[Method, ...]:
        """The intervals, tests and adjustments that these results really used."""
        tables = (getattr(self, name) for name, schema in SCHEMAS.items() if "method" in schema.columns)
        used = {code for table in tables for code in table["method"].drop_nulls().unique()}
        intervals = {
            "delong": self.figures["auc_low"].count(),
            "hand_till": not self.is_binary and self.figures["auc"].count(),
            "fleiss": self.figures["kappa_low"].count(),
            "isotonic": len(self.estimates),
            "independent": not self.description.cluster_name,
            "clustered": self.description.cluster_name,
            "kish": self.settings.weight,
        }
        used |= {"wilson", "too_few", *(code for code, is_used in intervals.items() if is_used)}
        used |= {METHODS[code].adjustment for code in used}
        return tuple(method for code, method in METHODS.items() if code in used)

    @cached_property
    def _tests(self) -> dict[tuple[str | None, ...], list[Row]]:
        found: dict[tuple[str | None, ...], list[Row]] = {}
        for row in rows(self.tests):
            found.setdefault((row["test"], row["model"], row["other"]), []).append(row)
        return found

    @cached_property
    def _wholes(self) -> dict[str, Row]:
        return {row["model"]: row for row in rows(self.figures, Scope())}

    @cached_property
    def _policies(self) -> dict[tuple[str, str | None, str], Row]:
        whole = [*rows(self.costs, Scope()), *rows(self.what_if)]
        return {(row["model"], row["scenario"], row["policy"]): row for row in whole}


def data_object(results: Results) -> dict[str, Any]:
    description = results.description
    data = {
        "rows_read": description.rows_read,
        "rows_used": description.rows_used,
        "excluded": dict(description.excluded),
        "positive": description.positive,
    }
    if description.cluster_name:
        data |= {"cluster": description.cluster_name, "clusters": description.clusters}
    if results.engine is None:
        return data
    return data | {"engine": results.engine, "auc_bound": results.auc_bounds["auc_bound"].max()}
