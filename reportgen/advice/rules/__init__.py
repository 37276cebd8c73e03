"""The rules that turn result tables into findings. Importing a module declares its rules."""

from reportgen.advice.finding import RULES, Finding
from reportgen.evaluation.results import Results

# In this order, which settles ties for a line on page one.
# isort: off
from reportgen.advice.rules import calibration, classes, context, costs, explored, segments  # noqa: F401
from reportgen.advice.rules import fairness, goals, held_out, models, pending, quality  # noqa: F401


def find(results: Results) -> list[Finding]:
    """All that the results show. Within one rule, the order is that of importance."""
    return [finding for rule in RULES for finding in rule(results)]
