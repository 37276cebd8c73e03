"""One model over one set of groups: the whole data, a column's segments, or the periods."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from reportgen.errors import InputError
from reportgen.evaluation.clusters.figures import Clustering
from reportgen.evaluation.clusters.sums import Placements
from reportgen.evaluation.figures import measures
from reportgen.evaluation.figures.measures import Measures
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.groups import Groups, Tally
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.schemas import SCHEMAS
from reportgen.frozen import frozen
from reportgen.metrics import REGISTRY
from reportgen.metrics.score_table import ScoreTable
from reportgen.sources.predictions import Model
from reportgen.statistics import ENOUGH


@frozen
class Breakdown:
    model: Model
    grouping: Grouping
    labels: dict[str, list[Any]]  # Each group's `segment` and `period`, where they apply.
    tally: Tally
    measures: Measures  # A value for each group.
    class_measures: Measures  # With more than two classes, a value for each group and class.
    placements: Placements | None = None  # Kept where paired models' AUCs are compared within clusters.

    @property
    def scope(self) -> dict[str, Any]:
        return {"model": self.model.name, "by": self.grouping.by, **self.labels}


def reduce(
    reducer: Reducer, model: Model, grouping: Grouping, see: Callable[[ScoreTable], None] = lambda table: None
) -> tuple[Breakdown, ScoreTable | None]:
    """Also gives the score table of two classes. With more, `see` is shown each class's, which isn't kept."""
    plan = reducer.plan
    scores = plan.scores(model)
    groups = reducer.groups(model, grouping, scores[0] if scores and plan.binary else None)
    tally = groups.tally()
    found, by_class = measures.overall(plan, tally), measures.against_rest(tally)
    table = None
    clustering = Clustering(reducer, model, groups, tally) if plan.is_clustered else None
    if plan.binary:
        found |= {name: values[:, 1] for name, values in by_class.items()}
        by_class = {}
        if scores:
            table = groups.score_table(groups.cells["score"], 1)
            found |= _of_scores(table, model, binary=True)
            if clustering:
                clustering.see(1, Placements(table, found["auc"]))
            found |= reducer.unbinned(model, grouping, "score")
        found |= _custom(reducer, model, grouping, groups.size)
    else:
        by_class["n"] = np.repeat(found["n"][:, None], groups.classes, axis=1)
        by_class["too_few"] = (
            np.minimum(by_class["effective_positives"], by_class["effective_negatives"]) < ENOUGH
        )
        if scores:
            together, each = _of_class_scores(reducer, model, groups, clustering, see)
            found, by_class = found | together, by_class | each
    kept = None
    if clustering:
        tally, found, by_class = clustering.adjusted(found, by_class)
        kept = clustering.placements if grouping.is_whole and plan.has_pairs else None
    return Breakdown(model, grouping, grouping.labels(groups.keys), tally, found, by_class, kept), table


def _of_scores(table: ScoreTable, model: Model, binary: bool) -> Measures:
    return measures.ranking(table) | (measures.probabilities(table, binary) if model.is_probability else {})


def _of_class_scores(
    reducer: Reducer,
    model: Model,
    groups: Groups,
    clustering: Clustering | None,
    see: Callable[[ScoreTable], None],
) -> tuple[Measures, Measures]:
    each, pairwise, grouping = [], [], groups.grouping
    for index, score in enumerate(reducer.plan.scores(model)):
        cells = reducer.cells(model, grouping, score)
        if not groups.fit(cells):
            groups = Groups(cells, grouping, groups.classes)
        table = groups.score_table(cells["score"], index)
        own = _of_scores(table, model, binary=False)
        if clustering:
            clustering.see(index, Placements(table, own["auc"], score, index))
        see(table)
        positive = table.positive
        del table  # It is as large as a column of scores, and so is what comes next.
        own["pairwise"] = measures.pairwise_auc(groups, cells["score"], positive)
        own |= reducer.unbinned(model, grouping, score)
        pairwise.append(own.pop("pairwise"))
        each.append(own)
    by_class = {name: np.stack([found[name] for found in each], axis=1) for name in each[0]}
    together = {
        key: by_class.pop(key).sum(axis=1)
        for key, metric in REGISTRY.items()
        if metric.reads == "loss" and "class" not in metric.levels and key in by_class
    }
    return together | {"auc": measures.hand_till(np.stack(pairwise, axis=1))}, by_class


def _custom(reducer: Reducer, model: Model, grouping: Grouping, size: int) -> Measures:
    plan, found = reducer.plan, {}
    has = {"score": model.has_score, "predicted": plan.decides(model)}
    for key, metric in REGISTRY.items():
        if not metric.custom or key in plan.skipped_metrics:
            continue
        if key in SCHEMAS["figures"].columns:
            raise InputError(f"The result tables have a column {key!r}. Give your metric a new name.")
        reads = set(metric.formula().meta.root_names())
        if plan.sizes and "weight" not in reads:
            raise InputError(
                f"The metric {key!r} doesn't read pl.col('weight'), so it would ignore the counts or weights "
                "of these rows. Use that column in its expression."
            )
        if not all(has.get(name, True) for name in reads):
            continue
        try:
            values = reducer.aggregate(model, grouping, {key: metric.formula()})[key].cast(pl.Float64)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"The metric {key!r} failed: {str(error).splitlines()[0]}") from error
        if len(values) != size:
            raise InputError(
                f"The metric {key!r} must give one number for a group. End it with .mean() or .sum()."
            )
        found[f"custom_{key}"] = np.nan_to_num(values.to_numpy(), nan=np.nan, posinf=np.nan, neginf=np.nan)
    return found
