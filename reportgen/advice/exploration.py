"""Adds what the explored columns show, on the rows that the advice could believe."""

from dataclasses import replace

from reportgen.advice.data_checks import spoiled
from reportgen.evaluation.advice import Check, Status
from reportgen.evaluation.explore.changes import changes
from reportgen.evaluation.explore.search import search
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.schemas import SCHEMAS


def with_exploration(results: Results, whole: Reducer, current: Reducer) -> Results:
    """`current` has the rows that the advice rests on, which may be only the later ones."""
    advice, models = results.advice, whole.plan.description.models
    moved = [row for model in models if results.every for row in changes(results, whole, model)]
    searched = () if advice.is_stopped else current.plan.description.models
    sound = [model for model in searched if not spoiled(results.current, model.name)]
    searches = [found for model in sound if (found := search(current, model, len(sound)))]
    results = replace(
        results.with_tests(test for _, test in searches),
        blind_spots=SCHEMAS["blind_spots"].table([spot for spots, _ in searches for spot in spots]),
        column_changes=SCHEMAS["column_changes"].table(moved),
    )
    if advice.is_stopped:
        return results
    own = results.test("blind_spots", advice.model)
    status: Status = "not_checked" if not own["value"] else "failed" if own["clear"] else "passed"
    return results.with_advice(advice.with_checks(Check("blind_spots", status)))
