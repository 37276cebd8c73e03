"""What every part of page one has at hand: the advice, the rows it rests on, and the findings in words."""

from functools import cached_property

from reportgen.advice.finding import Finding
from reportgen.evaluation.advice import Decision
from reportgen.evaluation.costs.limits import breaches
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, rate
from reportgen.wording import goals
from reportgen.wording.findings import statements
from reportgen.wording.statement import Statement, state
from reportgen.wording.voice import Wording

_FLAWS = ("reversal", "change", "top_as_random", "blind_spot", "weak_segment", "weak_class")


class Standpoint:
    def __init__(self, results: Results) -> None:
        self.w, self.settings, self.advice = Wording.of(results), results.settings, results.advice
        self.whole, self.results, self.lead = results, results.current, results.lead
        self.model, self.row = self.w.name(self.lead), self.results.whole(self.lead)  # The lead's.
        self.action, self.today, self.advised = self.advice.action, self.advice.today, self.advice.advised
        self.findings = statements(results)
        self.cause = self.state(self.advice.cause) if self.advice.cause else None
        # What the advice does to the decisions: its action or, under `retrain`, what to do meanwhile.
        self.step = self.advice.facts.get("step", self.action)
        self.sets_model_aside = self.step in ("flag_all", "flag_none")
        self.fills_list = bool(self.advice.facts.get("fills_list"))
        self.is_stopped = self.advice.is_stopped
        self.is_open_choice = len(self.results.models) > 1 and not self.settings.champion

    def state(self, finding: Finding) -> Statement:
        return state(self.w, finding)

    def because(self, advice: str, reason: str) -> str:
        """Both are whole clauses, which any language can set on either side of a colon."""
        return self.w.say("{advice}: {reason}", advice=advice, reason=reason)

    def own(self, *codes: str) -> Statement | None:
        """The gravest finding with one of these codes about the lead model, or about none."""
        return next((f for f in self.findings if f.code in codes and f.model in (self.lead, None)), None)

    @cached_property
    def duel(self) -> Statement | None:
        codes = ("switch_model", "keep_model", "cannot_tell_yet", "best_model", "no_clear_best")
        return next((finding for finding in self.findings if finding.code in codes), None)

    @cached_property
    def moved_with_cause(self) -> Statement | None:
        """The explored column that best explains what stands in the way."""
        cause = self.cause and (self.cause.model, self.cause.code)
        moved = (f for f in self.findings if f.code == "column_moved" and f.interest)
        return next((f for f in moved if (f.model, f.facts["event"]) == cause), None)

    @property
    def doubtful_input(self) -> Statement | None:
        """An explored column that has gone missing or has a new value, and that the model has felt."""
        moved = self.moved_with_cause or (None if self.is_stopped else self.own("column_moved"))
        return moved if moved and moved.is_bad else None

    @property
    def holds_back_switch(self) -> bool:
        """A challenger is clearly ahead, and yet isn't advised. The reader will want to know why."""
        if not self.duel or self.duel.code != "cannot_tell_yet" or self.duel.facts["model"] == self.lead:
            return False
        return self.duel.facts["obstacle"] not in ("noise", "too_few")

    @property
    def is_profit(self) -> bool:
        return self.results.is_profit(self.results.scenario)

    @cached_property
    def flaws(self) -> list[Statement]:
        """They leave the decision as it is, but call for something of their own. Minor ones come last."""
        told = self.cause and self.cause.facts
        found = [f for f in map(self.own, _FLAWS) if f and f.is_bad and f.facts != told]
        return sorted(found, key=lambda flaw: bool(flaw.facts.get("is_minor")))

    @cached_property
    def breaches(self) -> dict[str, float]:
        """Of the limits, by today's decisions."""
        return breaches(self.settings, vars(self.today)) if self.today.flagged is not None else {}

    @property
    def prices(self) -> list[str]:
        return [goals.prices(self.w, cost) for cost in self.settings.cost[:1]]

    @property
    def safest(self) -> str:
        """The class that every case is to be given."""
        return self.w.label(self.results.description.classes[self.advice.facts["always"]])

    def figures(self, decision: Decision) -> Row:
        """The row of `figures` for the model, or the cases, behind a decision."""
        return self.results.whole(decision.model or self.today.model or self.lead)


def share(decision: Decision, part: str, rest: str) -> float | None:
    return rate(Row(vars(decision)), part, rest)
