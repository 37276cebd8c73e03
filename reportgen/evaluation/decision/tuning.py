"""A model's best policy for the costs, the limits and the list together."""

import math
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

import numpy as np
import polars as pl

from reportgen.evaluation.costs.cross_validation import Folds
from reportgen.evaluation.costs.limits import breaches, cells_at, limited, meets_limits
from reportgen.evaluation.costs.pricing import Pricing, as_written, at_choice, threshold_at
from reportgen.evaluation.decision.policy import ListEnd, Policy
from reportgen.evaluation.decision.trials import Loss, Trials
from reportgen.evaluation.grouping import WHOLE, Grouping
from reportgen.evaluation.reduction.groups import Groups
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.scores.top_list import ends_of, list_ends, top_ends
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array, Runs
from reportgen.metrics.score_table import Ladder, ScoreTable
from reportgen.settings import Settings

# A rounder cut-off is advised if it adds no more than this share to the loss.
_ROUNDING_LOSS = 0.002

Scores = tuple[Groups, ScoreTable]


@frozen
class Option:
    policy: Policy
    loss: float  # On these rows.
    optimism: float = 0  # How much more it loses on cases that didn't choose its cut-off.
    variance: float = 0  # Of the loss, from the uncertainty in where a limit falls.
    fills_list: bool = False

    @property
    def expected(self) -> float:
        return self.loss + self.optimism


def round_cuts(cut: float, digits: int) -> list[float]:
    """The numbers of so many significant digits on either side of a cut-off, the nearer first."""
    if math.isinf(cut):
        return [cut]
    ends = (Context(digits, way).create_decimal(Decimal(repr(cut))) for way in (ROUND_FLOOR, ROUND_CEILING))
    return sorted(set(map(float, ends)), key=lambda end: (abs(end - cut), end))


class Tuner:
    def __init__(self, reducer: Reducer, results: Results, trials: Trials) -> None:
        self._reducer, self._results, self._trials = reducer, results, trials
        self._tables: dict[tuple[str, Grouping], Scores] = {}

    def _table(self, model: str, grouping: Grouping = WHOLE) -> Scores:
        if (model, grouping) not in self._tables:
            cells = self._reducer.cells(self._reducer.plan.model(model), grouping, "score")
            self._tables = {(model, grouping): _scores(cells, grouping)}
        return self._tables[model, grouping]

    def best(self, model: str, loss: Loss, settings: Settings) -> Option | None:
        """None where no cut-off meets the limits. `settings` has those, and the list's size."""
        floor = _everybody(model)
        if (chooser := self._reducer.chooser) and (settings.has_limit or isinstance(loss, int)):
            if not (policy := chooser.choose(model, loss, settings)):
                return None
            floor = Option(policy, self._trials.decisions(policy)[0].loss(loss))
        elif settings.has_limit:
            floor = self._within_limits(model, self._table(model), loss, settings) or floor
        elif isinstance(loss, int):
            scenario = settings.cost[loss].name
            cheapest = self._results.cost(model, scenario, "best")
            optimism = self._results.saving(model, scenario)["validated"] - cheapest["cost"]
            floor = Option(_from(model, cheapest["threshold"]), cheapest["cost"], optimism)
        if settings.top and floor.policy.always != 0:
            return self._on_the_list(floor, loss, settings)
        return None if floor.policy.always == 1 else floor

    def _within_limits(
        self, model: str, scores: Scores, loss: Loss, settings: Settings, barred: float = math.nan
    ) -> Option | None:
        """The best cut-off that meets the limits, other than the `barred` one."""
        groups, table = scores
        plan = self._reducer.plan
        pricing = Pricing.of(plan, groups.tally(), settings.cost[loss]) if isinstance(loss, int) else None
        ladder = pricing.ladder(table) if pricing else table.steps
        cells, is_open = cells_at(ladder), ladder.cuts != barred
        choice, (is_met,) = limited(settings, ladder, pricing, is_open)
        if not is_met:
            return None
        losses, unflagged = _losses(ladder, loss, pricing)
        least = float(at_choice(losses, choice, unflagged)[0])
        optimism = 0.0
        if pricing:
            allowed = is_open & meets_limits(settings, cells)
            validated = Folds(ladder).validate(pricing, allowed, np.inf if settings.min_recall else 0)
            optimism = float(pricing.cost(validated.extra(pricing))[0]) - least
        # Where the limit falls is uncertain too, so it is also tried a standard error to each side.
        cut = float(threshold_at(ladder, choice)[0])
        policy = _from(model, None if math.isnan(cut) else cut)
        scales = self._trials.scales(policy, self._results.whole(model))
        worst = float(max(losses.max(initial=unflagged), unflagged)) if settings.min_recall else unflagged
        tight, loose = (
            losses[is_open & meets_limits(settings, cells, errors, scales)].min(initial=worst)
            for errors in (-1, 1)
        )
        return Option(policy, least, optimism, ((tight - loose) / 2) ** 2)

    def _on_the_list(self, floor: Option, loss: Loss, settings: Settings) -> Option | None:
        """Each list is worked down to its end, or to the cut-off that the other goals set."""
        model = floor.policy.model
        groups, table = self._table(model, self._reducer.periods)
        ladder, shares = top_ends(settings, table, groups.tally().support.sum(axis=1))
        days = groups.keys["period"].to_list() if groups.keys.width else [None]
        ends = ends_of(days, ladder.cuts, shares)
        plain = self._cut_short(floor, ends, loss, settings)
        if plain is floor or self._reducer.chooser or not (settings.has_limit or isinstance(loss, int)):
            return plain
        # The best cut-off for all the cases needn't be the best, or allowed, for those on the lists.
        tuned = self._within_limits(model, _listed(groups, ladder.cuts, shares), loss, settings, -np.inf)
        tuned = tuned and self._cut_short(tuned, ends, loss, settings)
        if not (plain and tuned):
            return plain or tuned or self._cut_short(_everybody(model), ends, loss, settings)
        # The last few cases on a list are often negatives by chance, which is no reason to stop there.
        lead = self._trials.lead(plain.policy, tuned.policy, loss).moved(plain.optimism - tuned.optimism)
        return tuned if lead.at_least > 0 else plain

    def _cut_short(
        self, option: Option, ends: tuple[ListEnd, ...], loss: Loss, settings: Settings
    ) -> Option | None:
        """An option that stops at the end of each list too. None if it then breaks a limit."""
        model, cut = option.policy.model, option.policy.threshold
        with_room = sum(cut is not None and (cut, end.share) >= (end.score, 1) for end in ends)
        if with_room == len(ends) or option.policy.always == 0:
            # An engine bins each period's scores apart, so a search of them can misjudge a limit.
            return None if breaches(settings, vars(self._trials.decisions(option.policy)[0])) else option
        policy = Policy(model, cut if with_room else None, ends)
        if len(ends) == ends[0].share == 1:  # One list with no ties at its end is just a cut-off.
            policy = Policy(model, ends[0].score)
        (decision,), share = self._trials.decisions(policy), with_room / len(ends)
        if breaches(settings, vars(decision)):
            return None
        return Option(policy, decision.loss(loss), option.optimism * share, option.variance * share, True)

    def as_many(self, model: str, share: float) -> Policy:
        """The cut-off at which a model flags as near this share of its cases as can be."""
        groups, table = self._table(model)
        ladder, (tied,) = list_ends(table, groups.tally().support.sum(axis=1) * share, Runs.of([1]))
        cut = ladder.cuts[:1]
        if tied < 0.5:  # Leaving out the tied cases comes nearer.
            higher = [side.scores[side.scores.searchsorted(cut[0], "right") :][:1] for side in table.sides]
            cut = np.sort(np.concatenate(higher))[:1] if any(map(len, higher)) else cut
        return Policy(model, float(as_written(cut)[0]))

    def rounded(self, option: Option, loss: Loss, settings: Settings, strictly: bool = False) -> Policy:
        """With a short cut-off, if that breaks no limit and loses little or, `strictly`, nothing."""
        is_preset = self._reducer.chooser and not option.fills_list  # And so short.
        if (policy := option.policy).threshold is None or is_preset:
            return policy
        # No setting takes that, and any number above the finite scores will do.
        if policy.threshold == math.inf:
            highest = self._results.description.activity.filter(model=policy.model)["score_max"].drop_nulls()
            return replace(policy, threshold=max(round_cuts(2 * max([*highest, 0.0]) + 1, 1)))
        (exact,) = self._trials.decisions(policy)
        flagged, least = exact.flagged or 0, exact.loss(loss)
        allowance = 0 if strictly else _ROUNDING_LOSS * abs(least)
        for digits in range(3, 17):
            near = [replace(policy, threshold=cut) for cut in round_cuts(policy.threshold, digits)]
            for one, decision in zip(near, self._trials.decisions(*near), strict=True):
                extra = (decision.flagged or 0) - flagged
                is_close = abs(extra) <= 0.01 * flagged and decision.loss(loss) - least <= allowance
                fits = not settings.top or extra == 0 or (extra < 0 and not option.fills_list)
                if is_close and fits and not breaches(settings, vars(decision)):
                    return one
        return policy


def _scores(cells: pl.DataFrame, grouping: Grouping) -> Scores:
    groups = Groups(cells, grouping, 2)
    return groups, groups.score_table(cells["score"], 1)


def _listed(periods: Groups, cuts: Array, shares: Array) -> Scores:
    """All periods' cases together. Those that aren't sure of a place on their list score minus infinity."""
    own, scores = 0 if periods.codes is None else periods.codes, periods.cells["score"].to_numpy()
    is_listed = (scores > cuts[own]) | ((scores == cuts[own]) & (shares.round(12)[own] == 1))
    cells = periods.cells.drop(periods.keys.columns).with_columns(score=np.where(is_listed, scores, -np.inf))
    return _scores(cells, WHOLE)


def _everybody(model: str) -> Option:
    return Option(Policy(model, always=1), 0)


def _from(model: str, cut: float | None) -> Policy:
    return Policy(model, always=0) if cut is None else Policy(model, cut)


def _losses(ladder: Ladder, loss: Loss, pricing: Pricing | None) -> tuple[Array, float]:
    """At each cut, and where nobody is flagged."""
    if pricing:
        return pricing.cost(pricing.extra(ladder)), float(pricing.base[0])
    return cells_at(ladder)[str(loss)], float(ladder.positive.side.total()[0]) * (loss == "fn")
