"""What a model's scores claim: a smooth estimate, over all rows, of the chance of a positive at each score.

The log odds are a broken line in the stretched score, so that any engine can work them out for each row.
"""

from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from reportgen.evaluation.pending.history import SUREST, stretched
from reportgen.evaluation.scores.curves import quantiles
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide, in_blocks
from reportgen.metrics.score_table import ScoreTable, Side
from reportgen.statistics import effective_size
from reportgen.statistics.logistic import expit, logistic_fit
from reportgen.statistics.residuals import Residuals, terms

BINS = 1_000
_FEWEST_KNOTS, _MOST_KNOTS, _CASES_A_KNOT = 5, 20, 100
_TAIL = 3.5  # The outer knots leave these log odds of the cases beyond them.
_PULL = 0.25  # Of a knot towards the straight line: as a prior, a standard deviation of 2 in log odds.
_OFFSET = 0.381966  # Keeps round scores off the bins' edges.


class Binned(NamedTuple):
    """Sums by class, and by narrow bin of the score."""

    weight: Array
    weight2: Array
    places: Array  # Of the weight times the stretched score.

    @property
    def used(self) -> "Binned":
        return Binned(*(values[:, self.weight.sum(axis=0) > 0] for values in self))

    @property
    def centres(self) -> Array:
        return divide(self.places.sum(axis=0), self.weight.sum(axis=0))

    @property
    def in_cases(self) -> Array:
        """The weights, scaled to add up to their effective number."""
        return np.asarray(self.weight * (self.weight.sum() / self.weight2.sum()))


@frozen
class Claims:
    is_probability: bool
    low: float  # Scores beyond these two count as them.
    high: float
    knots: Array  # Stretched scores, ascending from `low` to `high`.
    logits: Array  # At the knots.
    scale: float = 1.0  # As `residuals.terms` takes it.

    @classmethod
    def of(cls, whole: ScoreTable, is_probability: bool) -> Self | None:
        """From the whole data's table. None unless it has both classes, and three scores or more."""
        if not all(len(side.scores) for side in whole.sides):
            return None
        fewest = min(effective_size(side.total(), side.total("weight2"))[0] for side in whole.sides)
        count = int(np.clip(fewest / _CASES_A_KNOT, _FEWEST_KNOTS, _MOST_KNOTS))
        # Both classes count alike, so that the knots follow a rare one.
        grid = np.sort(np.concatenate([quantiles(side, np.linspace(0, 1, 1001)) for side in whole.sides]))
        grid = grid[np.isfinite(grid)].astype(np.float64)
        grid = grid.clip(SUREST, 1 - SUREST) if is_probability else grid
        if len(scores := np.unique(grid)) < 3:
            return None
        if len(scores) > _MOST_KNOTS:
            shares = np.append(expit(np.linspace(-_TAIL, _TAIL, count)), [0, 1])
            scores = np.unique(np.quantile(grid, shares, method="nearest"))
        knots = np.unique(stretched(scores, np.log, is_probability))
        if len(knots) < 2:
            return None
        blank = cls(is_probability, float(scores[0]), float(scores[-1]), knots, np.zeros(len(knots)))
        return blank.fitted(Binned(*np.stack([blank._binned(side) for side in whole.sides], axis=1)))

    def _binned(self, side: Side) -> Array:
        places = self.place(side.scores.astype(np.float64), np.log)
        bins, ones = self.bin(places).astype(np.intp), np.ones(len(places))
        sums = side.weigh(ones), side.weigh(ones, "weight2"), side.weigh(places)
        return np.array([np.bincount(bins, values, BINS) for values in sums])

    def fitted(self, binned: Binned) -> Self:
        """The same knots, with the log odds that these rows show."""
        binned = binned.used
        cases, centres = binned.in_cases, binned.centres
        line = (self.knots - centres.mean()) / (self.knots[-1] - self.knots[0])
        at_knots = np.column_stack([np.ones(len(line)), line, np.eye(len(line))])
        design = np.column_stack([np.interp(centres, self.knots, column) for column in at_knots.T])
        pull = np.append([1e-3, 1e-3], np.full(len(line), _PULL))
        logits = at_knots @ logistic_fit(design, 0, cases.sum(axis=0), cases[1], pull)
        chance = expit(np.interp(centres, self.knots, logits))
        sandwich = (binned.weight2 * np.array([chance, 1 - chance]) ** 2).sum()
        scale = sandwich / (binned.weight2 * chance * (1 - chance)).sum()
        return replace(self, logits=logits.clip(-30, 30), scale=float(scale))

    def place(self, score: Any, log: Any = lambda values: values.log()) -> Any:
        """The stretched score, from a Float64 expression, or from an array given NumPy's logarithm."""
        return stretched(score.clip(self.low, self.high), log, self.is_probability)

    def bin(self, place: Any) -> Any:
        """A number whose whole part is below `BINS`. As many bins lie between any two neighbouring knots."""
        return self._line(place, np.linspace(0, BINS - 1, len(self.knots)) + _OFFSET)

    def logit(self, place: Any) -> Any:
        return self._line(place, self.logits)

    def _line(self, place: Any, heights: Array) -> Any:
        if isinstance(place, np.ndarray):
            return np.interp(place, self.knots, heights)
        pieces = zip(
            pairwise(self.knots.tolist()), (np.diff(heights) / np.diff(self.knots)).tolist(), strict=True
        )
        return sum(((place.clip(*ends) - ends[0]) * slope for ends, slope in pieces), float(heights[0]))

    def logits_of(self, scores: Array) -> Array:
        return np.asarray(self.logit(self.place(scores.astype(np.float64), np.log)))

    def chances(self, scores: Array) -> Array:
        return np.asarray(expit(self.logits_of(scores)))

    def residuals(self, table: ScoreTable) -> Residuals:
        """For each group of a table of the same model's scores."""
        blocks = [
            sums for outcome, side in enumerate(table.sides) for sums in self._block_sums(outcome, side)
        ]
        return Residuals({name: np.sum([sums[name] for sums in blocks], axis=0) for name in blocks[0]})

    def _block_sums(self, outcome: int, side: Side) -> list[dict[str, Array]]:
        weights, squares = side.weigh(np.ones(len(side.scores))), side.sums.get("weight2")
        # An engine's bin stands at its lowest score, which in a wide one is well below its mean.
        scores = side.sums["mass"] / weights if "mass" in side.sums else side.scores

        def sums(block: slice) -> dict[str, Array]:
            logits, runs = self.logits_of(scores[block]), side.runs.within(block)
            weight2 = None if squares is None else squares[block]
            found = terms(outcome, logits, expit(logits), weights[block], weight2, self.scale)
            return {name: runs.sum(values) for name, values in found.items()}

        return in_blocks(sums, len(scores), side.runs.search_step) or [sums(slice(0, 0))]
