"""Rules that turn the result tables into coded findings in plain words."""

from reportgen.findings.finding import Finding, table
from reportgen.findings.key_figures import KeyFigure
from reportgen.findings.rules import find
from reportgen.findings.summary import Summary, summarise

__all__ = ["Finding", "KeyFigure", "Summary", "find", "summarise", "table"]
