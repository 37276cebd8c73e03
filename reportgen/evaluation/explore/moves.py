"""The clearest lasting change in how a column's levels share the cases."""

from statistics import median_low

import numpy as np

from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, divide
from reportgen.sources.explored.levels import membership
from reportgen.statistics import ALPHA, ENOUGH, arcsine, effective_size, share_z, two_sided
from reportgen.statistics.change_points import dispersion
from reportgen.statistics.distributions import t_as_z

LEAST_SHIFT = 0.05  # In a share of the cases.
LEAST_BREAK = 0.02  # The same for missing values and new ones, which few cases should have.
# With fewer slots than this, a column's usual unrest is hardly known, so a shift must be larger.
_FEW_SLOTS, _LEAST_SHIFT_IN_FEW = 8, 0.1
_BREAKS_FIRST = 1.25  # They also take their share from every other level, and say why those fell.
_OUTER, _FEWEST_OUTER = 0.25, 400  # The share, and the number, of a side's cases furthest from the change.
_STRETCHES = 24  # Slots are pooled, since a few cases may share no value by luck.
_COINCIDES = 0.5  # Of a change's z squared must be left when it is dated as the event is.


@frozen
class Move:
    run: tuple[int, int]  # The first and last level.
    kind: str
    start: int  # The first slot after the change.
    before: float
    during: float
    z: float
    p_value: float
    tests: int

    @property
    def has_grown(self) -> bool:
        return self.during > self.before


def clearest(
    weight: Array, weight2: Array, runs: list[tuple[int, int]], missing: int, start: int | None, columns: int
) -> Move | None:
    """The sums are by slot of time and level. Given an event's first slot, the change must go with it."""
    if len(weight) < 2:
        return None
    held = weight @ membership(runs, weight.shape[1]).T
    cases, squares = weight.sum(axis=1), weight2.sum(axis=1)

    def side(order: slice) -> tuple[Array, Array]:
        """By split and run: the share, and the effective size, of the slots that come first in this order."""
        sums = held, cases[:, None], squares[:, None]
        part, whole, twice = (values[order].cumsum(axis=0)[:-1][order] for values in sums)
        return divide(part, whole).clip(0, 1), effective_size(whole, twice)

    (before, old), (during, new) = side(np.s_[:]), side(np.s_[::-1])
    z = np.nan_to_num(np.abs(share_z(during, new, before, old))) * (np.minimum(old, new) >= ENOUGH)
    moves, tests = [], z.size * columns
    least_shift = _LEAST_SHIFT_IN_FEW if np.count_nonzero(cases) < _FEW_SLOTS else LEAST_SHIFT
    for at, (first, last) in enumerate(runs):
        # Of splits that only empty slots lie between, the last.
        split, is_ordered = len(z) - 1 - int(z[::-1, at].argmax()), len(runs) > missing + 1
        # A value that arrives late in a period is new from that period on.
        split -= bool(split and before[split, at] and not before[split - 1, at] and z[split - 1, at])
        was, now = float(before[split, at]), float(during[split, at])
        kind = "missing" if first == missing else "shift" if was or is_ordered else "new_value"
        if not z[split, at] or abs(now - was) < (least_shift if kind == "shift" else LEAST_BREAK):
            continue
        if start is not None and z[start - 1, at] ** 2 < _COINCIDES * z[split, at] ** 2:
            continue
        sides = (held[: split + 1, at], cases[: split + 1]), (held[:split:-1, at], cases[:split:-1])
        fewest = _FEWEST_OUTER * squares.sum() / cases.sum()
        if not (_holds_out(*sides[0], fewest, was, now) and _holds_out(*sides[1], fewest, now, was)):
            continue
        clear = _beyond_unrest(float(z[split, at]), held, at, cases, squares, split + 1)
        if (p_value := float(two_sided(clear))) * tests < ALPHA:
            moves.append(Move((first, last), kind, split + 1, was, now, float(z[split, at]), p_value, tests))

    def merit(move: Move) -> tuple[float, bool, int]:
        """Of two ways to say the same, the one that grew and then the narrower."""
        z = move.z * (1 if move.kind == "shift" else _BREAKS_FIRST)
        return float(f"{z:.7g}"), move.has_grown, move.run[0] - move.run[1]

    return max(moves, key=merit, default=None)


def generations(weight: Array, missing: int) -> int:
    """How many stretches of time share no value with each other. The sums are by slot and level."""
    cases = weight.sum(axis=1)
    stretches = ((cases.cumsum() - cases / 2) / cases.sum() * _STRETCHES).astype(int)
    values, count = np.delete(weight, missing, axis=1), 0
    seen = np.zeros(values.shape[1], bool)
    for stretch in np.unique(stretches):
        held = values[stretches == stretch].any(axis=0)
        if held.any() and not (held & seen).any():
            seen, count = seen | held, count + 1
    return count


def _holds_out(held: Array, cases: Array, fewest: float, own: float, other: float) -> bool:
    """Whether a side has its own share at its far end, which comes first. If not, a spell came and went."""
    so_far = cases.cumsum()
    ends = so_far.searchsorted(np.minimum([_OUTER * so_far[-1], fewest], so_far[-1]))
    shares = held.cumsum()[ends] / so_far[ends]
    return bool(((shares - other) / (own - other) >= 0.5).all())


def _beyond_unrest(z: float, held: Array, at: int, cases: Array, squares: Array, start: int) -> float:
    """What is left of a change's z, given how much more the shares vary elsewhere than luck explains.

    `held` is by slot and run. A few slots may be calm by luck in one run, so none counts as calmer than most.
    """
    # A change may come within a slot, which then differs from both its neighbours.
    sizes = np.where(
        np.isin(np.arange(len(cases)), (start - 1, start)), np.nan, effective_size(cases, squares)
    )
    each = [dispersion(*arcsine(divide(own, cases).clip(0, 1), sizes)) for own in held.T]
    unrest = max(each[at], median_low(each))
    if unrest == 1:
        return z
    # The part beyond luck is known only from these slots (Satterthwaite 1946), whose differences overlap.
    freedom = 2 / 3 * np.isfinite(np.diff(sizes)).sum()
    return t_as_z(z / unrest**0.5, freedom / (1 - 1 / unrest) ** 2)
