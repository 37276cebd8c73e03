"""One thing that the data shows, with a stable code and its wording."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Literal

import polars as pl

Severity = Literal["critical", "warning", "note", "good"]
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "note", "good")
COLUMNS = {
    **dict.fromkeys(("code", "severity", "model", "by", "segment"), pl.String),
    "period": pl.Date,
    "text": pl.String,
}


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Severity
    text: str  # The fact, in sentences that stand alone.
    model: str | None = None
    by: str | None = None
    segment: str | None = None
    period: date | None = None
    scenario: str | None = None
    headline: str = ""  # The same in one line, to head a page or a section.
    clause: str = ""  # The same again, to follow "Boosting is the best model, but".
    action: str = ""  # What to do about it.
    stress: tuple[str, ...] = ()  # Figures in the text and the action that a page may set in bold.

    @property
    def is_bad(self) -> bool:
        return self.severity in ("critical", "warning")


def table(findings: Iterable[Finding]) -> pl.DataFrame:
    """The `findings` result table."""
    findings = list(findings)
    return pl.DataFrame({key: [getattr(finding, key) for finding in findings] for key in COLUMNS}, COLUMNS)
