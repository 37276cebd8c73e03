"""Which model is ahead, by which measure, and whether the data shows it."""

from functools import cached_property

from reportgen.evaluation.results import Results
from reportgen.findings.reading import Reading, Row, rows

SIGNIFICANCE = 0.05
_POLICIES = {"cost": "current", "best_cost": "best"}


class Standing:
    """The models in order of merit."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._pairs = {
            (row["model"], row["other"], row["metric"].removesuffix("_per_1000"), row["scenario"]): row
            for row in rows(reading.results.comparisons)
        }

    @cached_property
    def metric(self) -> str:
        """AUC where it can be had, unless the model that it favours is clearly not the cheapest."""
        reading = self._reading
        options = ["auc", "cost", "accuracy"] if reading.is_binary else ["cost", "accuracy", "auc"]
        metric = max(options, key=lambda key: sum(self.value(m, key) is not None for m in reading.models))
        first = self.ranked(metric)[0]
        if metric == "auc" and any(self.beats(other, first, "best_cost") for other in reading.models):
            return "best_cost"
        return metric

    @cached_property
    def order(self) -> list[str]:
        return self.ranked(self.metric)

    @cached_property
    def lead(self) -> str:
        """The model that page one is about: the champion until another clearly beats it, else the first."""
        champion = self._reading.settings.champion
        if champion is None or champion not in self.order:
            return self.order[0]
        return next((model for model in self.order if self.beats(model, champion)), champion)

    @cached_property
    def has_clear_best(self) -> bool:
        first, *others = self.order
        return bool(others) and all(self.beats(first, other) for other in others)

    def value(self, model: str, metric: str, scenario: str | None = None) -> float | None:
        reading = self._reading
        if metric in _POLICIES:
            row = reading.cost(model, scenario or reading.scenario, _POLICIES[metric])
            found = row["cost" if reading.results.description.paired else "cost_per_1000"]
        else:
            found = reading.whole[model][metric]
        return None if found is None else float(found)

    def ranked(self, metric: str, scenario: str | None = None) -> list[str]:
        def merit(model: str) -> tuple[bool, bool, float]:
            value = self.value(model, metric, scenario)
            loss = (value or 0) * (1 if metric in _POLICIES else -1)
            return value is None, bool(self._reading.whole[model]["too_few"]), loss

        return sorted(self._reading.models, key=merit)

    def pair(self, model: str, other: str, metric: str | None = None, scenario: str | None = None) -> Row:
        """The comparison of `model` minus `other`, whichever way round the table has it."""
        metric = metric or self.metric
        scenario = (scenario or self._reading.scenario) if metric in _POLICIES else None
        if row := self._pairs.get((model, other, metric, scenario)):
            return row
        row = self._pairs.get((other, model, metric, scenario), Row())
        mirror = {"difference": "difference", "low": "high", "high": "low"}
        return Row(row | {to: -row[source] for to, source in mirror.items() if row[source] is not None})

    def beats(self, model: str, other: str, metric: str | None = None, scenario: str | None = None) -> bool:
        """Better by more than noise, after adjusting for the number of comparisons."""
        metric = metric or self.metric
        row = self.pair(model, other, metric, scenario)
        if row["p_adjusted"] is None or any(self._reading.whole[m]["too_few"] for m in (model, other)):
            return False
        return bool(row["p_adjusted"] < SIGNIFICANCE and (row["difference"] < 0) == (metric in _POLICIES))


def lead_model(results: Results) -> str:
    """The model that page one is about."""
    return Standing(Reading(results)).lead
