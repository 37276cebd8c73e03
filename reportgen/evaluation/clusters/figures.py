"""The effective sizes and variances of a breakdown's figures, in place of those of independent rows."""

from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import polars as pl

from reportgen.evaluation.clusters import overlap
from reportgen.evaluation.clusters.sums import ClusterSums, Lookup, Placements, Question, Summand
from reportgen.evaluation.figures.measures import Measures, kappa_penalties
from reportgen.evaluation.figures.metric_intervals import auc_variance
from reportgen.evaluation.reduction.groups import Groups, Tally
from reportgen.evaluation.reduction.reducer import Reducer, RowExpression
from reportgen.metrics import REGISTRY
from reportgen.metrics.cells import CELLS, Cells
from reportgen.metrics.runs import Array, divide
from reportgen.sources.predictions import Model
from reportgen.statistics import ENOUGH
from reportgen.statistics.variances import kappa_influence, kappa_is_normal, kappa_variance

# The factors that pick out each of a cluster's sums, for negatives and positives.
_CASES, _FLAGGED, _PLACEMENTS = np.eye(6).reshape(3, 2, 6)
_CELLS = np.stack([_CASES - _FLAGGED, _FLAGGED], axis=1)  # By actual and predicted class.


@cache
def _fractions() -> dict[str, Array]:
    """Each rate's numerator and denominator, as factors."""
    (tn, fp), (fn, tp) = _CELLS
    cells, everyone = pl.DataFrame({"tp": tp, "fp": fp, "fn": fn, "tn": tn}), _CASES.sum(axis=0)
    found = {
        key: np.array([cells.select(end).to_series() for end in metric.fraction(Cells(*map(pl.col, CELLS)))])
        for key, metric in REGISTRY.items()
        if metric.fraction
    }
    tops = {"accuracy": tp + tn, "base_rate": tp + fn, "flag_rate": tp + fp}
    found |= {key: np.array([top, everyone]) for key, top in tops.items()}
    return found | {"f1": np.array([tp, tp + fp + fn])}


def class_sums(
    reducer: Reducer,
    question: Question,
    flagged: RowExpression,
    placements: Placements | None = None,
    index: int = 1,
) -> ClusterSums:
    """For one class against the rest. `question` has the groups, and the model with the rows that count."""
    ((model, counted),) = question.values
    values = [(model, counted), (model, flagged), *([(model, placements)] if placements else [])]
    sums = reducer.cluster_sums(replace(question, values=values, part=partial(_is, "actual", index), parts=2))
    spare = (0, len(_CASES[0]) - sums.totals.shape[1])
    totals, products = np.pad(sums.totals, ((0, 0), spare)), np.pad(sums.products, ((0, 0), spare, spare))
    return replace(sums, totals=totals, products=products)


def rate_size(sums: ClusterSums, key: str) -> Array:
    """From `class_sums`."""
    return sums.share_size(*_fractions()[key])


def rate_scale(sums: ClusterSums, key: str) -> float:
    """The same for each unit of weight in the rate's denominator, in an answer with one group."""
    return float(np.nan_to_num(divide(rate_size(sums, key), sums.totals @ _fractions()[key][1]), nan=1)[0])


def _is(column: str, index: int, ns: Any) -> Any:
    return ns.col(column) == index


class Clustering:
    """Is shown each class against the rest, or with two classes the positive one, and then the whole."""

    def __init__(self, reducer: Reducer, model: Model, groups: Groups, tally: Tally) -> None:
        self._reducer, self._plan, self._model, self._tally = reducer, reducer.plan, model, tally
        self._grouping, self._keys = groups.grouping, groups.keys
        self._sums: dict[int, ClusterSums] = {}
        self._repeats = np.full(groups.size, self._plan.repeats)
        self._scales: dict[int, Array] = {}
        self.placements: Placements | None = None  # Of two-class scores.

    def see(self, index: int, placements: Placements | None) -> None:
        # Without decisions, all is predicted as class 0.
        decides = self._plan.decides(self._model)
        flagged = partial(_is, "predicted", index) if decides else partial(_is, "actual", 2)
        question = Question([(self._model, None)], self._grouping)
        self._sums[index] = class_sums(self._reducer, question, flagged, placements, index)
        if placements:
            self._scales[index] = placements.scale
            self.placements = placements if self._plan.binary else None

    def adjusted(self, found: Measures, by_class: Measures) -> tuple[Tally, Measures, Measures]:
        indices = [1] if self._plan.binary else range(len(self._plan.description.classes))
        for index in sorted(set(indices) - self._sums.keys()):
            self.see(index, None)
        if self._plan.binary:
            found, sizes, holding = *self._of_two(found), self._sums[1].holding
        else:
            own = ({name: values[:, k] for name, values in by_class.items()} for k in indices)
            each = [self._of_class(k, found | one) for k, one in enumerate(own)]
            by_class = by_class | {name: np.stack([one[name] for one in each], axis=1) for name in each[0]}
            found, sizes, holding = *self._of_many(found, by_class), by_class["positive_clusters"]
        found["clusters"], found["repeats"] = self._sums[1].clusters, self._repeats
        found["too_few"] = found["too_few"] | ((holding >= ENOUGH).sum(axis=1) < 2)
        tally = replace(self._tally, effects=np.fmax(divide(self._tally.effective, sizes), 1))
        return tally, found | self._overlap(found, tally), by_class

    def _of_class(self, index: int, known: Measures) -> Measures:
        sums = self._sums[index]
        found = {f"{key}_cap": rate_size(sums, key) for key in _fractions()}
        found["misclassification_rate_cap"], found["repeats"] = found["accuracy_cap"], self._repeats
        found["naive_accuracy_cap"] = found["base_rate_cap"]
        # A cluster with cases of both classes ties their recalls together.
        recalls = [sums.about_mean(_CELLS[side, side], _CASES[side])[1] for side in (0, 1)]
        together = _together(sums, recalls)
        sizes = [found["specificity_cap"] / together, found["recall_cap"] / together]
        found["balanced_false_positive_rate_cap"], found["balanced_recall_cap"] = sizes
        rows = [known["effective_negatives"], known["effective_positives"]]
        if index in self._scales:
            influences = [divide(factors, self._scales[index][:, None]) for factors in _PLACEMENTS]
            spreads = known["negative_spread"], known["positive_spread"]
            sizes = list(map(sums.size, spreads, map(sums.variance, influences), _CASES))
        found["effective_negatives"], found["effective_positives"] = sizes = list(np.fmin(sizes, rows))
        if index in self._scales:
            variance = sums.variance(sum(influences, np.zeros(1))) * np.fmax(*map(sums.unevenness, _CASES))
            variance = np.fmax(variance, auc_variance(known) / self._repeats)
            factor = np.nan_to_num(divide(variance, auc_variance(known | found)), nan=1)
            found["negative_spread"], found["positive_spread"] = (spread * factor for spread in spreads)
        # Any other sum over the rows is taken to be as clustered as their class, or their scores within it.
        kept = np.fmin.reduce(divide(np.array(sizes), np.array(rows)))
        found["cases_cap"] = np.fmin(found["base_rate_cap"], known["effective_n"] * kept)
        found["negative_clusters"], found["positive_clusters"] = sums.holding.T
        found["too_few"] = known["too_few"] | (sums.holding.min(axis=1) < ENOUGH)
        return found

    def _of_two(self, known: Measures) -> tuple[Measures, Array]:
        found = known | self._of_class(1, known)
        influence = kappa_influence(self._tally["weight"], kappa_penalties(self._plan)[""])
        found |= self._kappa("", self._sums[1].variance(np.tensordot(influence, _CELLS)), known)
        return found, np.stack([found["effective_negatives"], found["effective_positives"]], axis=1)

    def _of_many(self, known: Measures, by_class: Measures) -> tuple[Measures, Array]:
        weight, schemes = self._tally["weight"], kappa_penalties(self._plan)
        accuracy, cases = known["right"] / known["n"], known["n"]
        tables = [(np.eye(weight.shape[1]) - accuracy[:, None, None]) / cases[:, None, None], self._recalls()]
        tables += [kappa_influence(weight, penalty) for penalty in schemes.values()]
        values = [(self._model, value) for value in (None, *map(self._by_cell, tables))]
        sums = self._reducer.cluster_sums(Question(values, self._grouping))
        everyone, *factors = np.eye(len(values))
        of_accuracy, of_recalls, *of_kappas = map(sums.variance, factors)
        found = known | {"accuracy_cap": sums.size(accuracy * (1 - accuracy), of_accuracy, everyone)}
        found["misclassification_rate_cap"] = found["accuracy_cap"]
        found["naive_accuracy_cap"] = by_class["base_rate_cap"][np.arange(len(cases)), known["naive_class"]]
        found["cases_cap"] = np.fmin(found["accuracy_cap"], found["naive_accuracy_cap"])
        for prefix, variance in zip(schemes, of_kappas, strict=True):
            found |= self._kappa(prefix, variance, known)
        recalls, sizes = self._tally.recalls, by_class["recall_cap"]
        apart = np.nansum(divide(recalls * (1 - recalls), sizes), axis=1)
        return found, sizes / np.fmax(divide(of_recalls / cases**2, apart), 1)[:, None]

    def _kappa(self, prefix: str, variance: Array, known: Measures) -> Measures:
        name, weight, weight2 = f"{prefix}kappa_variance", self._tally["weight"], self._tally["weight2"]
        effect = np.fmax(divide(variance, known[name]), 1 / self._repeats)[:, None, None]
        found = {name: kappa_variance(weight, weight2 * effect, kappa_penalties(self._plan)[prefix])}
        return found if prefix else found | {"kappa_is_normal": kappa_is_normal(weight, weight2 * effect)}

    def _recalls(self) -> Array:
        """Each cell's influence on the sum of the classes' recalls, times its group's cases."""
        weight, support = self._tally["weight"], self._tally.support[:, :, None]
        recalls = self._tally.recalls[:, :, None]
        return divide((np.eye(weight.shape[1]) - recalls) * support.sum(axis=1, keepdims=True), support)

    def _by_cell(self, table: Array) -> Summand:
        classes = table.shape[1]

        def cell(ns: Any) -> Any:
            return ns.col("actual").cast(ns.Int32) * classes + ns.col("predicted")

        values = np.nan_to_num(table) * (self._tally["weight"] > 0)
        return Lookup(self._keys, values.reshape(len(table), -1), cell)

    def _overlap(self, found: Measures, tally: Tally) -> Measures:
        if not overlap.is_possible(self._plan, found):
            return {}
        if self.placements:
            skill: Summand = self.placements
            sizes, variances = self.placements.scale, auc_variance(found)
        else:
            skill, sizes, recalls = self._by_cell(self._recalls()), found["n"], tally.recalls
            variances = np.nansum(divide(recalls * (1 - recalls), tally.effective), axis=1)
        question = Question([(self._model, skill)], self._grouping)
        return {"skill_overlap": overlap.effects(self._reducer, question, self._keys, sizes, variances)}


def _together(sums: ClusterSums, influences: list[Array]) -> Array:
    """The variance of a sum of two figures, over the sum of their variances."""
    first, second = influences
    ratio = divide(sums.variance(first + second), sums.variance(first) + sums.variance(second))
    return np.where(ratio > 0, ratio, 1)
