"""What went in, so that a validator can run it again: the input, the settings and the software."""

import json
import platform
from importlib.metadata import version
from typing import Any

from reportgen.document.budget import MOST_MODELS
from reportgen.document.report import Report
from reportgen.settings.analysis import AnalysisSettings

# Named one by one: the other settings hold paths, addresses and other audiences' filters.
_DATA_SETTINGS = (
    *("actual", "score", "predicted", "model", "id", "positive", "by", "count", "weight"),
    *("time", "time_zone"),
    *("classes", "class_score", "sheet", "encoding", "date_format", "window", "as_of", "gate"),
)
_LIBRARIES = ("reportgen", "polars", "numpy", "altair", "vl-convert-python", "jinja2", "weasyprint")


def inputs(report: Report, fingerprints: bool = False) -> list[tuple[str, str]]:
    w, description = report.words, report.results.description
    facts = [("Source", description.source_name), *(description.provenance() if fingerprints else ())]
    facts += [(f"Only {column}", ", ".join(values)) for column, values in description.filters.items()]
    facts.append(("Rows", f"{w.count(description.rows_read)} read, {w.count(description.rows_used)} used"))
    left_out = [f"{w.count(size)} with {reason}" for reason, size in description.excluded.items()]
    facts.append(("Left out", "; ".join(left_out) or "Nothing"))
    outcome = f"The column “{description.actual_name}”"
    if description.positive is not None:
        outcome += f", where “{description.positive}” is the positive class"
    facts.append(("Outcome", outcome))
    if report.settings.weight:
        size = w.count(report.whole[report.lead]["effective_n"])
        weights = f"“{report.settings.weight}”. All counts are weighted; the effective sample size is {size}"
        facts.append(("Weights", weights))
    shortened = [(w.model(model), model) for model in report.models if w.model(model) != model]
    return facts + shortened[: None if fingerprints else MOST_MODELS]


def settings(report: Report) -> list[tuple[str, str]]:
    """Every setting that bears on a figure and differs from its default."""
    names = {*_DATA_SETTINGS, *AnalysisSettings.model_fields}
    given = report.settings.model_dump(mode="json", include=names, exclude_defaults=True, by_alias=True)
    if report.results.description.filters:
        given = _own_models_only(given, report.models)
    return [(name, json.dumps(value, ensure_ascii=False)) for name, value in given.items()]


def _own_models_only(given: dict[str, Any], models: list[str]) -> dict[str, Any]:
    """An audience may not learn the names of models that scored only other audiences' rows."""
    given = dict(given)
    if given.get("champion") not in models:
        given.pop("champion", None)
    if isinstance(given.get("threshold"), dict):
        given["threshold"] = {name: value for name, value in given["threshold"].items() if name in models}
    if "gate" in given:
        given["gate"] = [gate for gate in given["gate"] if gate.get("model") in (None, *models)]
    return given


def versions() -> list[tuple[str, str]]:
    return [*((name, version(name)) for name in _LIBRARIES), ("Python", platform.python_version())]
