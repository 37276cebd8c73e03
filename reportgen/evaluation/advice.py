"""The advice as a result: one action, the decisions behind it, and what it was checked against."""

from collections.abc import Mapping
from dataclasses import field, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from reportgen.frozen import frozen

if TYPE_CHECKING:
    from reportgen.advice.finding import Finding
    from reportgen.evaluation.decision.policy import Policy

Action = Literal[
    "fix_scores",
    "check_outcomes",
    "collect_more",
    "check_leak",
    "settle_goals",
    "flag_all",
    "flag_none",
    "switch",
    "retrain",
    "work_list",
    "set_cut_off",
    "state_goal",
    "keep",
]
Status = Literal["passed", "failed", "not_checked"]


@frozen
class Decision:
    """One way to decide, and what it does on the rows that the advice rests on."""

    model: str | None  # None where every case gets the same class.
    threshold: float | None  # None where labels decide, or a list's length does.
    # The counts are None with more than two classes, and where scores have no cut-off.
    tp: float | None = None
    fp: float | None = None
    fn: float | None = None
    tn: float | None = None
    cases: float = 0
    costs: tuple[float, ...] = ()  # Under each scenario. Negative is a profit.

    @property
    def flagged(self) -> float | None:
        return None if self.tp is None or self.fp is None else self.tp + self.fp

    @property
    def cost(self) -> float | None:
        return next(iter(self.costs), None)

    def loss(self, kind: int | str) -> float:
        """The cost under a scenario, by its number, or the count of a cell."""
        return self.costs[kind] if isinstance(kind, int) else float(getattr(self, kind))

    def as_object(self) -> dict[str, Any]:
        names = ("model", "threshold", "flagged", "tp", "fp", "fn", "tn", "cost")
        return {name: getattr(self, name) for name in names}


@frozen
class Check:
    code: str
    status: Status
    facts: Mapping[str, Any] = field(default_factory=dict)


@frozen
class Advice:
    action: Action
    model: str  # The model to use: the champion, unless the action is `switch`.
    today: Decision
    advised: Decision | None = None
    since: date | None = None  # The first day that the decision rests on, if earlier ones are left out.
    checks: tuple[Check, ...] = ()
    # What `advised` saves on `today`, priced on cases that didn't choose its cut-off.
    saving: float | None = None
    saving_per_year: float | None = None
    ranking: tuple[str, ...] = ()  # The models, best for the goal first.
    cause: "Finding | None" = None  # What stands in the way of a plain decision.
    findings: "tuple[Finding, ...]" = ()  # What weighing the decisions showed, beyond the rules' findings.
    alternatives: tuple[Decision, ...] = ()  # To choose among, where the goals are missing or in conflict.
    facts: Mapping[str, Any] = field(default_factory=dict)
    policy: "Policy | None" = field(default=None, repr=False)  # `advised`, as it applies to a row.

    @property
    def is_stopped(self) -> bool:
        """No decision was weighed, since the data can't bear one."""
        return self.action in ("fix_scores", "check_outcomes", "collect_more", "check_leak")

    def with_checks(self, *checks: Check) -> "Advice":
        return replace(self, checks=(*self.checks, *checks))

    @property
    def doubts_data(self) -> bool:
        """It is stopped for some other reason than that the cases are too few."""
        return self.is_stopped and not (self.cause and self.cause.code == "too_few")

    @property
    def uses_cut_off(self) -> bool:
        """The decision that it leaves in force goes by a cut-off, and not by the length of a list."""
        decision = self.advised or (self.today if self.action == "keep" else None)
        return bool(decision and decision.threshold is not None and not self.facts.get("fills_list"))

    def as_object(self) -> dict[str, Any]:
        """As the JSON has it."""
        return {
            "action": self.action,
            "model": self.model,
            "today": self.today.as_object(),
            "advised": self.advised and self.advised.as_object(),
            "since": self.since and self.since.isoformat(),
            "saving": self.saving,
            "saving_per_year": self.saving_per_year,
            "checks": [
                {"code": check.code, "status": check.status, "scenario": check.facts.get("scenario")}
                for check in self.checks
            ],
        }


NOT_YET = Advice("keep", "", Decision(None, None))  # Held by results until they have been weighed.
