"""Every rule, run in turn. A new finding is one more generator here."""

from reportgen.evaluation.results import Results
from reportgen.findings import (
    calibration,
    classes,
    context,
    costs,
    models,
    quality,
    scales,
    segments,
    targets,
    trends,
)
from reportgen.findings.finding import SEVERITIES, Finding
from reportgen.findings.lead import Standing
from reportgen.findings.reading import Reading

_FOR_EACH_MODEL = (
    quality.quality,
    targets.top,
    targets.limit,
    costs.costs,
    classes.classes,
    calibration.calibration,
    scales.scales,
)
_FOR_THE_LEAD_MODEL = (trends.trends, segments.gaps, segments.costliest_segments, segments.small_segments)


def apply_rules(reading: Reading, standing: Standing) -> list[Finding]:
    """The findings in the order of the rules, which within a rule is the order of importance."""
    return [
        *context.failed_gates(reading),
        *context.absent_models(reading),
        *(
            finding
            for model in standing.order
            for rule in _FOR_EACH_MODEL
            for finding in rule(reading, model)
        ),
        *models.models(reading, standing),
        *models.winner_changes(reading, standing),
        *segments.weak_segments(reading),
        *(finding for rule in _FOR_THE_LEAD_MODEL for finding in rule(reading, standing.lead)),
        *context.since_last_run(reading),
        *context.exclusions(reading),
        *context.which_metric(reading),
    ]


def find(results: Results) -> list[Finding]:
    """All that the results show, most severe first."""
    reading = Reading(results)
    return sorted(
        apply_rules(reading, Standing(reading)), key=lambda finding: SEVERITIES.index(finding.severity)
    )
