"""Whether the saving from a new cut-off is beyond noise, and over which cost ratios it holds."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from reportgen.evaluation.clusters.decisions import loss_sums
from reportgen.evaluation.costs.cross_validation import Validated
from reportgen.evaluation.costs.pricing import Pricing, threshold_at
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.reduction.reducer import Reducer, RowExpression
from reportgen.evaluation.reduction.row_values import cost_of, flagged_at
from reportgen.sources.predictions import CLUSTER_FOLD, Model
from reportgen.statistics import Z95_ONE_SIDED, effective_size


def savings(
    pricing: Pricing, policies: Mapping[str, Piece], validated: Validated, reducer: Reducer, model: Model
) -> dict[str, Any]:
    """For the whole data. Two policies' costs differ only on the cases that just one of them flags."""
    cost = {name: float(row["cost"][0]) for name, row in policies.items()}
    squares = pricing.tallied(2)[0]
    everyone, current = float(squares.sum()), float(squares[:, 1].sum())
    chosen = float(validated.extra(pricing, 2)[0])
    baseline = "flag_none" if cost["flag_none"] <= cost["flag_all"] else "flag_all"
    is_clustered = reducer.plan.is_clustered
    clustered = _in_clusters(reducer, model, pricing, validated, baseline) if is_clustered else {}

    def compare(name: str, verdict: str, amount: float, differing: float) -> dict[str, float | bool]:
        error = max(differing - amount**2 / pricing.tally["count"].sum(), clustered.get(name, 0)) ** 0.5
        low = amount - Z95_ONE_SIDED * error
        is_clear = bool(low > pricing.tolerance[0])
        return {name: amount, f"{name}_se": error, f"{name}_low": low, verdict: is_clear}

    def apart_from_baseline(flagged: float) -> float:
        return flagged if baseline == "flag_none" else everyone - flagged

    row: dict[str, Any] = {
        "model": policies["best"]["model"],
        "scenario": pricing.name,
        "threshold": policies["best"]["threshold"],
        "validated": cost["validated"],
        "baseline": baseline,
        "baseline_cost": cost[baseline],
        "method": "validation_rows" if reducer.chooser else "cross_validated",
        **compare("gain", "beats_baseline", cost[baseline] - cost["validated"], apart_from_baseline(chosen)),
    }
    if "current" in cost:
        both = _flagged_by_both(pricing, validated, model.has_predicted)
        row |= compare("saving", "saves", cost["current"] - cost["validated"], chosen + current - 2 * both)
        saved = cost["current"] - cost[baseline]
        row |= compare("baseline_saving", "baseline_saves", saved, apart_from_baseline(current))
    else:
        row |= {"saves": False, "baseline_saves": False}
    if isinstance(pricing.amounts, int) and everyone:
        row["effective_cases"] = effective_size(np.abs(pricing.tallied()[0]).sum(), np.array(everyone))
    is_ratio = not isinstance(pricing.amounts, int) and pricing.term(0)[1] > 0 > pricing.term(1)[1]
    return row | (_holds(policies) if is_ratio else {})


def _in_clusters(
    reducer: Reducer, model: Model, pricing: Pricing, validated: Validated, baseline: str
) -> dict[str, float]:
    """The variance of each of the three differences."""
    plan, cuts = reducer.plan, threshold_at(validated.folds.ladder, validated.choices[:, 0])
    cost = next(cost for cost in plan.settings.cost if cost.name == pricing.name)

    def held_out(ns: Any) -> Any:
        folds = (
            flagged_at(ns, cut) * (ns.col(CLUSTER_FOLD) == fold).cast(ns.Int32)
            for fold, cut in enumerate(cuts.tolist())
            if not math.isnan(cut)
        )
        return sum(folds, ns.col("actual") * 0)

    def priced(decision: RowExpression, ns: Any) -> Any:
        return cost_of(ns, plan, cost, decision(ns))

    naive = Policy(model.name, always=int(baseline == "flag_all")).code
    decisions = naive, held_out, Policy(model.name).code if plan.decides(model) else naive
    sums = loss_sums(reducer, [(model, partial(priced, decision)) for decision in decisions])
    _, of_naive, of_chosen, of_current = np.eye(4)
    gaps = {"gain": of_naive - of_chosen, "saving": of_current - of_chosen}
    gaps["baseline_saving"] = of_current - of_naive
    return {name: float(np.nan_to_num(sums.total_variance(gap)[0])) for name, gap in gaps.items()}


def _flagged_by_both(pricing: Pricing, validated: Validated, by_labels: bool) -> float:
    if by_labels:
        return float(validated.extra(pricing, 2, "_flagged")[0])
    # Of two cut-offs on one score, the higher flags a subset of what the lower does.
    ladder, current = validated.folds.ladder, pricing.tallied(2)[0, :, 1]
    return sum(
        float(validated.total(side, np.minimum(pricing.extra_by_side(ladder, side, 2), current[side]))[0])
        for side in (0, 1)
    )


def _holds(policies: Mapping[str, Piece]) -> dict[str, float | None]:
    """Cost is fp + ratio * fn, so each alternative bounds the ratio on one side."""
    best, floors, ceilings = policies["best"], [], []
    for name in {"current", "flag_none", "flag_all"} & set(policies):
        more_alarms = (best["fp"] - policies[name]["fp"])[0]
        fewer_misses = (policies[name]["fn"] - best["fn"])[0]
        if more_alarms > 0 and fewer_misses > 0:
            floors.append(more_alarms / fewer_misses)
        elif more_alarms < 0 and fewer_misses < 0:
            ceilings.append(more_alarms / fewer_misses)
    return {"holds_from": max(floors, default=None), "holds_to": min(ceilings, default=None)}
