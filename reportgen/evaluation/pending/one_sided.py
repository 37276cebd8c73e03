"""Outcomes that exist for one side of the decision alone, as for the loans that were granted."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import cache, partial

import numpy as np
import polars as pl

from reportgen.evaluation import frames
from reportgen.evaluation.grouping import WHOLE
from reportgen.evaluation.reduction import row_values
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.results import Results
from reportgen.evaluation.time.episodes import Episode
from reportgen.metrics.runs import Array, divide
from reportgen.sources.predictions import Model
from reportgen.statistics import ENOUGH

_TIMES_RARER = 5  # Than outcomes are on the other side.


def with_one_sided(results: Results, known: Reducer, unknown: int, decided: Callable[[], Reducer]) -> Results:
    """`decided` gives the `known` rows together with so many `unknown` ones, and is seldom called."""
    decided = cache(decided)
    pieces = [
        {"model": model.name} | asdict(found)
        for model in results.description.models
        if _could_be(results, model, unknown)
        for found in _lopsided(_sides(known, model), _sides(decided(), model))
    ]
    episodes = pl.concat([results.episodes, frames.table(pieces, results.episodes.schema)])
    return replace(results, episodes=episodes)


def _could_be(results: Results, model: Model, unknown: int) -> bool:
    """Enough rows lack an outcome to outnumber those of the smaller side that have one."""
    if (share := results.whole(model.name)["flag_rate"]) is None or unknown < ENOUGH:
        return False
    each = results.description.rows_used / len(results.models)
    return bool(unknown >= min(share, 1 - share) * each)


def _sides(reducer: Reducer, model: Model) -> Array:
    """The count and the weight, of the cases that are passed and flagged."""
    cells = reducer.crosstab([(model, partial(row_values.decision, plan=reducer.plan, model=model))], WHOLE)
    return np.array([np.bincount(cells["x0"], cells[name], 2) for name in ("count", "weight")])


def _lopsided(known: Array, everyone: Array) -> Iterator[Episode]:
    """By weight, so that a random sample of outcomes that is weighted up passes."""
    shares = divide(known[1], everyone[1]).tolist()
    for side, name in enumerate(("passed", "flagged")):
        own, usual = shares[side], shares[1 - side]
        if own * _TIMES_RARER <= usual and everyone[0, side] * usual >= ENOUGH:
            yield Episode("outcomes_one_sided", name, usual, own)
