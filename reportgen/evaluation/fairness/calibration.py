"""Whether a score means the same in every protected group."""

from collections.abc import Iterator

import numpy as np

from reportgen.evaluation.comparisons.departures import Departures, Scores
from reportgen.evaluation.figures.measures import score_mass
from reportgen.evaluation.frames import Piece, tested
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.metrics.runs import divide
from reportgen.sources.predictions import Model
from reportgen.statistics import ALPHA, two_sided, wilson
from reportgen.statistics.residuals import LEAST_EFFECT


def within_groups(reducer: Reducer, model: Model) -> Iterator[Piece]:
    scores = Scores(reducer, model)
    reviews = {g.by: found for g in reducer.plan.protected if (found := Departures.of(scores, g))}
    tests = sum(int((~np.isnan([found.level.z, found.slope.z])).sum()) for found in reviews.values())
    for by, found in reviews.items():
        sums, level, slope = found.residuals.sums, found.level, found.slope
        expected, observed = (divide(sums[key], sums["n"]).clip(0, 1) for key in ("expected", "observed"))
        # As uncertain as the test takes it to be: given the scores, and with any weights and clusters.
        size = divide(expected * (1 - expected), (level.error * sums["spread0"] / sums["n"]) ** 2)
        low, high = wilson(observed, size)
        of_level, of_slope = (two_sided(one.z) for one in (level, slope))
        test = tested("group_calibration", np.fmin(of_level, of_slope), tests)
        is_moved = (of_level * tests < ALPHA) & (np.abs(level.effect) >= LEAST_EFFECT)
        is_flat = (of_slope * tests < ALPHA) & (slope.effect <= -LEAST_EFFECT)
        kinds = np.where(is_flat, "flatter", np.array(None))
        kinds = np.where(is_moved, np.where(level.effect > 0, "more", "fewer"), kinds)
        mass = sum(side.runs.sum(score_mass(side)) for side in found.table.sides)
        yield test | {
            "model": model.name,
            "by": by,
            "segment": found.segments,
            "n": sums["n"],
            "mean_score": mass / sums["n"] if model.is_probability else None,
            "expected": expected,
            "observed": observed,
            "low": low,
            "high": high,
            "slope": 1 + slope.effect,
            "too_few": np.isnan(level.z),
            "clear": test["p_adjusted"] < ALPHA,
            "kind": kinds,
        }
