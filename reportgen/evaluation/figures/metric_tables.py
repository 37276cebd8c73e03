"""The registry's formulas over every scope at once: the `figures` and `metrics` tables."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import fields
from datetime import date

import numpy as np
import polars as pl

from reportgen.evaluation import frames
from reportgen.evaluation.clusters.sums import capped
from reportgen.evaluation.figures.metric_intervals import KAPPAS, Interval, intervals, standard_errors
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.grouping import SCOPE
from reportgen.evaluation.notes import noted
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.breakdown import Breakdown
from reportgen.evaluation.schemas import SCHEMAS
from reportgen.metrics import REGISTRY, Metric
from reportgen.metrics.cells import CELLS, Agreement, Cells
from reportgen.metrics.runs import Array, divide
from reportgen.statistics import effective_size

LACKS = {"decisions": "no_cut_off", "scores": "no_scores", "probabilities": "not_probabilities"}
_NEEDS = {"probabilities": ("scores", "probabilities"), "top": ("scores",)}


def _pieces(plan: Plan, breakdowns: Sequence[Breakdown]) -> list[Piece]:
    """A row for each group, followed by one for each class of each group where there are more than two."""
    pieces: list[Piece] = []
    start, classes = 0, plan.description.classes[: plan.description.class_count]
    for found in breakdowns:
        model, size = found.model, len(found.tally.support)
        scope = np.arange(start, start := start + size)
        shared = {
            "has_decisions": plan.decides(model),
            "has_scores": model.has_score,
            "has_probabilities": model.has_score and model.is_probability,
            "model": model.name,
            "by": found.grouping.by,
        }
        naive = [classes[index] for index in found.measures["naive_class"]]
        pieces.append({**found.measures, **found.labels, **shared, "scope": scope, "naive_class": naive})
        if found.class_measures:
            count = len(classes)
            labels = {name: [one for one in own for _ in classes] for name, own in found.labels.items()}
            arrays = {name: values[:, :count].ravel() for name, values in found.class_measures.items()}
            arrays |= {
                "scope": scope.repeat(count),
                "effective_n": found.measures["effective_n"].repeat(count),
            }
            pieces.append({**arrays, **labels, **shared, "class": list(classes) * size, "is_class": True})
    return pieces


class MetricTables:
    def __init__(self, plan: Plan, breakdowns: Sequence[Breakdown], incomplete: Sequence[date]) -> None:
        self._plan, self._incomplete = plan, list(incomplete)
        pieces, types = _pieces(plan, breakdowns), SCHEMAS["figures"].types
        self._keys = frames.table(pieces, {name: types[name] for name in (*SCOPE, "naive_class")})
        names = {name for piece in pieces for name in piece} - set(self._keys.columns)
        self._known: dict[str, Array] = defaultdict(
            lambda: np.full(len(self._keys), np.nan), frames.numbers(pieces, names)
        )
        self._offered = {key: metric for key, metric in REGISTRY.items() if key not in plan.skipped_metrics}
        self._metrics = {key: metric for key, metric in self._offered.items() if self._applies(metric).any()}
        self._values = self._compute()
        self._intervals = intervals(self._values, self._known)

    def _applies(self, metric: Metric) -> Array:
        """The rows for which the metric is listed."""
        settings, is_class = self._plan.settings, self._known["is_class"] == 1
        if not {"top": settings.top, "order": settings.ordered}.get(metric.needs, True):
            return np.zeros(len(is_class), dtype=bool)
        level = "binary" if self._plan.binary else "multiclass"
        return np.where(is_class, "class" in metric.levels, level in metric.levels)

    def _lacks(self, metric: Metric) -> list[tuple[Array, str]]:
        """The rows whose model can't give the metric, each with the note's code."""
        needs = _NEEDS.get(metric.needs, (metric.needs,))
        return [(self._known[f"has_{need}"] == 0, LACKS[need]) for need in needs if need in LACKS]

    def _compute(self) -> dict[str, Array]:
        known = self._known
        inputs = {
            "cells": Cells(*map(pl.col, CELLS)),
            "agreement": Agreement(*(pl.col(field.name) for field in fields(Agreement))),
        }
        values = {key: known[f"custom_{key}" if m.custom else key] for key, m in self._metrics.items()}
        direct = {key: m.formula(inputs[m.reads]) for key, m in self._metrics.items() if m.reads in inputs}
        values |= self._select(direct, known)
        values = {key: self._masked(self._metrics[key], column) for key, column in values.items()}
        # A macro average reads the rows of the classes, and never the row that it goes on.
        is_class = known["is_class"] == 1
        readable = known.copy()
        readable.update(values | {"auc": np.where(is_class, values["auc"], np.nan)})
        averages = {key: m.formula() for key, m in self._metrics.items() if m.reads == "figures"}
        derived = self._select(averages, readable)
        values |= {key: self._masked(self._metrics[key], column) for key, column in derived.items()}
        values["base_rate"] = divide(values["positives"], values["n"])
        values["flag_rate"] = divide(values["tp"] + values["fp"], values["n"])
        return values

    @staticmethod
    def _select(formulas: dict[str, pl.Expr], known: dict[str, Array]) -> dict[str, Array]:
        names = {name for formula in formulas.values() for name in formula.meta.root_names()}
        frame = pl.DataFrame({name: known[name] for name in names}, nan_to_null=True)
        return {column.name: column.to_numpy() for column in frame.select(**formulas)}

    def _masked(self, metric: Metric, values: Array) -> Array:
        missing = np.logical_or.reduce([~self._applies(metric), *(rows for rows, _ in self._lacks(metric))])
        return np.where(missing, np.nan, values)

    def wide(self) -> pl.DataFrame:
        known, values = self._known, self._values
        keys = (*self._offered, "base_rate", "flag_rate")
        columns = {key: values.get(key, known["absent"]) for key in keys}
        for key in (*self._intervals, "top_precision", "top_recall"):
            columns[f"{key}_low"], columns[f"{key}_high"] = self._interval(key)
        errors = standard_errors(known)
        columns |= {"auc_se": errors["auc"], "kappa_se": errors["kappa"]}
        for name in ("mean_score", "top_size", "top_positives", "effective_positives"):
            columns[name] = known[name]
        columns["effective_n"] = capped(known["effective_n"], known, "cases")
        on_the_list = effective_size(known["top_size"], known["top_size2"])
        columns["effective_top_size"] = capped(on_the_list, known, "top_precision")
        columns |= {name: known[name] for name in ("clusters", "positive_clusters", "negative_clusters")}
        columns["base_brier"] = values["base_rate"] * (1 - values["base_rate"])
        flags = {
            "too_few": known["too_few"] == 1,
            "incomplete": [day in self._incomplete for day in self._keys["period"]],
        }
        return self._keys.hstack(pl.DataFrame(columns | flags, nan_to_null=True))[self._order()]

    def _order(self) -> Array:
        return self._known["scope"].argsort(kind="stable")

    def _interval(self, key: str) -> Interval:
        return self._intervals.get(key, (self._known["absent"], self._known["absent"]))

    def _notes(self, key: str) -> list[tuple[Array, str]]:
        """The rows that each note fits. The first that fits is used."""
        known, metric, no_interval = self._known, self._metrics[key], np.isnan(self._interval(key)[0])
        notes = [*self._lacks(metric), (np.isnan(self._values[key]), "undefined")]
        if metric.unit != "count":
            notes.append((known["too_few"] == 1, "too_few"))
        if key in KAPPAS:
            notes.append((known["kappa_is_normal"] == 0, "not_normal"))
        if key == "auc" and not self._plan.binary:
            notes.append((known["is_class"] != 1, "no_formula"))
        if key in (*KAPPAS, "auc"):
            notes.append((no_interval, "no_width"))
        if key.startswith("macro_") and not metric.custom:
            scope = known["scope"].astype(np.intp)
            is_undefined = np.isnan(self._values[key.removeprefix("macro_")])
            gaps = np.bincount(scope, is_undefined & (known["is_class"] == 1))
            notes.append((gaps[scope] > 0, "some_classes"))
        return notes

    def _bands(self, key: str) -> list[tuple[Array, Piece]]:
        return [
            (self._values[key] >= low, {"band": name}) for name, low in self._plan.settings.bands.floors(key)
        ]

    def long(self) -> pl.DataFrame:
        listed = np.stack([self._applies(metric) for metric in self._metrics.values()], axis=1)
        rows, metrics = np.nonzero(listed[self._order()])
        rows = self._order()[rows]

        def stacked(column: Callable[[str], Array]) -> Array:
            return np.asarray(np.stack([column(key) for key in self._metrics])[metrics, rows])

        def first_fit(choices: Callable[[str], list[tuple[Array, Piece]]], *names: str) -> pl.DataFrame:
            texts: list[Piece] = [{}]

            def places(key: str) -> Array:
                found = np.zeros(len(self._keys), dtype=np.uint32)
                for fits, text in reversed(choices(key)):
                    found[fits] = len(texts)
                    texts.append(text)
                return found

            chosen = stacked(places)
            return frames.table(texts, dict.fromkeys(names, pl.String()))[chosen]

        columns = {
            "metric": pl.Series(list(self._metrics)).gather(metrics),
            "value": stacked(self._values.__getitem__) + 0.0,
            "low": stacked(lambda key: self._interval(key)[0]),
            "high": stacked(lambda key: self._interval(key)[1]),
        }
        band = first_fit(self._bands, "band")
        note = first_fit(lambda k: [(fits, noted(code, k)) for fits, code in self._notes(k)], *noted(None))
        return self._keys.select(SCOPE)[rows].hstack([*pl.DataFrame(columns, nan_to_null=True), *band, *note])
