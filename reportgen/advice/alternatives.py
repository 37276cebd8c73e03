"""Decisions to choose among, where the goals are missing or can't all be met."""

import math

from reportgen.advice.contenders import Contenders
from reportgen.evaluation.advice import Decision
from reportgen.evaluation.costs.limits import LIMITS
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.decision.trials import Loss
from reportgen.evaluation.decision.tuning import round_cuts
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.tables import rate, rows

_SHARES_RIGHT = (0.5, 0.75, 0.9)  # Of the rarer class.


def cut_offs(field: Contenders, model: str) -> tuple[Decision, ...]:
    """Up to three round cut-offs, far apart, from the one that flags fewest."""
    if not field.has_cut_off(model):
        return ()
    curve = [row for row in rows(field.results.curves, Scope(), model=model) if row["threshold"] is not None]
    cells = ("tp", "fn") if field.results.whole(model)["base_rate"] <= 0.5 else ("tn", "fp")
    places = {
        min(range(len(curve)), key=lambda place: abs((rate(curve[place], *cells) or 0) - share))
        for share in _SHARES_RIGHT
    }
    steps, cuts = [row["threshold"] for row in curve], list[float]()
    for place in sorted(places):
        higher, lower = steps[max(place - 3, 0)], steps[min(place + 3, len(steps) - 1)]
        # The shortest number that flags all of this score and stays within a few steps of the curve.
        floors = (min(round_cuts(steps[place], digits)) for digits in range(2, 18))
        cuts.append(next((f for f in floors if lower < f <= higher and f not in cuts), steps[place]))
    in_force = field.results.thresholds[model]
    cuts = [cut for cut in dict.fromkeys(cuts) if cut != in_force and math.isfinite(cut)]
    return tuple(field.trials.decisions(*(Policy(model, cut) for cut in cuts))) if cuts else ()


def each_limit(field: Contenders, model: str) -> tuple[tuple[Decision, ...], list[str]]:
    """The best decision under each limit, or the list, if it stood alone; and those settings' names."""
    given = [name for name in (*LIMITS, "top") if getattr(field.settings, name) is not None]
    found = {}
    for name in given if field.has_cut_off(model) and given[1:] else ():
        alone = field.settings.model_copy(update={other: None for other in given if other != name})
        loss: Loss = "fp" if name == "min_recall" else "fn"
        if (option := field.tuner.best(model, loss, alone)) and option.policy.always is None:
            (found[name],) = field.trials.decisions(field.tuner.rounded(option, loss, alone))
    return tuple(found.values()), list(found)


def for_scenario(field: Contenders, number: int, model: str) -> Decision:
    """The best decision under another scenario, or else today's."""
    option = field.tuner.best(model, number, field.settings) if field.has_cut_off(model) else None
    policy = field.tuner.rounded(option, number, field.settings) if option else Policy(model)
    return field.trials.decisions(policy)[0]
