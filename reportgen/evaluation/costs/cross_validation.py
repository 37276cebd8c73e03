"""What choosing the cut-off costs on cases that had no say in the choice."""

from functools import cached_property
from zlib import crc32

import numpy as np

from reportgen.evaluation.costs.pricing import NOBODY, Pricing, lowest
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, filled, in_threads
from reportgen.metrics.score_table import Ladder
from reportgen.sources.predictions import FOLDS

SEED = 20_260_302
_ROUNDING = 1e-4


def _deal(counts: Array, sizes: Array) -> Array:
    # The seed takes in the counts, or one stream's luck would tilt every report of a similar size alike.
    generator = np.random.default_rng([SEED, crc32(counts.astype("<i8").tobytes())])
    # Most cells hold one case, for which a multinomial draw is just one fold, at a tenth of the cost.
    folds = generator.integers(FOLDS, size=counts.shape, dtype=np.uint8)
    if (counts - sizes).max(initial=0) > _ROUNDING:
        # Repeats' rows are shares of a case. Neighbours that make up one case go to one fold.
        for side, shares in enumerate(sizes):
            case = np.floor(shares.cumsum() - shares + _ROUNDING)
            folds[side] = folds[side, case.searchsorted(case)]
    dealt = (folds == np.arange(FOLDS, dtype=np.uint8)[:, None, None]) * counts
    dealt[:, counts > 1] = generator.multinomial(counts[counts > 1].astype(np.int64), [1 / FOLDS] * FOLDS).T
    return np.asarray(dealt)


@frozen
class Folds:
    """The cases from one cut up to the next form a cell, for each class, which is dealt among the folds.

    Clusters come dealt already, each whole.
    """

    ladder: Ladder

    def cells(self, at_least: Array) -> Array:
        following = self.ladder.runs.following(at_least)
        return np.subtract(at_least, following, out=following)

    @cached_property
    def _sizes(self) -> Array:
        return np.stack([self.cells(side.at_least("count")) for side in self.ladder.sides])

    @cached_property
    def _counts(self) -> Array:
        counts = np.ceil(self._sizes - _ROUNDING)
        return counts.astype(np.min_scalar_type(int(counts.max(initial=0))))

    @cached_property
    def _dealt(self) -> Array:
        """Each cell's cases in each fold, by fold, class and cut."""
        dealt = np.empty((FOLDS, *self._counts.shape), dtype=self._counts.dtype)
        for start, end in self.ladder.runs.spans():
            # Each group draws afresh, so that a segment's figure is that of its rows alone.
            dealt[:, :, start:end] = _deal(self._counts[:, start:end], self._sizes[:, start:end])
        return dealt

    def _held_out(self) -> tuple[Array, Array]:
        """Each cell's cases in each fold, and in all of them."""
        sides, sizes = self.ladder.sides, self._sizes
        if "fold_0" not in sides[0].side.sums:
            return self._dealt, np.maximum(self._counts, 1)
        folds = in_threads(
            lambda n: [side.up_to_next(f"fold_{n}") for side in sides], range(FOLDS), sizes.size
        )
        return np.array(folds), np.where(sizes > 0, sizes, 1)

    def validate(self, pricing: Pricing, allowed: Array | None = None, nobody: float = 0) -> "Validated":
        """Among the allowed cuts. `nobody` is what flagging nobody adds: infinite, where it is barred."""
        runs, extra, (folds, whole) = self.ladder.runs, pricing.extra(self.ladder), self._held_out()
        extra = extra if allowed is None else np.where(allowed, extra, np.inf)
        each = [self.cells(pricing.extra_by_side(self.ladder, side)) / whole[side] for side in (0, 1)]

        def choose(held_out: Array) -> Array:
            own = filled(
                len(extra), float, lambda b: held_out[0, b] * each[0][b] + held_out[1, b] * each[1][b]
            )
            return lowest(runs, np.subtract(extra, runs.tails(own), out=own), pricing.tolerance, nobody)

        choices, flagged = np.array(in_threads(choose, list(folds), len(extra))), np.zeros_like(folds[0])
        for held_out, choice in zip(folds, choices, strict=True):
            # In each group, a run of cells below the cut-off and a run from it up.
            edges = np.column_stack([np.where(choice == NOBODY, runs.edges[1:], choice), runs.edges[1:]])
            flagged += held_out * np.tile([False, True], len(runs)).repeat(np.diff(edges.ravel(), prepend=0))
        return Validated(self, flagged / whole, choices)


@frozen
class Validated:
    folds: Folds
    flagged: Array  # The share of each cell, by class and cut, that the other folds' cut-off flags.
    choices: Array  # That cut-off's place, by fold and group.

    def total(self, side: int, at_least: Array) -> Array:
        """A sum over one class's flagged cases, from its value at each cut."""
        return self.folds.ladder.runs.sum(self.flagged[side] * self.folds.cells(at_least))

    def extra(self, pricing: Pricing, power: int = 1, suffix: str = "") -> Array:
        ladder = self.folds.ladder
        sides = (self.total(side, pricing.extra_by_side(ladder, side, power, suffix)) for side in (0, 1))
        return np.add(*sides)
