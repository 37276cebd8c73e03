"""Estimates for the pending periods, and the record of the same method on periods that are known."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np
import polars as pl

from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import EACH, PERIOD, Scope
from reportgen.evaluation.pending.calibration import METRICS, Calibration, Expectation, figures, has_enough
from reportgen.evaluation.pending.history import Cases, band_of
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.reduction.row_values import PENDING
from reportgen.evaluation.tables import pick, rows
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.sources.periods import LENGTHS
from reportgen.sources.predictions import Model, Pending
from reportgen.statistics import Z95

_MOST_TRIALS = 26
# Where these are true of all the rows, the scores have no meaning to keep.
_FAULTS = ("scores_stuck", "stuck_segment", "hard_labels", "inverted_segment", "possible_leak")
_UNDECIDED = 2  # So many of `METRICS` need no cut-off.


def record_start(first: date, every: str) -> date:
    """The earliest day on which the method is tried, for a report that starts on this one."""
    length = LENGTHS[every]
    earlier = f"-{_MOST_TRIALS * 3 // 2}{length[1:]}"
    start: date = pl.Series([first]).dt.truncate(length).dt.offset_by(earlier)[0]
    return start


@frozen
class _Trial:
    period: date
    known_to: date
    expected: Expectation
    observed: Array


def estimate(
    reducer: Reducer, pending: Pending, tables: Mapping[str, pl.DataFrame]
) -> dict[str, list[Piece]]:
    """Pieces of `estimates` and `backtests`. `tables` has the figures, and what the checks found."""
    description, pieces = reducer.plan.description, dict[str, list[Piece]](estimates=[], backtests=[])
    for model in description.models:
        own = {name: pick(tables[name], model=model.name) for name in ("figures", "episodes", "activity")}
        (whole,) = rows(own["figures"], Scope())
        is_at_fault = own["episodes"].filter(pl.col("code").is_in(_FAULTS), pl.col("first_day").is_null())
        if (whole["auc"] or 0) > 0.5 and not whole["too_few"] and is_at_fault.is_empty():
            for name, piece in _Estimator(reducer, model, pending, own).pieces():
                pieces[name].append(piece)
    return pieces


class _Estimator:
    def __init__(
        self, reducer: Reducer, model: Model, pending: Pending, tables: Mapping[str, pl.DataFrame]
    ) -> None:
        self._model, activity, period = model, tables["activity"], pl.col(PERIOD)
        self._metrics = len(METRICS) if reducer.plan.decides(model) else _UNDECIDED
        reported = tables["figures"][PERIOD].drop_nulls()
        # A window leaves earlier rows out of the report, but the record may still be drawn from them.
        start = record_start(reported[0], pending.every)
        low, high = activity.select(pl.min("min_score"), pl.max("max_score")).row(0)
        band = band_of(low or 0, high or 0, model.is_probability)
        entries = (reducer.track_record or reducer).history(model, start, band)
        if reducer.plan.is_clustered:  # A case is worth as little as in the report's own periods.
            periods = pick(tables["figures"], Scope(period=EACH))
            worth = periods.select(pl.sum("effective_n") / pl.sum("n")).item()
            effect = (pl.sum("weight") / pl.sum("weight2") / worth).clip(1)
            entries = entries.with_columns(pl.col("weight2") * effect)
        faulty = activity.filter(pl.col("fault").is_not_null())
        # Scores that are missing spoil none of the others, but those others may not stand for the period.
        spoiled = faulty.filter(pl.col("fault") != "scores_missing")[PERIOD]
        known = entries.filter(pl.col("actual") >= 0, ~period.is_in(spoiled.implode()))
        waiting = entries.filter(~period.is_in(faulty[PERIOD].implode()), actual=PENDING)
        self._known, self._waiting = Cases.of(known), Cases.of(waiting)
        self._periods: list[date] = known[PERIOD].unique(maintain_order=True).to_list()
        self._pending: list[date] = waiting[PERIOD].unique(maintain_order=True).to_list()
        since = max([reported[0], *tables["episodes"]["since"].drop_nulls()])
        # How many of the latest known periods describe today.
        self._depth = sum(day >= since for day in self._periods)

    def pieces(self) -> Iterator[tuple[str, Piece]]:
        calibration = self._calibration(len(self._periods)) if self._pending and self._depth else None
        if not calibration:
            return
        found = {day: calibration.expect(self._waiting.between(day, day)) for day in self._pending}
        trials = list(self._trials()) if any(found.values()) else []
        for day, expected in found.items():
            if expected:
                yield "estimates", self._piece(day, expected, trials)
        for trial in trials:
            earlier = [other for other in trials if other.period <= trial.known_to]
            outcome = {"observed": trial.observed[: self._metrics], "known_to": trial.known_to}
            yield "backtests", self._piece(trial.period, trial.expected, earlier) | outcome

    def _calibration(self, end: int) -> Calibration | None:
        """From the known periods before the one at `end`."""
        known = self._known.between(self._periods[max(end - self._depth, 0)], self._periods[end - 1])
        return Calibration(known) if has_enough(known, known.positives.sum()) else None

    def _trials(self) -> Iterator[_Trial]:
        """Each looks as far ahead as the estimates do, where that leaves most of the known periods to try."""
        count = len(self._periods)
        ahead = max(min(len(self._pending), count // 3), 1)
        for place in range(max(ahead, count - _MOST_TRIALS), count):
            day, calibration = self._periods[place], self._calibration(place - ahead + 1)
            cases = self._known.between(day, day)
            if expected := calibration and calibration.expect(cases):
                observed, _ = figures(cases.positives, cases.by_band(cases.weight))
                yield _Trial(day, self._periods[place - ahead], expected, observed)

    def _piece(self, period: date, expected: Expectation, trials: Sequence[_Trial]) -> dict[str, object]:
        values, margins = expected.values, Z95 * np.sqrt(expected.variances + _unexplained(trials))
        shown = slice(self._metrics)
        ends = {"low": (values - margins).clip(0, 1)[shown], "high": (values + margins).clip(0, 1)[shown]}
        keys = {"model": self._model.name, "period": period, "metric": list(METRICS[shown])}
        return keys | {"value": values[shown]} | ends


def _unexplained(trials: Sequence[_Trial]) -> Array:
    """The mean squared miss, beyond what luck accounts for.

    It rests on few periods, so it is taken one standard error high: for normal misses, √(2 / n) of itself.
    """
    pairs = [((trial.observed - trial.expected.values) ** 2, trial.expected.variances) for trial in trials]
    misses, luck = np.reshape(pairs, (-1, 2, len(METRICS))).swapaxes(0, 1)
    count = np.isfinite(misses).sum(axis=0).clip(1)
    excess: Array = np.nansum(misses * (1 + np.sqrt(2 / count)) - luck, axis=0) / count
    return excess.clip(0)
