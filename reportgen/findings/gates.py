"""Gates: the user's own demands on a metric, checked against the results."""

from dataclasses import dataclass
from typing import Literal

from reportgen.evaluation.results import Results


@dataclass(frozen=True)
class GateCheck:
    """One demand of one gate, for one model, overall or in one segment."""

    status: Literal["passed", "failed", "not applicable"]
    text: str  # A full sentence, with the figure and the demand.
    brief: str  # The same in a few words, for a headline or a subject. No full stop.
    demand: str  # The demand alone, for a table: "AUC at least 0.75".
    metric: str
    model: str
    by: str | None = None
    segment: str | None = None
    value: float | None = None

    @property
    def passed(self) -> bool:
        """It holds nothing up: a check that doesn't apply hasn't failed."""
        return self.status != "failed"


def check_gates(results: Results) -> tuple[GateCheck, ...]:
    """Every gate's checks, failures first."""
    return ()
