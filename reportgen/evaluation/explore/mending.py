"""How a blind spot's scores are wrong, and what scores that allowed for it would be worth."""

from typing import Any

import narwhals as nw
import numpy as np

from reportgen.evaluation.explore.claimed_rows import ClaimedRows
from reportgen.evaluation.explore.claims import Binned, Claims
from reportgen.evaluation.reduction import row_values
from reportgen.statistics.logistic import expit, logistic_fit

_PULL = np.full(2, 1e-2)


def upper_half(claims: Claims, binned: Binned) -> dict[str, float]:
    """The positives among the half of a group with the higher scores. A tie at the middle is shared out."""
    cases = binned.weight.sum(axis=0)
    share = ((cases.cumsum() - cases.sum() / 2) / cases).clip(0, 1)
    chances = expit(claims.logit(binned.centres))
    return {
        "expected_upper": float(share @ (cases * chances)),
        "observed_upper": float(share @ binned.weight[1]),
    }


def worth(group: ClaimedRows, binned: Binned) -> float | None:
    """What the cheapest decisions would be expected to save, with the group's own level and slope.

    A list or a limit ties each decision to the others, so there a group has no price of its own.
    """
    plan, settings = group.plan, group.plan.settings
    if not (plan.binary and settings.cost) or settings.top or settings.has_limit:
        return None
    logits, cases = group.claims.logit(binned.centres), binned.in_cases
    design = np.column_stack([np.ones(len(logits)), logits])
    level, slope = logistic_fit(design, logits, cases.sum(axis=0), cases[1], _PULL).tolist()
    (tn, fp), (fn, tp) = row_values.cost_cells(nw, plan, settings.cost[0])

    def gain(chance: nw.Expr) -> Any:
        """Of flagging a case."""
        return chance * (fn - tp) - (1 - chance) * (fp - tn)

    mended = expit((group.named("logit") * (1 + slope) + level).clip(-30.0, 30.0))
    rows = group.rows.with_columns(said=gain(group.named("chance")), true=gain(mended))
    is_changed = ((nw.col("said") > 0) != (nw.col("true") > 0)).cast(nw.Int32)
    return float(rows.by([], {"worth": group.weight() * is_changed * nw.col("true").abs()})["worth"])
