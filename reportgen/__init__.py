"""Turn a table of classifier predictions into a report that a manager can act on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reportgen.api import Evaluation, evaluate, render
    from reportgen.errors import InputError, ReportgenError
    from reportgen.jobs import run

__all__ = ["Evaluation", "InputError", "ReportgenError", "evaluate", "render", "run"]

_HOMES = {"run": "jobs", "InputError": "errors", "ReportgenError": "errors"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `reportgen.metrics` and `--help` pay for nothing else."""
    if name in __all__:
        return getattr(import_module(f"reportgen.{_HOMES.get(name, 'api')}"), name)
    if name == "metrics":
        return import_module("reportgen.metrics")
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
