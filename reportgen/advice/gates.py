"""Gates: the user's own demands on a metric, checked against the results."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field, replace
from datetime import date
from typing import Any

import polars as pl

from reportgen.advice.data_checks import in_latest_scores
from reportgen.errors import InputError, suggestion
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.frozen import frozen
from reportgen.metrics import FIGURES, REGISTRY
from reportgen.metrics.cells import of_counts
from reportgen.settings import Settings
from reportgen.settings.bands import SLACK
from reportgen.settings.breakdowns import bare, known_as, without_reference
from reportgen.settings.gates import Gate
from reportgen.sources.parsing.labels import plain
from reportgen.sources.parsing.segments import MISSING_SEGMENT, segment_key
from reportgen.statistics import ALPHA

IMPACT_RATIO = "impact_ratio"  # It is in the `parity` table, and no metric.


@frozen
class GateCheck:
    """One demand of one gate, for one model, overall or in one segment."""

    gate: Gate
    kind: str  # The gate's field that makes the demand.
    model: str
    met: bool | None  # None: there is nothing to compare with.
    # `compared`, or else `undefined`, `absent`, `broken_scores`, or `other_segments` for those not failed.
    code: str = "compared"
    facts: Mapping[str, Any] = field(default_factory=Row)
    segment: str | None = None
    value: float | None = None
    since: date | None = None  # It failed on the rows from this day on, though not on all.

    @property
    def by(self) -> str | None:
        return None if self.code in ("absent", "broken_scores") else self.gate.by

    @property
    def passed(self) -> bool:
        """It holds nothing up: a check that doesn't apply hasn't failed."""
        return self.met is not False


def check_gates(results: Results) -> list[GateCheck]:
    """Every gate's checks, failures first. A breakdown gives one for each failure and one for the rest."""
    validate_gates(results.settings)
    gates = [one for gate in results.settings.gate for one in _for_breakdowns(gate, results)]
    checks = [check for gate in gates for check in _Checker(gate, results)]
    return sorted(checks, key=lambda check: check.passed)


def failed_by_advice(results: Results) -> list[GateCheck]:
    """The demands on the whole data's cut-off metrics that the advised decision wouldn't meet."""
    advised, checks = results.advice.advised, []
    if not advised or advised.tp is None:
        return []
    model = advised.model or results.advice.model
    for gate in results.settings.gate:
        is_of_cells = gate.metric != IMPACT_RATIO and REGISTRY[gate.metric].reads in ("cells", "agreement")
        if is_of_cells and not gate.by and gate.model in (None, model):
            row = Row(results.current.whole(model) | of_counts([gate.metric], vars(advised)))
            kinds = [kind for kind in gate.demands if kind != "max_drop" and row[gate.metric] is not None]
            checks += [_Checker(gate, results.current)._check(kind, row) for kind in kinds]
    return [check for check in checks if not check.passed]


def validate_gates(settings: Settings) -> None:
    """Refuse a gate that couldn't do what it seems to, as far as that shows without the data."""
    for gate in settings.gate:
        if gate.metric not in (known := [*REGISTRY, IMPACT_RATIO]):
            raise InputError(
                f"A gate names no known metric: {gate.metric!r}. {suggestion(gate.metric, known)}"
            )
        if fault := (_fairness_fault if gate.metric == IMPACT_RATIO else _fault)(gate, settings):
            raise _refusal(gate, fault)


def _fault(gate: Gate, settings: Settings) -> str | None:
    metric, bands = REGISTRY[gate.metric], settings.bands.scale(gate.metric)
    low, high = metric.bounds
    for limit in (gate.min, gate.max, gate.max_drop):
        if limit is not None and high is not None and limit > high:
            return f"{limit:g} is above {high:g}, the most it can be. Write a share such as 75% as 0.75."
        if limit is not None and limit is not gate.max_drop and low is not None and limit < low:
            return f"{limit:g} is below {low:g}, the least it can be."
    if gate.band is not None and not bands:
        return "only AUC and kappa have bands. Use min or max."
    if gate.band is not None and gate.band not in bands:
        return f"there is no band {gate.band!r}. {suggestion(gate.band, bands)}"
    if gate.beat_naive and metric.higher_is_better is None:
        return "neither more nor less of it is better, so nothing can beat the naive model. Use min or max."
    if gate.by is not None and gate.by not in (*settings.by, *map(bare, settings.by)):
        return f"{gate.by!r} isn't one of the report's breakdowns. Add it to by (--by)."
    if metric.needs == "top" and settings.top is None:
        return "it needs the size of the list. Set top (--top)."
    return None


def _fairness_fault(gate: Gate, settings: Settings) -> str | None:
    columns = [*settings.protected, *map(without_reference, settings.protected)]
    if not columns:
        return "it needs groups to compare. Set protected (--protected)."
    if set(gate.demands) - {"min", "max"} or gate.class_:
        return "it takes min, max, by and model alone."
    if gate.min is not None and not 0 <= gate.min <= 1:
        return f"a minimum of {gate.min:g} isn't from 0 to 1. Write four-fifths as 0.8."
    if gate.by is not None and gate.by not in (*columns, *map(bare, columns)):
        return f"{gate.by!r} isn't a protected column. Add it to protected (--protected)."
    return None


def _refusal(gate: Gate, fault: str) -> InputError:
    return InputError(f"Can't use the gate on {gate.metric}: {fault}")


def _for_breakdowns(gate: Gate, results: Results) -> list[Gate]:
    """With `by` as the results have it. Without one, a gate on the impact ratio is for each column."""
    is_fairness = gate.metric == IMPACT_RATIO
    names = list(results.description.protected if is_fairness else results.description.breakdowns)
    if gate.by:
        given = without_reference(gate.by) if is_fairness and gate.by not in names else gate.by
        # Where `by` cuts the same column another way, both keep their edges in their names.
        fitting = [name for name in names if name == known_as(given, names)]
        if len(fitting := fitting or [name for name in names if bare(name) == given]) != 1:
            raise _refusal(gate, f"{given!r} could be more than one breakdown. {suggestion(given, names)}")
        names = fitting
    return [gate.model_copy(update={"by": name}) for name in names] if gate.by or is_fairness else [gate]


class _Checker:
    def __init__(self, gate: Gate, results: Results) -> None:
        self.gate, self.results, self.metric = gate, results, FIGURES[gate.metric]
        self.scope = Scope(gate.by, gate.by and EACH, None, gate.class_)
        earlier = rows(results.previous.defined, self.scope, metric=gate.metric) if results.previous else []
        self.earlier = {(row["model"], row["segment"]): row for row in earlier}

    def __iter__(self) -> Iterator[GateCheck]:
        gate, results = self.gate, self.results
        self._check_class()
        for model in self._models():
            found = self._rows(model)
            fault = in_latest_scores(results, model) if found else None
            for kind in gate.demands:
                if not found:
                    yield GateCheck(gate, kind, model, False, "absent")
                    continue
                is_split = found[0]["segment"] is not None
                checks = (
                    list(self._segments(kind, model, found)) if is_split else [self._check(kind, found[0])]
                )
                if all(check.passed for check in checks):
                    broken = fault and [
                        GateCheck(gate, kind, model, False, "broken_scores", {"fault": fault})
                    ]
                    checks = self._failures_of_late(kind, model) or broken or checks
                yield from checks

    def _rows(self, model: str) -> list[Row]:
        if self.gate.metric != IMPACT_RATIO or model not in self.results.models:
            return rows(self.results.figures, self.scope, model=model)
        groups = rows(self.results.parity, model=model, by=self.gate.by)
        others = [row for row in groups if row["segment"] not in (row["reference"], MISSING_SEGMENT)]
        # With no decisions the ratio is undefined. With no second group there are too few to judge.
        return others or [Row(groups[0], too_few=True) if groups else Row(model=model)]

    def _failures_of_late(self, kind: str, model: str) -> list[GateCheck]:
        """Earlier rows can hide a failure among those that describe today, or among the pending ones."""
        checker = _Checker(self.gate, self.results.current)
        for day, found in self._later_rows(kind, model):
            checks = (checker._check(kind, row) for row in found if row[self.gate.metric] is not None)
            if failed := [replace(check, since=day) for check in checks if not check.passed]:
                return sorted(failed, key=lambda check: -check.facts["shortfall"])
        return []

    def _later_rows(self, kind: str, model: str) -> Iterator[tuple[date | None, list[Row]]]:
        gate, results, recent = self.gate, self.results, self.results.recent
        if gate.metric == IMPACT_RATIO:
            # These rows may be few, so the gap must be more than noise.
            is_clear = (pl.col("p_adjusted") < ALPHA) & (pl.col("segment") != MISSING_SEGMENT)
            if recent:
                yield results.advice.since, rows(recent.parity, is_clear, model=model, by=gate.by)
            if pending := results.description.pending:
                yield pending.first_day, rows(results.pending_parity, is_clear, model=model, by=gate.by)
        # A count is smaller on fewer rows, and a user's own metric may be a sum too.
        elif (
            recent and kind != "max_drop" and self.metric.unit != "count" and not REGISTRY[gate.metric].custom
        ):
            yield results.advice.since, rows(recent.figures, self.scope, model=model, too_few=False)

    def _models(self) -> list[str]:
        description, wanted = self.results.description, self.gate.model
        names = [*(model.name for model in description.models), *description.absent]
        if wanted is not None and wanted not in names:
            raise _refusal(self.gate, f"there is no model {wanted!r}. {suggestion(wanted, names)}")
        return names if wanted is None else [wanted]

    def _check_class(self) -> None:
        description, wanted = self.results.description, self.gate.class_
        levels = self.metric.levels
        if wanted is None:
            if description.positive is None and "class" in levels and "multiclass" not in levels:
                raise _refusal(self.gate, "with more than two classes it needs class, or use a macro metric.")
        elif description.positive is not None:
            raise _refusal(self.gate, "class is for data with more than two classes. Remove it.")
        elif wanted not in description.classes:
            hint = suggestion(wanted, description.classes)
            raise _refusal(self.gate, f"there is no class {wanted!r}. {hint}")
        elif "class" not in levels:
            raise _refusal(self.gate, "it has no figure for each class. Remove class.")

    def _segments(self, kind: str, model: str, found: Sequence[Row]) -> Iterator[GateCheck]:
        if self.gate.metric != IMPACT_RATIO:
            found = [*found, *self._empty_segments(model, found)]
        checks = [self._check(kind, row) for row in found if not self._is_doubtful(row)]
        failed = [check for check in checks if not check.passed]
        yield from sorted(failed, key=lambda check: -check.facts["shortfall"])
        if len(failed) < len(found):
            met = sum(check.met is True for check in checks)
            counts = {"met": met, "total": len(found), "too_few": len(found) - len(checks)}
            counts["no_earlier"] = len(checks) - len(failed) - met
            yield GateCheck(self.gate, kind, model, bool(met) or None, "other_segments", counts)

    def _empty_segments(self, model: str, found: Sequence[Row]) -> list[Row]:
        """Those that lately had rows, or that the filter asks for, are judged as having none."""
        by, previous = self.gate.by, self.results.previous
        expected = {segment for of, segment in (previous.segments if previous else ()) if of == by}
        expected.update(self.results.description.filters.get(by or "", ()))
        # Bands at other edges, or the values that bands replaced, aren't missed.
        expected = {name for name in expected if self.results.description.can_have(by or "", name)}
        # The report may give a segment another of its spellings, and nobody misses the rows with no value.
        empty = {segment_key(plain(name)): name for name in sorted(expected - {MISSING_SEGMENT})}
        for row in found:
            empty.pop(segment_key(plain(row["segment"])), None)
        nothing = Row(model=model, by=by, n=0, positives=0, too_few=True)
        return [Row(nothing, segment=name) for name in empty.values()]

    def _is_doubtful(self, row: Row) -> bool:
        """A count is exact however small, and a gate on one is there to catch the small."""
        return bool(row["too_few"]) and self.gate.metric not in ("n", "positives")

    def _check(self, kind: str, row: Row) -> GateCheck:
        gate, model, value = self.gate, row["model"], row[self.gate.metric]
        if value is None:
            noted = pick(self.results.metrics, Scope.of(row), model=model, metric=gate.metric)
            facts = Row(next(iter(rows(noted)), {}), shortfall=math.inf)
            return GateCheck(gate, kind, model, False, "undefined", facts, row["segment"])
        met, reference, shortfall = self._compare(kind, row, value)
        facts = Row(reference=reference, shortfall=shortfall, too_few=self._is_doubtful(row))
        return GateCheck(gate, kind, model, met, "compared", facts, row["segment"], value)

    def _compare(self, kind: str, row: Row, value: float) -> tuple[bool | None, float | None, float]:
        """The verdict, what the figure was held against, and its shortfall. Rounding decides none."""
        gate, bands = self.gate, self.results.settings.bands
        better = -1 if self.metric.higher_is_better is False else 1
        slack = SLACK * (max(1, abs(value)) if math.isfinite(value) else 1)
        if kind in ("min", "max"):
            shortfall = (getattr(gate, kind) - value) * (1 if kind == "min" else -1)
            return shortfall <= slack, getattr(gate, kind), shortfall
        if gate.band is not None and kind == "band":
            start = bands.scale(gate.metric)[gate.band]
            return value >= dict(bands.floors(gate.metric))[gate.band], start, start - value
        if kind == "beat_naive":
            from reportgen.advice.naive import naive_figure

            naive = naive_figure(self.results, REGISTRY[gate.metric], row)
            shortfall = 0 if naive is None else better * (naive - value)
            return shortfall < -slack, naive, shortfall
        before = self.earlier.get((row["model"], row["segment"]))
        if not before or (row["by"] and before["too_few"]):
            return None, None, 0
        drop = better * (before["value"] - value)
        return drop <= (gate.max_drop or 0) + slack, before["value"], drop
