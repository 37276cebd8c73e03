"""One way to decide, as an expression that any engine can apply to a row."""

from datetime import date
from functools import cached_property
from typing import Any

from reportgen.evaluation.reduction import row_values
from reportgen.frozen import frozen


@frozen
class ListEnd:
    first_day: date | None  # Of the period that the list is for.
    score: float  # The lowest on the list.
    share: float  # Of the cases with that score, which get on pro rata.


@frozen
class Policy:
    """With nothing but a model, its decisions in force. Given a cut-off and lists, a case must pass both."""

    model: str
    threshold: float | None = None
    list_ends: tuple[ListEnd, ...] = ()
    always: int | None = None  # The class that every case gets. The model then only picks the rows.

    @cached_property
    def shares(self) -> list[float]:
        """For each value of `code`, the share of those cases that is flagged."""
        return [0.0, 1.0, *sorted({end.share for end in self.list_ends} - {0.0, 1.0})]

    def flagged(self, ns: Any) -> Any:
        """With two classes, the share of a row that is flagged."""
        return row_values.looked_up(ns, self.code(ns), self.shares) if self.shares[2:] else self.code(ns)

    def code(self, ns: Any) -> Any:
        """The class that a row gets or, at the end of a list, its place in `shares`."""
        if self.always is not None:
            return ns.col("actual") * 0 + self.always
        if not self.list_ends and self.threshold is not None:
            return row_values.flagged_at(ns, self.threshold)
        if not self.list_ends:
            return ns.col("predicted")
        ends = [
            end if self.threshold is None or end.score >= self.threshold else ListEnd(None, self.threshold, 1)
            for end in self.list_ends
        ]
        days, score = [end.first_day for end in self.list_ends], ns.col("score")
        lowest = row_values.by_day(ns, days, [end.score for end in ends], is_score=True)
        tied = row_values.by_day(ns, days, [self.shares.index(end.share) for end in ends])
        return ns.when(score == lowest).then(tied).otherwise((score > lowest).cast(ns.Int32))
