"""The settings, checked against what the predictions hold."""

from collections.abc import Iterable, Mapping

import numpy as np

from reportgen.errors import InputError, listing, suggestion
from reportgen.evaluation.grouping import Grouping
from reportgen.frozen import frozen
from reportgen.metrics.runs import Array
from reportgen.settings import Settings
from reportgen.settings.analysis import DEFAULT_THRESHOLD
from reportgen.settings.costs import Cost
from reportgen.sources.predictions import Description, Model, Note


@frozen
class Plan:
    settings: Settings
    description: Description
    skipped_metrics: tuple[str, ...] = ()  # Users' own, where an engine can't give them the rows.

    @property
    def binary(self) -> bool:
        return len(self.description.classes) == 2

    @property
    def sizes(self) -> tuple[str, ...]:
        """Which of `count` and `weight` the rows have. A repeat's row has its share of a case as a count."""
        given = {"count": self.settings.count or self.description.is_repeated, "weight": self.settings.weight}
        return tuple(size for size, is_given in given.items() if is_given)

    @property
    def is_clustered(self) -> bool:
        return self.description.cluster_name is not None

    @property
    def has_pairs(self) -> bool:
        """Two or more models met the same cases."""
        return self.description.paired and len(self.description.models) > 1

    @property
    def wants_cut_off(self) -> bool:
        return bool(self.settings.cost or self.settings.top or self.settings.has_limit)

    @property
    def segmentations(self) -> list[Grouping]:
        """One for each entry of `by`."""
        return [Grouping(by, columns) for by, columns in self.description.breakdowns.items()]

    @property
    def protected(self) -> list[Grouping]:
        return [Grouping(by, columns) for by, columns in self.description.protected.items()]

    @property
    def repeats(self) -> int:
        """How many rows each case has from cross-validation."""
        resampling = self.description.resampling
        return resampling.repeats if resampling and resampling.is_repeated else 1

    def model(self, name: str) -> Model:
        return next(model for model in self.description.models if model.name == name)

    def threshold(self, model: Model) -> float | None:
        """The cut-off that makes a model's decisions, unless something else does or nothing can."""
        if model.has_predicted or not self.binary:
            return None
        given = self.settings.threshold
        stated = given.get(model.name) if isinstance(given, dict) else given
        natural = DEFAULT_THRESHOLD if model.is_probability else 0.0 if model.is_margin else None
        return natural if stated is None else stated

    def decides(self, model: Model) -> bool:
        return model.has_predicted or not self.binary or self.threshold(model) is not None

    def scores(self, model: Model) -> tuple[str, ...]:
        """The model's score columns."""
        names = ("score",) if self.binary else (f"score_{k}" for k in range(len(self.description.classes)))
        return tuple(names) if model.has_score else ()

    def cost_matrix(self, cost: Cost) -> Array:
        """Actual class by predicted class. Needs a scenario that names no column."""
        if not cost.matrix:
            return np.array(cost.outcomes(float), dtype=np.float64)
        classes = self.description.classes
        return np.array([[cost.matrix.get(a, {}).get(p, 0.0) for p in classes] for a in classes])

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.settings.threshold is not None and any(m.has_predicted for m in self.description.models):
            return (Note("threshold_unused"),)
        return ()


def check(plan: Plan, known_models: Iterable[str]) -> None:
    """Refuse settings that these predictions can't honour. `known_models` are those before any filter."""
    settings, known = plan.settings, list(known_models)
    per_model = settings.threshold if isinstance(settings.threshold, Mapping) else {}
    named = [("--threshold", name) for name in per_model] + [("--champion", settings.champion)]
    for flag, name in named:
        if name is not None and name not in known:
            raise InputError(f"{flag} names the model {name!r}, which isn't there. {suggestion(name, known)}")
    if settings.every and not settings.time:
        raise InputError("--every needs --time, the column that says when each case was scored.")
    if settings.explore and not (settings.time or any(model.has_score for model in plan.description.models)):
        raise InputError(
            "--explore needs scores, since a label doesn't say how sure the model is. Name them with "
            "--score, or give --time to see which columns changed."
        )
    if settings.ordered and not settings.classes:
        raise InputError("--ordered needs --classes, to give the classes in their order.")
    if settings.protected and not plan.binary:
        raise InputError(
            f"--protected needs two classes, one of which a person would want, but there are "
            f"{plan.description.class_count}. Merge them into two with --relabel, or use --by."
        )
    _check_cut_offs(plan)
    for cost in settings.cost:
        _check_cost(cost, plan.description.classes)


def _check_cut_offs(plan: Plan) -> None:
    settings, description = plan.settings, plan.description
    ranked = "--top" if settings.top else "A limit on the cut-off" if settings.has_limit else None
    if not plan.binary and (ranked or settings.threshold is not None):
        raise InputError(
            f"{ranked or '--threshold'} needs two classes, but there are {len(description.classes)}: "
            f"{listing(description.classes)}. Leave it out."
        )
    if ranked and not any(model.has_score for model in description.models):
        raise InputError(f"{ranked} needs scores to rank the cases by. Name their column with --score.")
    for model in description.models:
        if model.is_probability and 5 <= (threshold := plan.threshold(model) or 0) <= 100:
            raise InputError(
                f"--threshold {threshold:g} is above every score of {model.name!r}, which are at most 1. "
                f"For {threshold:g}%, write {threshold / 100:g}."
            )


def _check_cost(cost: Cost, classes: tuple[str, ...]) -> None:
    if not cost.matrix:
        if len(classes) > 2:
            raise InputError(
                f"The cost scenario {cost.name!r} has fp and fn, but there are {len(classes)} classes "
                f"({listing(classes)}). Give it a `matrix` in a job file."
            )
        return
    for label in {*cost.matrix, *(label for row in cost.matrix.values() for label in row)} - set(classes):
        raise InputError(
            f"The cost matrix {cost.name!r} names the class {label!r}. {suggestion(label, classes)}"
        )
    for actual, predicted in ((a, p) for a in classes for p in classes if a != p):
        if predicted not in cost.matrix.get(actual, {}):
            raise InputError(
                f"The cost matrix {cost.name!r} has no cost for taking {actual!r} for {predicted!r}. "
                "Give every mistake a cost, 0 if it has none."
            )
