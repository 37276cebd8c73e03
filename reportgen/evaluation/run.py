"""A reducer to `Results`."""

from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.evaluation import (
    calibration,
    comparisons,
    costs,
    curves,
    frames,
    gaps,
    ratios,
    savings,
    shifts,
    top,
)
from reportgen.evaluation.figures import Figures
from reportgen.evaluation.model_run import ModelRun
from reportgen.evaluation.periods import Calendar
from reportgen.evaluation.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.metrics.runs import in_threads

COLUMNS = {
    "costs": costs.COLUMNS,
    "what_if": costs.COLUMNS,
    "savings": savings.COLUMNS,
    "gaps": gaps.COLUMNS,
    "curves": curves.COLUMNS,
    "cost_curves": curves.COST_COLUMNS,
    "distribution": curves.DISTRIBUTION_COLUMNS,
    "calibration": calibration.COLUMNS,
    "deciles": top.DECILE_COLUMNS,
}


def evaluate(reducer: Reducer) -> Results:
    plan, description = reducer.plan, reducer.plan.description
    calendar = Calendar.of(reducer.days(), plan.settings.every) if plan.settings.time else None
    every = calendar.every if calendar else None
    runs = in_threads(
        lambda model: ModelRun(reducer, model, every), description.models, description.rows_used
    )

    def pieces(name: str) -> list[Any]:
        return [piece for run in runs for piece in run.pieces[name]]

    tables: dict[str, Any] = {name: frames.table(pieces(name), columns) for name, columns in COLUMNS.items()}
    breakdowns = [found for run in runs for found in run.breakdowns]
    figures = Figures(plan, breakdowns, calendar.incomplete if calendar else ())
    mix = np.sum([run.entrant.found.tally.support[0] for run in runs], axis=0)
    cheapest = ratios.ranges([point for run in runs for point in run.points], mix[0], mix[1])
    return Results(
        settings=plan.settings,
        description=replace(description, notes=description.notes + plan.notes),
        thresholds={model.name: plan.threshold(model) for model in description.models},
        every=every,
        span=calendar.span if calendar else None,
        metrics=figures.long(),
        figures=figures.wide(),
        confusion=frames.table(pieces("confusion"), "model actual said count").rename({"said": "predicted"}),
        ratio_ranges=frames.table(cheapest, ratios.COLUMNS),
        comparisons=frames.table(
            comparisons.compare(reducer, [run.entrant for run in runs]), comparisons.COLUMNS
        ),
        shifts=frames.table(shifts.with_alarms(pieces("shifts")), shifts.COLUMNS),
        **tables,
    )
