"""A reducer to `Results`."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from reportgen.evaluation.comparisons import against_chance, model_pairs, shifts
from reportgen.evaluation.costs import cost_ratios
from reportgen.evaluation.figures import held_out
from reportgen.evaluation.figures.metric_tables import MetricTables
from reportgen.evaluation.model_run import ModelRun
from reportgen.evaluation.plan import Plan
from reportgen.evaluation.reduction.reducer import Account, Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.schemas import SCHEMAS
from reportgen.metrics import REGISTRY
from reportgen.metrics.runs import in_threads
from reportgen.sources.predictions import Note


def _engine_notes(account: Account, bounds: pl.DataFrame, plan: Plan) -> Iterator[Note]:
    if plan.skipped_metrics:
        labels = [REGISTRY[key].label for key in plan.skipped_metrics]
        yield Note("metrics_skipped", {"engine": account.engine, "labels": labels})
    if account.is_binned:
        largest = bounds.select(pl.col("auc_bound").max()).item()
        bound = None if plan.settings.exact else math.ceil(largest * 1e6) / 1e6
        yield Note("binned", {"engine": account.engine, "auc_bound": bound, "is_binary": plan.binary})


def evaluate(reducer: Reducer) -> Results:
    plan, description = reducer.plan, reducer.plan.description
    calendar = reducer.calendar
    runs = in_threads(lambda model: ModelRun(reducer, model), description.models, description.rows_used)

    pieces = {name: [piece for run in runs for piece in run.pieces[name]] for name in SCHEMAS}
    mix = np.sum([run.entrant.found.tally.support[0] for run in runs], axis=0)
    pieces["ratio_ranges"] = cost_ratios.ranges([point for run in runs for point in run.points], *mix[:2])
    pieces["comparisons"] = list(model_pairs.compare(reducer, [run.entrant for run in runs]))
    pieces["shifts"] = list(shifts.with_alarms(pieces["shifts"]))
    if any(row["by"] and row["alarm"].any() for row in pieces["shifts"]):
        from reportgen.evaluation.comparisons.weakness import with_kinds

        pieces["shifts"], tests = with_kinds(reducer, pieces["shifts"])
        pieces["tests"] += tests
    if description.protected:
        from reportgen.evaluation.fairness.review import of_today

        pieces |= of_today(reducer)
    account = reducer.account()
    pieces["auc_bounds"] = list(account.bounds) if account else []
    tables = {name: schema.table(pieces[name]) for name, schema in SCHEMAS.items()}
    breakdowns = [found for run in runs for found in run.breakdowns]
    figures = MetricTables(plan, breakdowns, calendar.incomplete if calendar else ())
    tables |= {"metrics": figures.long(), "figures": figures.wide()}
    tables["folds"] = held_out.folds(reducer)
    pieces["tests"] += against_chance.tests(plan, tables["figures"], tables["calibration"])
    tables["tests"] = SCHEMAS["tests"].table(pieces["tests"])
    if description.pending and description.excluded.get("pending") and plan.binary:
        from reportgen.evaluation.pending.estimates import estimate

        estimated = estimate(reducer, description.pending, tables)
        tables |= {name: SCHEMAS[name].table(found) for name, found in estimated.items()}
    engine_notes = _engine_notes(account, tables["auc_bounds"], plan) if account else ()
    return Results(
        settings=plan.settings,
        description=replace(description, notes=(*description.notes, *plan.notes, *engine_notes)),
        thresholds={model.name: plan.threshold(model) for model in description.models},
        every=reducer.periods.every,
        span=calendar.span if calendar else None,
        is_tuned_elsewhere=bool(reducer.chooser),
        engine=account.engine if account else None,
        **tables,  # type: ignore[arg-type]
    )
