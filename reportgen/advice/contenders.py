"""Each model at its best for the goals, beside today's decisions and the ways of doing without a model."""

from collections.abc import Iterator
from functools import cached_property

from reportgen.advice.sizes import matters
from reportgen.evaluation.advice import Decision
from reportgen.evaluation.costs.limits import breaches, loss_within_limits
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.decision.trials import Lead, Loss, Trials
from reportgen.evaluation.decision.tuning import Option, Tuner
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import rows
from reportgen.metrics.cells import CELLS


class Contenders:
    def __init__(self, results: Results, reducer: Reducer) -> None:
        self.results, self.settings, self.reducer = results, results.settings, reducer
        self.trials = Trials(reducer)
        self.tuner = Tuner(reducer, results, self.trials)
        self._options: dict[str, Option | None] = {}

    @cached_property
    def loss(self) -> Loss | None:
        """What the goals come down to, within the limits and the list. None where no goal was given."""
        if self.settings.cost:
            return 0
        if self.results.goal == "unstated":
            return None
        return loss_within_limits(self.settings)

    @property
    def is_priced_alone(self) -> bool:
        """There are costs, and neither a list nor a limit."""
        return self.results.goal in ("cost", "accuracy")

    @property
    def are_comparable(self) -> bool:
        return self.results.description.paired or self.settings.randomised

    def has_cut_off(self, model: str) -> bool:
        return self.results.is_binary and self.results.whole(model)["auc"] is not None

    def in_force(self, model: str) -> Decision:
        results, row = self.results, self.results.whole(model)
        costs = [results.cost(model, cost.name, "current")["cost"] for cost in self.settings.cost]
        priced = () if None in costs else tuple(costs)
        cells = {cell: row[cell] for cell in CELLS}
        return Decision(model, results.thresholds[model], cases=row["n"], costs=priced, **cells)

    def fits_list(self, model: str) -> bool:
        """The decisions in force flag no more than the list holds, in any period."""
        lists = rows(self.results.figures, Scope(period=EACH if self.results.every else None), model=model)
        return all(row["tp"] + row["fp"] <= self.settings.top_size(row["n"]) * (1 + 1e-9) for row in lists)

    def unchanged(self, model: str) -> Option | None:
        """The decisions in force, unless there are none, or they break a limit or overrun the list."""
        row = self.results.whole(model)
        if self.loss is None or row["accuracy"] is None:
            return None
        if breaches(self.settings, row) or (self.settings.top and not self.fits_list(model)):
            return None
        return Option(Policy(model), self.in_force(model).loss(self.loss))

    def best(self, model: str) -> Option | None:
        """None where the model can't meet the limits."""
        if model not in self._options:
            self._options[model] = min(self._ways(model), key=lambda option: option.expected, default=None)
        return self._options[model]

    def _ways(self, model: str) -> Iterator[Option]:
        if self.loss is not None and self.has_cut_off(model):
            tuned = self.tuner.best(model, self.loss, self.settings)
            # With no costs to favour it, flagging nobody meets a cap only by giving up.
            if tuned and (self.settings.cost or tuned.policy.always is None):
                yield tuned
        if self.results.thresholds[model] is None and (labels := self.unchanged(model)):
            yield labels

    def baselines(self, model: str) -> list[Option]:
        """The ways of doing without a model that the limits and the list allow, cheapest first."""
        results, row = self.results, self.results.whole(model)
        if not self.settings.cost:
            return []
        if not results.is_binary:
            always = [Policy(model, always=index) for index in range(results.description.class_count)]
            sizes = [row["positives"] for row in rows(results.figures, Scope(class_=EACH), model=model)]
            matrix = self.reducer.plan.cost_matrix(self.settings.cost[0])
            costs = (sizes @ matrix[: len(sizes), : len(sizes)]).tolist()
            return [min(map(Option, always, costs), key=lambda option: option.loss)]
        found = [results.cost(model, results.scenario, policy) for policy in ("flag_none", "flag_all")]
        fits = [True, not self.settings.top or row["top_size"] == row["n"]]
        options = [
            Option(Policy(model, always=index), cells["cost"])
            for index, cells in enumerate(found)
            if fits[index] and not breaches(self.settings, cells)
        ]
        return sorted(options, key=lambda option: option.loss)

    def lead(self, old: Option, new: Option) -> Lead:
        """How much less `new` is expected to lose, on cases that chose neither's cut-off."""
        assert self.loss is not None
        model, results = new.policy.model, self.results
        is_retuned = old.policy.model == model and new.policy.threshold is not None and not old.optimism
        if self.is_priced_alone and is_retuned:
            # The `savings` table has these two, and the inner pages print them.
            row = results.saving(model, results.scenario)
            name = "saving" if old.policy.always is None else "gain"
            return Lead(row[name], row[f"{name}_se"], old.loss, results.whole(model)["n"])
        scale = results.whole(old.policy.model)["n"] / results.whole(model)["n"]
        lead = self.trials.lead(old.policy, new.policy, self.loss)
        variance = old.variance + scale**2 * new.variance if old.policy.model != model else 0
        return lead.moved(old.optimism - scale * new.optimism, variance)

    def is_real(self, test: str, lead: Lead, tests: int, model: str, **scope: str) -> bool:
        """Large enough to matter, and then more than noise."""
        return matters(lead.amount, lead.stake) and self.trials.is_clear(test, lead, tests, model, **scope)

    def beats_baseline(self, option: Option, tests: int = 1) -> bool:
        """Clearly, and by enough to matter. With no costs there is no baseline to beat."""
        if not (baselines := self.baselines(option.policy.model)):
            return True
        if option.policy.always is not None:
            return False
        lead = self.lead(baselines[0], option)
        is_clear = self.trials.is_clear("beats_baseline", lead, tests, option.policy.model)
        return is_clear and matters(lead.amount, lead.stake)

    @cached_property
    def skill(self) -> str:
        """The figure that ranks the models where the goal can't: the one that most of them have."""
        results = self.results
        agreement = "quadratic_kappa" if self.settings.ordered and not results.is_binary else "kappa"
        options = ("auc", agreement) if results.is_binary else (agreement,)
        return max(options, key=lambda key: sum(results.whole(m)[key] is not None for m in results.models))

    @cached_property
    def ranking(self) -> tuple[str, ...]:
        """On different cases the goal's own figure moves with the mix of cases, so skill ranks them."""

        def merit(model: str) -> tuple[bool, bool, float, float]:
            row = self.results.whole(model)
            unskilled = 2 if row[self.skill] is None else -row[self.skill]
            if self.loss is None or not self.are_comparable or row["too_few"] or not self.results.models[1:]:
                return row["too_few"], False, 0, unskilled
            best = self.best(model)
            return False, best is None, best.expected / row["n"] if best else 0, unskilled

        return tuple(sorted(self.results.models, key=merit))
