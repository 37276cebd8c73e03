"""What every rule needs at hand: the whole data's figures as plain rows, and the report's words."""

from functools import cached_property
from typing import Literal

from reportgen.evaluation.results import WHOLE, Results
from reportgen.evaluation.tables import Row, rows
from reportgen.settings.costs import Cost
from reportgen.wording import Wording, capital

Goal = Literal["top", "limit", "cost", "accuracy", "unstated"]
# A band that starts here or higher counts as doing well.
_WELL = {"auc": 0.75, "kappa": 0.4}


class Reading:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.settings = results.settings
        self.words = Wording.of(results)
        self.nouns = self.words.nouns
        self.models = [model.name for model in results.description.models]
        self.classes = results.description.classes
        self.is_binary = len(self.classes) == 2
        self.whole = {row["model"]: row for row in rows(results.figures, WHOLE)}
        self.scenario = self.settings.cost[0].name if self.settings.cost else None

    @cached_property
    def goal(self) -> Goal:
        """What the user is trying to do, which settles the figure to lead with."""
        if self.settings.top and any(row["top_recall"] is not None for row in self.whole.values()):
            return "top"
        if self.settings.has_limit and self.is_binary:
            return "limit"
        if not self.settings.cost:
            return "unstated"
        return "accuracy" if all(cost.ratio == 1 for cost in self.settings.cost) else "cost"

    def cost(self, model: str, scenario: str | None, policy: str) -> Row:
        """A policy's row of `costs` or `what_if` for the whole data; empty if there is none."""
        return self._costs.get((model, scenario, policy), Row())

    def saving(self, model: str, scenario: str | None) -> Row:
        return self._savings.get((model, scenario), Row())

    def baseline(self, model: str, scenario: str | None) -> Row:
        """The cheapest way of doing without a model."""
        options = [self.cost(model, scenario, policy) for policy in ("flag_none", "flag_all", "naive")]
        return min(
            (row for row in options if row["cost"] is not None), key=lambda r: r["cost"], default=Row()
        )

    def does_well(self, model: str, metric: str) -> bool:
        """Judged by the band, so that no sentence contradicts bands that the user has replaced."""
        scale = self.settings.bands.scale(metric)
        band = self.settings.bands.band(metric, self.whole[model][metric])
        return band is not None and (scale[band] >= _WELL[metric] or band == list(scale)[-1])

    def name(self, model: str) -> str:
        is_alone = len(self.models) == 1 and not self.results.description.absent
        return "the model" if is_alone else self.words.model(model)

    def subject(self, model: str) -> str:
        """A model's name at the start of a sentence. A code such as `xgb_v2` keeps its case."""
        name = self.name(model)
        return capital(name) if name.replace(" ", "").isalpha() and name.islower() else name

    def cut_off(self, model: str, with_value: bool = True) -> str:
        """What makes the model's decisions now. It is today's only if the user gave it."""
        threshold, stated = self.results.thresholds[model], self.words.is_stated(model)
        if threshold is None:
            return "today’s cut-off"
        value = f" of {self.words.cutoff(threshold, 6)}" if with_value or not stated else ""
        return ("today’s cut-off" if stated else "the default cut-off") + value

    def naive(self, model: str) -> str:
        """What the naive model does, as in "worse than flagging nobody"."""
        label = self.whole[model]["naive_class"]
        if self.is_binary:
            return "flagging everybody" if label == self.classes[1] else "flagging nobody"
        return f"always saying {self.words.label(label)}"

    def scenario_name(self, scenario: Cost) -> str:
        return f"“{self.words.scenario(scenario.name)}”"

    @cached_property
    def _costs(self) -> dict[tuple[str, str | None, str], Row]:
        whole = [*rows(self.results.costs, by=None), *rows(self.results.what_if)]
        return {(row["model"], row["scenario"], row["policy"]): row for row in whole}

    @cached_property
    def _savings(self) -> dict[tuple[str, str | None], Row]:
        return {(row["model"], row["scenario"]): row for row in rows(self.results.savings)}


def rate(row: Row, part: str, rest: str) -> float | None:
    """One cell's share of two, in a row of `costs`: recall is `rate(row, "tp", "fn")`."""
    total = (row[part] or 0) + (row[rest] or 0)
    return float(row[part] / total) if total else None
