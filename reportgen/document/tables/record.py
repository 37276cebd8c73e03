"""What went in, so that a validator can run it again: the input, the settings and the software."""

import json
import platform
from importlib.metadata import version

from reportgen.document.report import Report
from reportgen.settings.analysis import AnalysisSettings

# Named one by one: the other settings hold paths, addresses and other audiences' filters.
_DATA_SETTINGS = (
    *(
        "actual",
        "score",
        "predicted",
        "model",
        "id",
        "positive",
        "by",
        "count",
        "weight",
        "time",
        "time_zone",
    ),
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
        facts.append(
            (
                "Weights",
                f"“{report.settings.weight}”. All counts are weighted; the effective sample size is {size}",
            )
        )
    facts += [(w.model(model), model) for model in report.models if w.model(model) != model]
    return facts


def settings(report: Report) -> list[tuple[str, str]]:
    """Every setting that bears on a figure and differs from its default."""
    names = {*_DATA_SETTINGS, *AnalysisSettings.model_fields}
    given = report.settings.model_dump(mode="json", include=names, exclude_defaults=True, by_alias=True)
    return [(name, json.dumps(value, ensure_ascii=False)) for name, value in given.items()]


def versions() -> list[tuple[str, str]]:
    return [*((name, version(name)) for name in _LIBRARIES), ("Python", platform.python_version())]
