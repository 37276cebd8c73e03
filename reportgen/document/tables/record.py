"""What went in, so that a validator can run it again: the input, the settings and the software."""

import json
import platform
from importlib.metadata import version

from reportgen.document.report import MOST_MODELS, Report
from reportgen.messages import N_
from reportgen.settings.analysis import AnalysisSettings
from reportgen.wording import notes

# Named one by one: the other settings hold paths, addresses and other audiences' filters.
_DATA_SETTINGS = (
    *("actual", "score", "predicted", "model", "id", "positive", "by", "count", "weight", "cluster"),
    *("split", "fold", "repeat", "time", "time_zone"),
    *("classes", "class_score", "sheet", "encoding", "date_format", "window", "as_of", "gate"),
    *("outcome_delay", "missing_outcome", "explore", "protected", "favourable"),
    *("unlabelled", "relabel", "score_is", "decimal", "engine", "exact"),
)
_LIBRARIES = ("reportgen", "polars", "numpy", "altair", "vl-convert-python", "jinja2", "weasyprint")


def inputs(report: Report, fingerprints: bool = False) -> list[tuple[str, str]]:
    w, description = report.words, report.results.description
    rows = w.say(
        "{read} read, {used} used", read=w.count(description.rows_read), used=w.count(description.rows_used)
    )
    left_out = [notes.left_out(w, why, n) for why, n in description.excluded.items()]
    outcome = N_("The column “{column}”")
    if report.is_binary:
        outcome = N_("The column “{column}”, where “{label}” is the positive class")
    if report.settings.lists_events:
        outcome = N_("A list of the {positives}. All {cases} that it lacks count as {negatives}")
    facts = [
        (w.say("Source"), w.source),
        *(notes.provenance(w, description) if fingerprints else ()),
        *((w.say("Only {column}", column=key), w.listed(kept)) for key, kept in description.filters.items()),
        *([(w.say("Part of the split"), w.say(notes.PARTS[description.part]))] if description.part else []),
        (w.say("Rows"), rows),
        (w.say("Left out"), w.parted(left_out or [w.say("Nothing")])),
        (w.say("Outcome"), w.say(outcome, column=description.actual_name, label=description.positive)),
    ]
    if column := report.settings.weight:
        weights = N_("“{column}”. All counts are weighted; the effective sample size is {size}")
        size = w.count(report.lead_figures["effective_n"])
        facts.append((w.say("Weights"), w.say(weights, column=column, size=size)))
    if description.groups_cases and (column := description.cluster_name):
        some = w.clusters(description.clusters)
        facts.append((w.say("Clusters"), w.say("{some}, by “{column}”", some=some, column=column)))
    shortened = [(w.model(model), model) for model in report.models if w.model(model) != model]
    return facts + shortened[: None if fingerprints else MOST_MODELS]


def settings(report: Report) -> list[tuple[str, str]]:
    """Every setting that bears on a figure and differs from its default."""
    names = {*_DATA_SETTINGS, *AnalysisSettings.model_fields}
    given = report.settings.model_dump(mode="json", include=names, exclude_defaults=True, by_alias=True)
    return [(name, json.dumps(value, ensure_ascii=False)) for name, value in given.items()]


def versions() -> list[tuple[str, str]]:
    return [*((name, version(name)) for name in _LIBRARIES), ("Python", platform.python_version())]
