"""Whether one model is really better than another for the goal, and so whether to switch."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import polars as pl

from reportgen.advice.contenders import Contenders
from reportgen.advice.finding import Finding
from reportgen.advice.robustness import latest_periods
from reportgen.advice.sizes import matters
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.decision.trials import Lead, Loss
from reportgen.evaluation.decision.tuning import Option
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import pick
from reportgen.frozen import frozen
from reportgen.statistics import ALPHA

_LEAST_SKILL = 0.005  # Of AUC or accuracy.
_LEAST_COVERAGE = 0.95  # Of the cases that the other model scores.

# Why a model that looks better isn't shown to be.
Obstacle = Literal[
    "too_few",
    "noise",
    "slight",
    "baseline",
    "different_cases",
    "partial_coverage",
    "latest_periods",
    "catches_fewer",
    "no_cut_off",
    "kappa",
    "faulty",
]


@frozen
class Duel:
    model: str  # The one that looks better.
    other: str
    measure: str  # `auc`, `accuracy`, `cost`, `fn` or `fp`; or `baseline`, where only `model` beats one.
    ours: float | None  # The last three are for as many cases as `other` met. None: it can't meet the limits.
    theirs: float | None
    obstacle: Obstacle | None
    option: Option | None = None  # How `model` would decide.
    more_cases: float | None = None  # That would settle a gap within noise.

    @property
    def loss(self) -> Loss:
        """What the two models' decisions are compared by where no goal was given."""
        return "fn" if self.measure == "auc" else "wrong"


def coverage(results: Results) -> dict[str, float]:
    """The cases that each model scores, as a share of those that the busiest does."""
    activity = results.description.activity
    starts = activity.filter(pl.col("scored") > 0).group_by("model").agg(pl.min("day"))["day"]
    if results.description.paired and (start := starts.max()):  # A challenger may have begun late.
        activity = activity.filter(pl.col("day") >= start)
    totals = activity.group_by("model").agg(scored="scored", rows="rows").rows()
    # Stacked models with no id may have been meant to meet different numbers of cases.
    same_cases = results.description.paired or (results.settings.id and not results.settings.randomised)
    scored = {model: sum(done) / (1 if same_cases else sum(due) or 1) for model, done, due in totals}
    return {model: scored[model] / max(scored.values()) for model in results.models}


def scores_fewer(shares: dict[str, float], model: str, other: str) -> bool:
    """`shares` is what `coverage` gives."""
    return shares[model] < _LEAST_COVERAGE * shares[other]


def duel(field: Contenders, model: str, other: str, is_switch: bool) -> Duel:
    results = field.results
    if any(results.whole(name)["too_few"] for name in (model, other)):
        return _on_skill(field, model, other)
    found = _on_skill(field, model, other) if field.loss is None else _on_goal(field, model, other, is_switch)
    if found.obstacle:
        return found
    if not field.are_comparable:
        return replace(found, obstacle="different_cases")
    if scores_fewer(coverage(results), model, other):
        return replace(found, obstacle="partial_coverage")
    if is_switch and found.option and not field.beats_baseline(found.option):
        return replace(found, obstacle="baseline")
    if field.loss is None and (is_switch or found.measure == "accuracy"):
        found = _as_a_replacement(field, found)
    if is_switch and not found.obstacle and found.option and found.theirs is not None:
        loss = found.loss if field.loss is None else field.loss
        bar = _bar(field, other) or Option(Policy(other), 0)
        if latest_periods(field, bar.policy, found.option.policy, loss).status == "failed":
            return replace(found, obstacle="latest_periods")
    return found


def _on_skill(field: Contenders, model: str, other: str) -> Duel:
    results = field.results
    measure = "auc" if field.has_cut_off(model) and field.has_cut_off(other) else "accuracy"
    ours, theirs = (results.whole(name)[measure] for name in (model, other))
    pair = results.pair(model, other, measure)
    obstacle: Obstacle | None = None
    if pair["p_adjusted"] is None:
        return Duel(model, other, measure, ours, theirs, "too_few")
    if pair["p_adjusted"] >= ALPHA:
        obstacle = "noise"
    elif pair["difference"] < _LEAST_SKILL:
        obstacle = "slight" if pair["difference"] > 0 else "kappa"
    return Duel(model, other, measure, ours, theirs, obstacle, more_cases=pair["more_cases"])


def _as_a_replacement(field: Contenders, found: Duel) -> Duel:
    """With no goal to trade them off, the new model must give up none of the catches."""
    ours, theirs = (field.results.whole(name) for name in (found.model, found.other))
    if found.measure == "accuracy":
        if (ours[field.skill] or 0) < (theirs[field.skill] or 0):
            return replace(found, obstacle="kappa")
        caught, option = ours["recall"], Option(Policy(found.model), 0)
    elif theirs["flag_rate"] in (None, 0, 1):
        return replace(found, obstacle="no_cut_off")
    else:
        (decision,) = field.trials.decisions(policy := field.tuner.as_many(found.model, theirs["flag_rate"]))
        caught, option = 1 - decision.loss("fn") / ours["positives"], Option(policy, decision.loss("fn"))
    is_fewer = field.results.is_binary and caught < theirs["recall"] - 1e-12
    return replace(found, option=option, obstacle="catches_fewer" if is_fewer else None)


def _bar(field: Contenders, model: str) -> Option | None:
    """The best that can be had without a new model."""
    options = filter(None, (field.best(model), field.unchanged(model)))
    return min(options, key=lambda option: option.expected, default=None)


def _exposed(results: Results, model: str, measure: str) -> float:
    """The cases that a loss can fall on."""
    row = results.whole(model)
    if measure == "cost":
        return float(row["n"])
    return float(row["positives"] if measure == "fn" else row["n"] - row["positives"])


def _on_goal(field: Contenders, model: str, other: str, is_switch: bool) -> Duel:
    results, measure = field.results, "cost" if field.settings.cost else str(field.loss)
    option, bar = field.best(model), _bar(field, other) if is_switch else field.best(other)
    if not option:
        return replace(_on_skill(field, model, other), obstacle="too_few")
    ours = option.expected * _exposed(results, other, measure) / _exposed(results, model, measure)
    found = Duel(model, other, measure, ours, bar.expected if bar else None, None, option)
    if not bar:
        return found
    rivals = len(results.models) - 1
    if field.is_priced_alone:  # The `comparisons` table has this test, and the inner pages print it.
        pair = results.pair(model, other, "best_cost", results.scenario)
        pair = pair or results.pair(model, other, "cost", results.scenario)
        is_clear = pair["p_adjusted"] is not None and pair["p_adjusted"] < ALPHA and pair["difference"] < 0
        found = replace(found, more_cases=pair["more_cases"])
    else:
        tests = 2 * rivals if is_switch else rivals * (rivals + 1)
        # A model that clearly ranks better has been through that adjustment already (Maurer et al. 1995).
        if (skill := _on_skill(field, model, other)).measure == "auc" and not skill.obstacle:
            tests = 1
        is_clear = field.trials.is_clear("better_on_goal", field.lead(bar, option), tests, model, other=other)
    if not is_clear and is_switch and not field.beats_baseline(field.best(other) or bar):
        # What is left of the model in use is then a baseline, and that is what there is to beat.
        is_clear = field.beats_baseline(option, tests=2 * rivals)
        found = replace(found, measure="baseline" if is_clear else measure)
    if not is_clear:
        return replace(found, obstacle="noise")
    return found if matters(bar.expected - ours, bar.expected) else replace(found, obstacle="slight")


def reversals(field: Contenders, model: str, other: str) -> Iterator[Finding]:
    """A model that ranks better over all, but worse among the cases of one segment."""
    results = field.results
    first, second = results.whole(model), results.whole(other)
    if not (field.has_cut_off(model) and field.has_cut_off(other)) or first["auc"] <= second["auc"]:
        return
    # Segments may share clusters, and then say no more than the whole.
    least_error = math.hypot(first["auc_se"] or 0, second["auc_se"] or 0) * field.reducer.plan.is_clustered
    for by in results.description.breakdowns:
        own, rival = (pick(results.figures, Scope(by, EACH), model=name) for name in (model, other))
        both = own.join(rival, on="segment").drop_nulls(["auc_se", "auc_se_right"])
        # Each segment counts as in the tests for weak ones. Leaving out the pairing errs towards silence.
        weight = (both["positives"] * (1 - both["base_rate"])).to_numpy()
        if len(weight) < 2:
            continue
        weight = weight / weight.sum()
        ours, theirs = (float(weight @ both[name].to_numpy()) for name in ("auc", "auc_right"))
        error = float(weight**2 @ (both["auc_se"] ** 2 + both["auc_se_right"] ** 2).to_numpy()) ** 0.5
        lead = Lead(theirs - ours, max(error, least_error), 0, 0)
        tests = 2 * len(results.description.breakdowns)
        is_clear = field.trials.is_clear("worse_within_segments", lead, tests, model, other=other, by=by)
        if is_clear and lead.amount >= _LEAST_SKILL:
            yield Finding("reversal", "warning", model, {"other": other, "ours": ours, "theirs": theirs}, by)
