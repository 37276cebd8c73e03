"""The main figures for each fold of cross-validation, and for each part of a split."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import polars as pl

from reportgen.evaluation import frames
from reportgen.evaluation.figures.metric_tables import MetricTables
from reportgen.evaluation.grouping import Grouping, Scope
from reportgen.evaluation.reduction.breakdown import reduce
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.schemas import SCHEMAS
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.sources.predictions import CROSS
from reportgen.statistics import ALPHA, two_sided


def main_figure(row: Row) -> str:
    """The one that is compared: it needs no cut-off where the model has scores."""
    return "kappa" if row["auc"] is None else "auc"


def figures_of(reducer: Reducer, grouping: Grouping) -> pl.DataFrame:
    found = [reduce(reducer, model, grouping)[0] for model in reducer.plan.description.models]
    return MetricTables(reducer.plan, found, ()).wide().filter(pl.col("class").is_null())


def folds(reducer: Reducer) -> pl.DataFrame:
    resampling, schema = reducer.plan.description.resampling, SCHEMAS["folds"]
    if not (resampling and resampling.columns):
        return schema.table(())
    found = figures_of(reducer, Grouping("fold", resampling.columns))
    names = pl.col("segment").str.splitn(CROSS, len(resampling.columns))
    keys = {name: names.struct[at] for at, name in enumerate(resampling.columns)}
    found = found.with_columns(**{"repeat": None, "fold": None} | keys)
    return found.select(*schema.types).cast(schema.types)


def with_splits(results: Results, others: Mapping[str, Reducer]) -> Results:
    """`others` hold the parts that the results aren't about."""
    parts = {part: figures_of(reducer, Grouping()) for part, reducer in others.items()}
    parts[str(results.description.part)] = pick(results.figures, Scope())
    types = SCHEMAS["splits"].types
    splits = pl.concat(
        found.filter(pl.col("model").is_in(results.models)).with_columns(split=pl.lit(part)).select(*types)
        for part, found in parts.items()
    )
    return replace(results, splits=splits).with_tests(
        _gaps(results, parts["train"]) if "train" in parts else ()
    )


def _gaps(results: Results, training: pl.DataFrame) -> Iterator[frames.Piece]:
    pairs = [(row, results.whole(row["model"])) for row in rows(training) if row["model"] in results.models]
    for seen, unseen in pairs:
        metric = main_figure(unseen)
        if seen["too_few"] or unseen["too_few"] or None in (seen[metric], unseen[metric]):
            continue
        gap = seen[metric] - unseen[metric]
        error = math.hypot(*(_standard_error(row, metric) for row in (seen, unseen)))
        test = frames.tested("training_gap", two_sided(gap / error) if error else float(not gap), len(pairs))
        names = {"model": seen["model"], "test": "better_in_training", "metric": metric}
        figures = {"value": seen[metric], "reference": unseen[metric]}
        yield {**names, **figures, **test, "clear": bool(gap > 0 and test["p_adjusted"] < ALPHA)}


def _standard_error(row: Row, metric: str) -> float:
    """Where a figure has none, that of a share as large stands in."""
    share = min(abs(row[metric]), 1)
    return row[f"{metric}_se"] or math.sqrt(share * (1 - share) / row["effective_n"])
