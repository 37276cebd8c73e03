"""Everything that is worked out for one model. Only one breakdown's score table is held at a time."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from reportgen.evaluation.comparisons import shifts
from reportgen.evaluation.comparisons.gaps import gaps
from reportgen.evaluation.comparisons.model_pairs import Entrant
from reportgen.evaluation.costs import cost_ratios
from reportgen.evaluation.costs.policies import WHAT_IF, Policies
from reportgen.evaluation.costs.pricing import Pricing, as_written
from reportgen.evaluation.costs.savings import savings
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.breakdown import Breakdown, reduce
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.scores import curves
from reportgen.evaluation.scores.calibration import calibration
from reportgen.evaluation.scores.top_list import TopList, deciles
from reportgen.evaluation.time.monitoring import Monitor
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import STRAY, Model


class ModelRun:
    def __init__(self, reducer: Reducer, model: Model) -> None:
        self._reducer, self._plan, self._model = reducer, reducer.plan, model
        self.pieces: dict[str, list[Any]] = defaultdict(list)  # By the name of the result table.
        self.points: list[cost_ratios.Point] = []
        self._top: TopList | None = None
        self._monitor = Monitor(reducer, model)
        self.entrant = self._whole()
        if model.strays:
            self._count_strays()
        self.breakdowns = [self.entrant.found, *map(self._part, reducer.groupings)]
        for name, pieces in self._monitor.pieces().items():
            self.pieces[name] += pieces
        if self._top:
            for found in self.breakdowns:
                found.measures.update(self._top.share_of(found))

    def _count_strays(self) -> None:
        cells = self._reducer.crosstab([(self._model, lambda ns: ns.col(STRAY))], Grouping())
        totals = cells.filter(pl.col("x0") > 0).group_by("x0").agg(pl.sum("weight")).sort("x0")
        answers = list(map(dict(enumerate(self._model.strays, 1)).get, totals["x0"]))
        counts = totals["weight"].to_numpy()
        self.pieces["strays"].append({"model": self._model.name, "answer": answers, "count": counts})

    def _reduce(self, grouping: Grouping) -> tuple[Breakdown, ScoreTable | None]:
        of_classes: list[Piece] = []

        def draw(table: ScoreTable) -> None:
            if grouping.is_whole:
                of_classes.append(curves.curve(curves.thinned(table, 40)))

        found, table = reduce(self._reducer, self._model, grouping, draw)
        if self._plan.is_clustered and self._plan.binary and grouping.is_periods:
            from reportgen.evaluation.clusters.levels import level_overlap

            found.measures.update(level_overlap(self._reducer, found, table))
        self._monitor.see(found, table)
        for label, curve in zip(self._plan.description.classes, of_classes, strict=False):
            self.pieces["curves"].append({**found.scope, "class": label, **curve})
        if table and self._plan.settings.top and grouping == self._reducer.periods:
            self._top = TopList(self._reducer, found, table)
        return found, table

    def _whole(self) -> Entrant:
        plan = self._plan
        found, table = self._reduce(Grouping())
        if plan.decides(self._model):
            classes = plan.description.classes
            actual, predicted = map(list, zip(*product(classes, classes), strict=True))
            cells = {"actual": actual, "predicted": predicted, "count": found.tally["weight"].ravel()}
            self.pieces["confusion"].append(found.scope | cells)
        policies = Policies(plan, found, table)
        self._price(Policies(plan, found, table, self._reducer.chooser))
        if not plan.binary:
            return Entrant(found, None, {})
        pricings = policies.pricings(plan.settings.cost or WHAT_IF)
        if not plan.settings.cost:
            for pricing in pricings:
                self.pieces["what_if"] += policies.unvalidated(pricing).values()
        if found.tally.support[0].all():
            corners = None if table is None else cost_ratios.hull_corners(table)
            self.pieces["corners"] += [{"model": self._model.name} | corners] if corners else []
            self.points = cost_ratios.candidates(found, corners)
        if table is None:
            return Entrant(found, None, {})
        self._draw(found, table, pricings)
        best = {row["scenario"]: float(row["threshold"][0]) for row in self.pieces["savings"]}
        # With clusters, the breakdown has the placements.
        is_compared = plan.has_pairs and not plan.is_clustered
        table = ScoreTable(*table.sides)  # Without its steps, which take more room than it does.
        del policies
        return Entrant(found, self._reducer.placed(self._model, table) if is_compared else None, best)

    def _part(self, grouping: Grouping) -> Breakdown:
        found, table = self._reduce(grouping)
        self.pieces["shifts"] += shifts.tests(self._plan, found, table)
        if grouping.is_periods:
            return found
        self._price(Policies(self._plan, found, table))
        if self._plan.binary and self._plan.decides(self._model):
            self.pieces["gaps"] += gaps(found)
        if table:
            self.pieces["curves"] += curves.segment_curves(found, table)
        return found

    def _price(self, policies: Policies) -> None:
        settings, table, costs = self._plan.settings, policies.table, self.pieces["costs"]
        if not self._plan.binary:
            costs += policies.of_classes()
            return
        if table and settings.has_limit and not settings.cost:
            costs.append(policies.limited(None, table))
        for pricing in policies.pricings(settings.cost):
            rows = policies.unvalidated(pricing)
            if table:
                if settings.has_limit:
                    rows["limited"] = policies.limited(pricing, table)
                rows["validated"], validated = policies.validate(pricing, table)
                if policies.found.grouping.is_whole:
                    self.pieces["savings"].append(
                        savings(pricing, rows, validated, self._reducer, self._model)
                    )
            costs += rows.values()

    def _draw(self, found: Breakdown, table: ScoreTable, pricings: list[Pricing]) -> None:
        pieces, is_probability = self.pieces, self._model.is_probability
        marked = [row.get("threshold") for row in pieces["costs"] + pieces["what_if"]]
        marked += [self._plan.threshold(self._model), curves.ROUND_CUTS if is_probability else None]
        ladder = curves.thinned(table, 60, np.hstack([cuts for cuts in marked if cuts is not None]))
        pieces["curves"].append(found.scope | curves.curve(ladder))
        for pricing in pricings:
            line = {"threshold": as_written(ladder.cuts), "cost": pricing.cost(pricing.extra(ladder))}
            pieces["cost_curves"].append({"model": self._model.name, "scenario": pricing.name} | line)
        pieces["distribution"].append(curves.distribution(self._model, table))
        pieces["deciles"].append(deciles(found, table))
        if is_probability:
            pieces["calibration"].append(calibration(self._model, table, self._reducer))
