"""The sentences for each finding's code. Importing a module declares them."""

from importlib import import_module
from pkgutil import iter_modules

import polars as pl

from reportgen.advice.finding import SEVERITIES
from reportgen.advice.rules import find
from reportgen.evaluation.results import Results
from reportgen.evaluation.schemas import FINDINGS
from reportgen.wording import gates  # noqa: F401
from reportgen.wording.statement import Statement, state
from reportgen.wording.voice import Wording

for _module in iter_modules(__path__, f"{__name__}."):
    import_module(_module.name)


def statements(results: Results) -> list[Statement]:
    """All that the results show, most severe first."""
    w = Wording.of(results)
    return [state(w, found) for found in sorted(find(results), key=lambda f: SEVERITIES.index(f.severity))]


def table(results: Results) -> pl.DataFrame:
    """The `findings` result table."""
    found = statements(results)
    return pl.DataFrame(
        {key: [getattr(statement, key) for statement in found] for key in FINDINGS.types}, FINDINGS.types
    )
