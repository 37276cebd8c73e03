"""The checks of one model's data: as a whole, by segment, and over time."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from reportgen.evaluation.figures.metric_intervals import auc_variance
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.scores import strangers
from reportgen.evaluation.time import inversion
from reportgen.evaluation.time.episodes import Episode, Ledger
from reportgen.evaluation.time.segments.stuck import Ties, most_tied
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.limits import FOLLOWED_SEGMENTS
from reportgen.sources.predictions import Model
from reportgen.statistics import ENOUGH, Z95

if TYPE_CHECKING:
    from reportgen.evaluation.time.following import PeriodMonitor

_TOO_GOOD = 0.99
_MAKE_STRANGERS = ("scores_rescaled", "rescaled_segment", "scores_stuck", "stuck_segment")


class Monitor:
    """Is shown each of a model's breakdowns in turn, the whole data first, and keeps only small sums."""

    def __init__(self, reducer: Reducer, model: Model) -> None:
        self._reducer, self._plan, self._model = reducer, reducer.plan, model
        self._ledger = Ledger(model.name, len(self._plan.description.models))
        self._segments: list[inversion.SegmentSkills] = []
        self._followed: dict[Grouping, dict[str, float]] = {}  # Each with its `most_tied`.
        self._periods: PeriodMonitor | None = None
        self._episodes: list[Episode] = []
        self._strangers: list[Episode] = []

    def see(self, found: Breakdown, table: ScoreTable | None) -> None:
        if found.grouping.is_periods and self._periods:
            self._periods.see(found, table)
        elif not found.grouping.is_whole:
            self._segments += [inversion.SegmentSkills.of(found)] if self._plan.binary else []
            self._episodes += Ties.of(found, table).throughout() if table else ()
            if table and not self._model.is_probability:
                self._strangers += strangers.on_another_scale(found, table)
            if self._periods and 1 < len(found.labels["segment"]) <= FOLLOWED_SEGMENTS:
                self._followed[found.grouping] = most_tied(found, table) if table else {}
        else:
            if self._reducer.calendar:
                from reportgen.evaluation.time.following import PeriodMonitor

                self._periods = PeriodMonitor(self._reducer, self._model, table, self._ledger)
            self._episodes += [*self._leak(found), *(self._of_every_score(table) if table else ())]

    def pieces(self) -> dict[str, list[Piece]]:
        """By the name of the result table."""
        evidence: dict[str, list[Piece]] = {}
        if self._periods:
            over_time, evidence = self._periods.follow(self._followed)
            self._episodes += over_time
        self._episodes += self._unexplained()
        dated = {(found.by, found.segment) for found in self._episodes if found.code == "inverted_segment"}
        backwards = inversion.backwards_among(self._segments, self._ledger)
        self._episodes += [found for found in backwards if (found.by, found.segment) not in dated]
        episodes: list[Piece] = [{"model": self._model.name} | asdict(found) for found in self._episodes]
        return {"episodes": episodes, "tests": list(self._ledger.rows), **evidence}

    def _unexplained(self) -> list[Episode]:
        """The first stranger of each kind, unless a fault, which may have ended, accounts for it."""
        faults = [found for found in self._episodes if found.code in _MAKE_STRANGERS]
        firsts = {found.code: found for found in reversed(self._strangers)}.values()
        values = {fault.during for fault in faults}
        return [one for one in firsts if not (one.during in values if one.during is not None else faults)]

    def _leak(self, whole: Breakdown) -> Iterator[Episode]:
        """With many classes, each must be nearly perfect against the rest."""
        if not self._model.has_score or whole.measures["too_few"][0] or self._plan.settings.leak_checked:
            return
        auc, each = float(whole.measures["auc"][0]), whole.class_measures or whole.measures
        if auc > _TOO_GOOD:
            low = np.nanmin(each["auc"] - Z95 * np.sqrt(auc_variance(each)))
            figures = {"metric": "auc", "value": auc, "reference": _TOO_GOOD}
            if self._ledger.note("nearly_perfect", low > _TOO_GOOD, **figures):
                yield Episode("possible_leak", "auc", during=auc)

    def _of_every_score(self, table: ScoreTable) -> Iterator[Episode]:
        own = self._plan.description.activity.filter(model=self._model.name)
        low, high, cases = own.select(pl.min("score_min"), pl.max("score_max"), pl.sum("scored")).row(0)
        if low is None or cases < ENOUGH:
            return
        ends = (side.scores[[0, -1]] for side in table.sides if len(side.scores))
        if low == high and all((both == low).all() for both in ends):
            yield Episode("scores_stuck", "score", during=low)
        elif (low, high) == (0, 1) and self._plan.wants_cut_off:
            ladder = table.at(np.array([0.0, 1.0]))
            if all(side.above()[0] == side.at_least()[1] for side in ladder.sides):
                yield Episode("hard_labels")
        code = None if self._model.is_margin else strangers.code(table, low, high)
        self._strangers += filter(None, [code or strangers.default(table)])
