"""The cost of each policy under each scenario, for a breakdown's groups."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.evaluation.costs.cross_validation import Folds, Validated
from reportgen.evaluation.costs.limits import LIMITS, limited, loss_within_limits
from reportgen.evaluation.costs.pricing import NOBODY, Pricing, at_choice, lowest, score_below, threshold_at
from reportgen.evaluation.decision.trials import Loss
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.notes import noted, sentence
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.reduction.reducer import CutOffChooser
from reportgen.metrics.runs import Array
from reportgen.metrics.score_table import Ladder, ScoreTable
from reportgen.settings.costs import Cost
from reportgen.sources.predictions import FOLDS

WHAT_IF = tuple(Cost.model_construct(name=f"{ratio}:1", fp=1, fn=ratio) for ratio in (1, 5, 18))


class Policies:
    """The ways to decide that one model has in one breakdown."""

    def __init__(
        self, plan: Plan, found: Breakdown, table: ScoreTable | None, chooser: CutOffChooser | None = None
    ) -> None:
        """Given a `chooser`, the stated goals' cut-offs are its own, and these rows only price them."""
        self.plan, self.found, self.table, self.chooser = plan, found, table, chooser
        self._folds: dict[int, Folds] = {}

    def pricings(self, scenarios: Sequence[Cost]) -> list[Pricing]:
        return [Pricing.of(self.plan, self.found.tally, cost) for cost in scenarios]

    def _row(
        self, policy: str, pricing: Pricing | None, fp: Array, tp: Array, extra: Array
    ) -> dict[str, Any]:
        negatives, positives = self.found.tally.support.T
        row = {"policy": policy, "flagged": tp + fp, "tp": tp, "fp": fp}
        row |= {"fn": np.maximum(positives - tp, 0), "tn": np.maximum(negatives - fp, 0)}
        return self.found.scope | row | (self._cost(pricing.name, pricing.cost(extra)) if pricing else {})

    def _cost(self, scenario: str, cost: Array) -> dict[str, Any]:
        return {"scenario": scenario, "cost": cost, "cost_per_1000": 1000 * cost / self.found.measures["n"]}

    def _chosen(self, policy: str, pricing: Pricing | None, ladder: Ladder, choice: Array) -> dict[str, Any]:
        fp, tp = (at_choice(side.at_least(), choice) for side in ladder.sides)
        extra = pricing.extra_at(ladder, choice) if pricing else fp
        cuts = {"threshold": threshold_at(ladder, choice), "next_score": score_below(ladder, choice)}
        return self._row(policy, pricing, fp, tp, extra) | cuts

    def unvalidated(self, pricing: Pricing) -> dict[str, Piece]:
        """By their names: the decisions in force, the cheapest cut-off and the two baselines."""
        tally, extra = self.found.tally, pricing.tallied()
        rows: list[dict[str, Any]] = []
        if self.plan.decides(self.found.model):
            fp, tp = tally["weight"][:, :, 1].T
            row = self._row("current", pricing, fp, tp, extra[:, :, 1].sum(axis=1))
            rows.append(row | {"threshold": self.plan.threshold(self.found.model)})
        if self.table:
            rows.append(self._best(pricing, self.table))
        nothing, (negatives, positives) = np.zeros(len(extra)), tally.support.T
        rows.append(self._row("flag_none", pricing, nothing, nothing, nothing))
        rows.append(self._row("flag_all", pricing, negatives, positives, extra.sum(axis=(1, 2))))
        return {row["policy"]: row for row in rows}

    def _preset(
        self, pricing: Pricing | None, table: ScoreTable, is_limited: bool
    ) -> tuple[Ladder, Array, Array]:
        """A ladder with just the chooser's cut-off, the choice on it, and whether the limits could be met."""
        assert self.chooser
        settings = self.plan.settings
        loss: Loss = loss_within_limits(settings)
        loss = [cost.name for cost in settings.cost].index(pricing.name) if pricing else loss
        goals = settings if is_limited else settings.model_copy(update=dict.fromkeys(LIMITS))
        policy = self.chooser.choose(self.found.model.name, loss, goals)
        cut = policy.threshold if policy else None
        ladder = table.at(np.array([np.inf if cut is None else cut]))
        return ladder, np.array([NOBODY if cut is None else 0]), np.array([policy is not None])

    def _best(self, pricing: Pricing, table: ScoreTable) -> dict[str, Any]:
        if self.chooser:
            return self._chosen("best", pricing, *self._preset(pricing, table, False)[:2])
        ladder = pricing.ladder(table)
        choice = lowest(ladder.runs, pricing.extra(ladder), pricing.tolerance)
        return self._chosen("best", pricing, ladder, choice)

    def limited(self, pricing: Pricing | None, table: ScoreTable) -> Piece:
        if self.chooser:
            ladder, choice, is_met = self._preset(pricing, table, True)
        else:
            ladder = pricing.ladder(table) if pricing else table.steps
            choice, is_met = limited(self.plan.settings, ladder, pricing)
        row = self._chosen("limited", pricing, ladder, choice)
        blanked = {name: np.where(is_met, v, np.nan) for name, v in row.items() if isinstance(v, np.ndarray)}
        notes = {
            name: np.where(is_met, np.array(None), str(text)) for name, text in noted("limit_unmet").items()
        }
        return row | blanked | notes

    def validate(self, pricing: Pricing, table: ScoreTable) -> tuple[Piece, Validated]:
        if self.chooser:
            ladder, choice, _ = self._preset(pricing, table, False)
            flagged = np.stack([choice == 0] * 2).astype(float)
            result = Validated(Folds(ladder), flagged, np.tile(choice, (FOLDS, 1)))
        else:
            ladder = pricing.ladder(table)
            result = self._folds.setdefault(id(ladder), Folds(ladder)).validate(pricing)
        fp, tp = (result.total(side, rungs.at_least()) for side, rungs in enumerate(ladder.sides))
        return self._row("validated", pricing, fp, tp, result.extra(pricing)), result

    def of_classes(self) -> Iterator[Piece]:
        """With more than two classes: the model's decisions, and naming the cheapest class every time."""
        tally = self.found.tally
        for cost in self.plan.settings.cost:
            amounts, classes = self.plan.cost_matrix(cost), self.plan.description.classes
            current, single = (tally["weight"] * amounts).sum(axis=(1, 2)), tally.support @ amounts
            names = [classes[index] for index in single.argmin(axis=1)]
            notes = [sentence("always").format(naive_class=name) for name in names]
            naive = {"policy": "naive", "naive_class": names, "note": notes, "note_code": "always"}
            yield self.found.scope | self._cost(cost.name, current) | {"policy": "current"}
            yield (self.found.scope | self._cost(cost.name, single.min(axis=1)) | naive)
