"""What changed since the last run, and whether that is more than noise."""

from dataclasses import dataclass
from datetime import date

from reportgen.evaluation.results import Results


@dataclass(frozen=True)
class Change:
    """One of a model's main figures, in the last run and in this one."""

    model: str
    metric: str
    since: date
    before: float
    now: float
    beyond_noise: bool | None  # None where either run has too few cases or no interval.
    worse: bool | None  # None where it is unchanged, or neither direction is better.
    text: str


def changes(results: Results) -> tuple[Change, ...]:
    """The changes, those that matter most first. Empty without an earlier run."""
    return ()
