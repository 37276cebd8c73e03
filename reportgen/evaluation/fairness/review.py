"""The fairness review's result tables."""

import polars as pl

from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.fairness.calibration import within_groups
from reportgen.evaluation.fairness.parity import parity
from reportgen.evaluation.frames import Piece
from reportgen.evaluation.reduction.reducer import Reducer
from reportgen.evaluation.schemas import SCHEMAS


def of_today(reducer: Reducer) -> dict[str, list[Piece]]:
    """Every model, at its cut-off in force."""
    plan, models = reducer.plan, reducer.plan.description.models
    # Among some of the rows, a group that is absent needn't be misspelt.
    is_whole = plan.description.is_whole_source and plan.description.paired
    pieces: dict[str, list[Piece]] = {"parity": [], "pending_parity": []}
    for model in filter(plan.decides, models):
        policy = Policy(model.name)
        pieces["parity"] += (own := list(parity(_decided(reducer, policy), reducer, policy, is_whole)))
        if reducer.pending and _has(reducer.pending, policy):
            usual = {piece["by"]: piece["reference"] for piece in own}
            pieces["pending_parity"] += parity(reducer.pending, None, policy, usual=usual)
    return pieces | {
        "group_calibration": [p for m in models if m.has_score for p in within_groups(reducer, m)]
    }


def of_the_advice(reducer: Reducer, policy: Policy, today: pl.DataFrame) -> pl.DataFrame:
    usual = dict(today.select("by", "reference").rows())
    found = parity(_decided(reducer, policy), reducer, policy, usual=usual) if policy.always is None else ()
    return SCHEMAS["advised_parity"].table(list(found))


def _decided(reducer: Reducer, policy: Policy) -> Reducer:
    return reducer.decided if reducer.decided and _has(reducer.decided, policy) else reducer


def _has(reducer: Reducer, policy: Policy) -> bool:
    return any(model.name == policy.model for model in reducer.plan.description.models)
