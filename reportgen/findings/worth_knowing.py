"""The few findings that earn a line on page one, after the verdict."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.findings.codes import BY_GOAL, CHAMPION, COST, LIMIT, UNUSABLE
from reportgen.findings.finding import SEVERITIES, Finding
from reportgen.findings.models import switch_costs
from reportgen.findings.reading import Reading

MOST = 3
# In order, once all bad news has had its place.
_NOTEWORTHY = (
    *CHAMPION,
    *("no_clear_best", "unpaired", "winner_changes", "rows_excluded", "base_rate_shift", "period_drop"),
    *("recall_shift", "false_positive_rate_shift", "score_shift", "dearer_than_baseline", "best_model"),
    *("miscalibrated", "recall_gap", "false_positive_rate_gap", "common_confusion", "small_segments"),
    *("steady", "advice_holds", "below_naive"),
)
# Page one has a place of its own for these, or shows them as key figures.
_SHOWN_ANYWAY = {"gate_failed", "change", "false_alarms", "many_missed"}
_OF_OTHER_MODELS = ("inverted_score", "no_clear_best", "best_model", *CHAMPION)


def worth_knowing(
    reading: Reading, lead: str, findings: Sequence[Finding], used: Sequence[Finding], verdict: Finding
) -> tuple[Finding, ...]:
    """Bad news first, and one finding of each kind."""
    needless = _needless(reading, {finding.code for finding in used})
    if verdict.code == "switch_model" and switch_costs(reading, lead):
        needless.add("saving")  # The advice has it already, measured from the model in use.
    on_goal = (*BY_GOAL.get(reading.goal, ()), *LIMIT)

    def matters(finding: Finding) -> bool:
        if finding.code in needless or finding.scenario not in (None, reading.scenario) or finding in used:
            return False
        if finding.model not in (lead, None):
            return finding.code in _OF_OTHER_MODELS
        return finding.is_bad or finding.code in on_goal or finding.code in _NOTEWORTHY

    kinds: dict[str, list[Finding]] = {}
    for finding in sorted(filter(matters, findings), key=_rank):
        kinds.setdefault(finding.code, []).append(finding)
    return tuple(_in_one_line(reading, group, verdict) for group in list(kinds.values())[:MOST])


def _needless(reading: Reading, said: set[str]) -> set[str]:
    needless = _SHOWN_ANYWAY | (said & {"period_drop"})
    if "saving" not in said:
        needless |= {"advice_holds", "dearer_than_baseline"}
    if reading.settings.champion or "winner_changes" in said:
        needless |= {"best_model", "no_clear_best"}
    if said & set(UNUSABLE):
        needless |= {"below_naive", "miscalibrated", "flags_nobody", "flags_everybody", "steady"}
    if reading.results.previous:
        needless.add("steady")  # Beside a fall since the last run, it would read as a contradiction.
    if reading.goal in ("top", "limit"):
        needless |= {*COST, "miscalibrated"}  # Only the order of the scores matters then.
    return needless


def _rank(finding: Finding) -> tuple[int, int]:
    """A question that the user asked by naming a champion is always answered."""
    urgency = 0 if finding.code in CHAMPION else min(SEVERITIES.index(finding.severity), 2)
    return urgency, _NOTEWORTHY.index(finding.code) if finding.code in _NOTEWORTHY else -1


def _in_one_line(reading: Reading, group: list[Finding], verdict: Finding) -> Finding:
    first, more = group[0], len(group) - 1
    if first.code in CHAMPION and not verdict.headline.startswith("Keep "):
        return replace(first, text=f"{first.action} {first.text}")
    if first.code == "limit_broken":
        return replace(first, text=f"{first.headline}. {first.text}")
    if first.code == "weak_segment" and more:
        others = "One more segment is" if more == 1 else f"{reading.words.count(more)} more segments are"
        return replace(first, text=f"{first.text} {others} weak too.")
    return first
