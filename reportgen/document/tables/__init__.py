"""The documents' tables, as text in cells. Each function takes the `Report`."""

# mypy: implicit-reexport
# ruff: noqa: F401
from reportgen.document.tables.costs import limits, policies, scenarios
from reportgen.document.tables.explained import explained
from reportgen.document.tables.groups import (
    classes,
    gaps,
    hardest_classes,
    other_breakdowns,
    periods,
    segments,
)
from reportgen.document.tables.models import comparisons, matrix, scoreboard, verdicts
from reportgen.document.tables.pending import backtests, pending_periods
from reportgen.document.tables.record import inputs, settings, versions
from reportgen.document.tables.scores import calibration, deciles
