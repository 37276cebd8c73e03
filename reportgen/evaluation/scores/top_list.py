"""The top of the ranked list. Cases tied at its end share the remaining places pro rata."""

from typing import Any

import numpy as np

from reportgen.evaluation.clusters.decisions import flag_sums
from reportgen.evaluation.clusters.figures import rate_size
from reportgen.evaluation.costs.pricing import as_written
from reportgen.evaluation.decision.policy import ListEnd, Policy
from reportgen.evaluation.figures.measures import Measures
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.groups import Groups
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.metrics.runs import Array, Runs, divide
from reportgen.metrics.score_table import Ladder, ScoreTable
from reportgen.settings import Settings


def list_ends(table: ScoreTable, sizes: Array, runs: Runs) -> tuple[Ladder, Array]:
    """For lists of these sizes: the lowest score on each, and the share of its cases that get on."""
    wanted = sizes * (1 - 1e-12)
    cuts = np.full(len(sizes), -np.inf, dtype=table.positive.scores.dtype)
    for side in table.sides:
        if not len(side.scores):
            continue
        # Bisect, for all lists at once, to this class's highest score that fills the list.
        first = runs.spread(side.runs.edges[:-1])
        low, high = first - 1, runs.spread(side.runs.edges[1:])
        while (is_open := high - low > 1).any():
            middle = (low + high) // 2
            ladder = table.at(side.scores.take(middle, mode="clip"), runs)
            fills = ladder.negative.at_least() + ladder.positive.at_least() >= wanted
            low, high = np.where(is_open & fills, middle, low), np.where(is_open & ~fills, middle, high)
        cuts = np.where(low >= first, np.maximum(cuts, side.scores.take(low, mode="clip")), cuts)
    ladder = table.at(cuts, runs)
    room = sizes - ladder.negative.above() - ladder.positive.above()
    return ladder, np.clip(divide(room, ladder.negative.tied() + ladder.positive.tied()), 0, 1)


def top_ends(settings: Settings, table: ScoreTable, cases: Array) -> tuple[Ladder, Array]:
    """The same for the --top list of each group, which has so many cases."""
    sizes = np.array([settings.top_size(size) for size in cases])
    return list_ends(table, sizes, Runs(np.arange(len(sizes) + 1)))


def ends_of(days: list[Any], cuts: Array, shares: Array) -> tuple[ListEnd, ...]:
    return tuple(map(ListEnd, days, as_written(cuts).tolist(), shares.round(12).tolist()))


class TopList:
    """One model's list: one for each period where there are periods, and otherwise one in all."""

    def __init__(self, reducer: Reducer, found: Breakdown, table: ScoreTable) -> None:
        self._reducer = reducer
        ladder, self._shares = top_ends(reducer.plan.settings, table, found.measures["n"])
        self._cuts, self._days = ladder.cuts, found.labels.get("period", [None])

    def _in_clusters(self, found: Breakdown) -> Measures:
        policy = Policy(found.model.name, None, ends_of(self._days, self._cuts, self._shares))
        sums = flag_sums(self._reducer, found.model, policy.flagged, found.grouping)
        return {f"top_{key}_cap": rate_size(sums, key) for key in ("precision", "recall")}

    def share_of(self, found: Breakdown) -> Measures:
        """What each of a breakdown's groups has on the list."""
        cells = self._reducer.list_cells(found.model, found.grouping.crossed(self._reducer.periods))
        periods = Groups(cells, self._reducer.periods, 2).codes
        cuts, shares = (values[0 if periods is None else periods] for values in (self._cuts, self._shares))
        scores = cells["score"].to_numpy()
        parts = (scores > cuts, (scores == cuts) * shares)
        groups = Groups(cells, found.grouping, 2)

        def total(name: str) -> Array:
            worth = groups.sum(name)
            # Whole and shared places are summed apart, so that row order can't reach the last bit.
            weights = parts if worth is None else (part * worth.to_numpy() for part in parts)
            sums = (np.bincount(groups.by_class, one, 2 * groups.size) for one in weights)
            return np.asarray(np.add(*sums).reshape(-1, 2))

        weight = total("weight")
        return {
            "top_size": weight.sum(axis=1),
            "top_positives": weight[:, 1],
            "top_size2": total("weight2").sum(axis=1),
        } | (self._in_clusters(found) if self._reducer.plan.is_clustered else {})


def tenths(table: ScoreTable) -> tuple[Ladder, Array]:
    """The ends of the top tenth, two tenths and so on, of a table with one group."""
    cases = sum(side.total()[0] for side in table.sides)
    return list_ends(table, cases * np.arange(1, 11) / 10, Runs.of([10]))


def in_bands(table: ScoreTable, cuts: Array, groups: int) -> Array:
    """By group and class, the weight below the first of some ascending cuts, and from each to the next."""
    cuts = np.append(np.full(1, -np.inf, cuts.dtype), cuts)
    ladder = table.at(np.tile(cuts, groups), Runs(np.arange(groups + 1) * len(cuts)))
    at_least = np.stack([side.at_least().reshape(groups, -1) for side in ladder.sides], axis=1)
    return np.maximum(-np.diff(at_least, axis=2, append=0), 0)


def deciles(found: Breakdown, table: ScoreTable) -> Piece:
    ladder, shares = tenths(table)
    cases, positives = found.measures["n"][0], found.tally.support[0, 1]
    caught = ladder.positive.above() + shares * ladder.positive.tied()
    within = np.diff(caught, prepend=0)
    return {
        "model": found.model.name,
        "decile": np.arange(1, 11),
        "threshold": as_written(ladder.cuts),
        "n": cases / 10,
        "positives": within,
        "precision": np.minimum(within / (cases / 10), 1),
        "lift": divide(within * 10, positives),
        "cumulative_recall": divide(caught, positives),
        "cumulative_lift": divide(caught * 10 / np.arange(1, 11), positives),
    }
