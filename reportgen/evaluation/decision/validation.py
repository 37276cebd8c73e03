"""Cut-offs that are chosen on a split's validation rows, to be tried on its test rows."""

import math
from dataclasses import replace
from threading import Lock

import numpy as np

from reportgen.evaluation import run
from reportgen.evaluation.costs.limits import loss_within_limits, margins
from reportgen.evaluation.decision.policy import Policy
from reportgen.evaluation.decision.trials import Loss, Trials
from reportgen.evaluation.decision.tuning import Tuner
from reportgen.evaluation.figures.held_out import figures_of
from reportgen.evaluation.grouping import Grouping
from reportgen.evaluation.reduction.reducer import CutOffChooser, Reducer
from reportgen.evaluation.tables import Row, rows
from reportgen.settings import Settings
from reportgen.sources.predictions import Note
from reportgen.statistics import ALPHA, Z95, share_z, upper_tail
from reportgen.statistics.logistic import log_odds

_OTHER_BALANCE = math.log(1.5)  # In the log odds of a positive.


class ValidationRows(CutOffChooser):
    def __init__(self, reducer: Reducer) -> None:
        self.results = run.evaluate(reducer)
        self._tuner = Tuner(reducer, self.results, Trials(reducer))
        self._lock = Lock()  # Models are evaluated side by side.

    def choose(self, model: str, loss: Loss, settings: Settings) -> Policy | None:
        # A list's end depends on the cases at hand, and takes no outcomes to find.
        settings = settings.model_copy(update={"top": None})
        with self._lock:
            option = self._tuner.best(model, loss, settings)
            return self._tuner.rounded(option, loss, settings) if option else None


def needs_validation_rows(test: Reducer) -> bool:
    plan = test.plan
    has_cut_offs = plan.binary and any(model.has_score for model in plan.description.models)
    has_goal = bool(plan.settings.cost or plan.settings.has_limit)
    return has_cut_offs and has_goal and "validation" in plan.description.parts[:-1]


def leave_choice_to(validation: Reducer | None, test: Reducer) -> None:
    """Give the test rows their `chooser`, or else a note on why they must choose for themselves."""
    description, chooser = test.plan.description, ValidationRows(validation) if validation else None
    scored = {model.name for model in description.models if model.has_score}
    today = [row for row in rows(figures_of(test, Grouping())) if row["model"] in scored]
    if not chooser or any(
        m not in chooser.results.models or chooser.results.whole(m)["too_few"] for m in scored
    ):
        code = "validation_unused"
    elif _has_another_balance(chooser.results.whole(today[0]["model"]), today[0]):
        code = "validation_rebalanced"
    elif test.plan.settings.has_limit and any(
        _fails_in_testing(chooser, test, row, len(scored)) for row in today
    ):
        code = "validation_unlike_test"
    else:
        test.chooser = chooser
        return
    test.plan = replace(test.plan, description=replace(description, notes=(*description.notes, Note(code))))


def _has_another_balance(validation: Row, own: Row) -> bool:
    """As when the classes were evened out before the split. The best cut-off moves with their balance."""
    sides = (np.array([row[key]]) for row in (validation, own) for key in ("base_rate", "effective_n"))
    is_far = abs(log_odds(validation["base_rate"]) - log_odds(own["base_rate"])) >= _OTHER_BALANCE
    return is_far and not own["too_few"] and abs(share_z(*sides).item()) > Z95


def _fails_in_testing(chooser: ValidationRows, test: Reducer, today: Row, tests: int) -> bool:
    """The cut-off breaks a limit by more than noise, or is no nearer to it than the one in force."""
    settings, model = test.plan.settings, today["model"]
    if not (policy := chooser.choose(model, 0 if settings.cost else loss_within_limits(settings), settings)):
        return False
    trials = Trials(test)
    (decision,) = trials.decisions(policy)
    both_samples = math.sqrt(1 + today["effective_n"] / chooser.results.whole(model)["effective_n"])
    in_force = {} if today["tp"] is None else {name: margin for name, margin, _ in margins(settings, today)}
    return any(
        margin <= in_force.get(name, -math.inf) < 0
        or not error
        or upper_tail(-margin / (error * both_samples)) < ALPHA / tests
        for name, margin, error in margins(settings, vars(decision), trials.scales(policy, today))
        if margin < 0
    )
