"""Page one as data: the one decision, its evidence, and the little else worth knowing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from reportgen.advice.data_checks import OF_A_SEGMENT
from reportgen.advice.finding import SEVERITIES, Severity
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import rows
from reportgen.frozen import frozen
from reportgen.wording.statement import Statement
from reportgen.wording.summary import stakes
from reportgen.wording.summary.checks import CheckLine, check_lines
from reportgen.wording.summary.rulers import Scale, scales
from reportgen.wording.summary.side_by_side import KeyFigure, SideBySide, key_figures, side_by_side
from reportgen.wording.summary.standpoint import Standpoint
from reportgen.wording.summary.verdict import verdict
from reportgen.wording.text import clean, shorten

_MOST_ASIDES = 3
_MOST_CLASSES = 10  # In a small chart.
_SEVERITIES: dict[str, Severity] = {
    "collect_more": "note",
    "keep": "good",
}
# Page one has a place of its own for these, or its table shows them.
_SHOWN_ANYWAY = {
    *("gate_failed", "change", "switch_model", "below_naive", "flags_nobody", "flags_everybody"),
    *("many_missed", "many_let_through", "false_alarms"),
}
_OF_THE_ROWS = ("rows_excluded", "volume_drop")
_ABOUT_THE_CHOICE = ("partial_coverage", "reversal", "best_model", "no_clear_best", "overfit")
_CHARTS_FOR_GOAL = {"top": ("gains", "lift"), "limit": ("trade_off", "roc"), "unstated": ("trade_off", "roc")}
_CHARTS_FOR_CAUSE = {
    **dict.fromkeys(("scores_missing", "scores_stuck", "scores_rescaled"), ("score_history",)),
    **dict.fromkeys(("period_drop", "decline"), ("trend",)),
    "outcomes_incomplete": ("outcome_history", "score_history"),
    **dict.fromkeys(OF_A_SEGMENT, ("segment_auc",)),
}


class ChartChoice(NamedTuple):
    name: str
    model: str
    by: str | None = None
    is_recent: bool = False  # It shows only the rows that the decision rests on.


@frozen
class Summary:
    title: str
    scope: str  # What the figures cover.
    headline: str
    severity: Severity
    verdict: Statement  # The finding behind the headline; with none, the advice under its action's code.
    advice: tuple[str, str]  # Why, then what to do.
    latest: str  # Where rows are pending: how the model did on the ripe ones, and whether it is alive.
    stress: tuple[str, ...]  # Figures in the advice that a page may set in bold.
    table: SideBySide | None
    figures: tuple[KeyFigure, ...]
    scales: tuple[Scale, ...]
    charts: tuple[ChartChoice, ...]  # The first goes with the headline.
    checks_title: str
    checks: tuple[CheckLine, ...]
    worth: str
    certainty: str
    worth_knowing: tuple[Statement, ...]
    model: str  # The model that page one is about.
    scenario: str | None
    failed_gates: tuple[str, ...]
    changes: tuple[str, ...]  # Since the last run, for `model`.
    findings: tuple[Statement, ...]  # All of them, most severe first.


def summarise(results: Results) -> Summary:
    at = Standpoint(results)
    gates = [finding for finding in at.findings if finding.code == "gate_failed"]
    leading = _under_gates(at, gates, _leading(at))
    table, checks = side_by_side(at), tuple(check_lines(at))
    return Summary(
        title=at.w.title,
        scope=_scope(at),
        headline=leading.headline,
        severity=leading.severity,
        verdict=leading,
        advice=(leading.text, leading.action),
        latest=pending.text if (pending := at.own("pending")) else "",
        stress=(at.w.exact(at.advised.threshold),) if at.advised and at.advised.threshold is not None else (),
        table=table,
        figures=key_figures(at, table),
        scales=tuple(scales(at)),
        charts=_charts(at),
        checks_title=at.w.say("What the advice was checked against"),
        checks=checks,
        worth=stakes.worth(at),
        certainty=stakes.certainty(at),
        worth_knowing=_worth_knowing(at),
        model=at.lead,
        scenario=results.scenario,
        failed_gates=tuple(finding.text for finding in gates),
        changes=tuple(f.text for f in at.findings if (f.code, f.model) == ("change", at.lead)),
        findings=tuple(at.findings),
    )


def _leading(at: Standpoint) -> Statement:
    headline, why, todo = verdict(at)
    severity = _SEVERITIES.get(at.action, "warning")
    if at.advice.doubts_data or (at.cause and at.cause.severity == "critical"):
        severity = "critical"
    adverse = [f for f in at.findings if f.code == "adverse_impact" and not at.is_stopped]
    if adverse and at.action == "keep":  # With nothing else to change, it is the news.
        first = _with_count(at, *adverse)
        return replace(first, text=" ".join([first.text, *why]), action=" ".join([first.action, *todo]))
    lasting = (f for f in adverse if f.facts["advised"]["adverse"] or f.facts["is_pending"] or not at.advised)
    todo = [*todo, *[f.action for f in lasting][:1]]
    base = at.cause or Statement(at.action, severity, at.lead, scenario=at.results.scenario)
    return replace(base, severity=severity, headline=headline, text=" ".join(why), action=" ".join(todo))


def _under_gates(at: Standpoint, gates: list[Statement], leading: Statement) -> Statement:
    """A failed gate heads the page, and the advice follows it."""
    if not gates:
        return leading
    first, w = gates[0], at.w
    headline = w.say_n(
        "A check failed: {finding}", "{n} checks failed: {finding}", len(gates), finding=first.headline
    )
    if first.facts["check"].code == "broken_scores" and first.model == leading.model:
        return replace(leading, headline=headline)
    why = [first.text, *([w.sentence(leading.headline)] if at.is_stopped else []), leading.text]
    todo = [] if at.is_stopped else [first.action]
    todo += [] if at.action == "keep" else [leading.action]
    return replace(first, headline=headline, text=" ".join(why), action=" ".join(todo))


def _worth_knowing(at: Standpoint) -> tuple[Statement, ...]:
    """Bad news first, and one finding of each kind."""
    told = [at.advice.cause, *(check.facts.get("story") for check in at.advice.checks)]
    told.append(at.moved_with_cause)
    said = {(finding.code, finding.model) for finding in told if finding}

    if at.duel and (at.holds_back_switch or at.sets_model_aside):
        said |= {(at.duel.code, at.duel.model), ("different_cases", None)}
    rivals = (at.duel.facts["model"], at.duel.facts["other"]) if at.duel else ()
    scenarios = None, at.results.scenario

    def matters(f: Statement) -> bool:
        if f.code == "adverse_impact":  # It needs no outcomes, and may be of a model on its way out.
            return at.action not in ("fix_scores", "keep")
        if f.code in _SHOWN_ANYWAY or (f.code, f.model) in said or f.scenario not in scenarios:
            return False
        if at.is_stopped and at.cause:  # Figures from data that can't be believed support no other claim.
            return f.code != at.cause.code and (f.severity == "critical" or f.code in _OF_THE_ROWS)
        if f.model not in (at.lead, None):
            has_faltered = f.model in rivals and f.is_bad and bool(f.period)
            return f.severity == "critical" or f.code in _ABOUT_THE_CHOICE or has_faltered
        return f.is_bad or f.interest > 0

    def rank(f: Statement) -> tuple[int, ...]:
        return f.code != "adverse_impact", f is not at.duel, min(SEVERITIES.index(f.severity), 2), -f.interest

    kinds: dict[str, list[Statement]] = {}
    for f in sorted(filter(matters, at.findings), key=rank):
        kinds.setdefault(f.code, []).append(f)
    return tuple(_with_count(at, *group) for group in list(kinds.values())[:_MOST_ASIDES])


def _with_count(at: Standpoint, first: Statement, *more: Statement) -> Statement:
    if first.code == "adverse_impact" and more:
        others = at.w.say_n(
            "One more group has a ratio under four-fifths.",
            "{n} more groups have ratios under four-fifths.",
            len(more),
        )
        return replace(first, text=f"{first.text} {others}")
    # A harder segment isn't counted with the faults.
    more = tuple(f for f in more if f.is_bad == first.is_bad)
    if first.code not in ("weak_segment", "blind_spot") or not more:
        return first
    if first.code == "blind_spot":
        others = at.w.say_n("It has one more blind spot.", "It has {n} more blind spots.", len(more))
    else:
        others = at.w.say_n("One more segment is weak too.", "{n} more segments are weak too.", len(more))
    return replace(first, text=f"{first.text} {others}")


def _charts(at: Standpoint) -> tuple[ChartChoice, ...]:
    results, row, cause = at.results, at.row, at.cause
    evidence = _CHARTS_FOR_CAUSE.get(cause.code, ()) if cause else ()
    names: tuple[str, ...] = _CHARTS_FOR_GOAL.get(results.goal, ("cost", "roc"))
    if not results.is_binary:
        classes = len(results.description.classes)
        names = ("classes", "class_roc" if row["auc"] is not None and classes <= 6 else "rates")
        names = names if classes <= _MOST_CLASSES else ("rates",)
    elif row["auc"] is None and row["accuracy"] is None:
        names = ("scores",)
    elif row["auc"] is None:
        names = ("policies" if results.scenario else "confusion", "rates")
    elif at.is_stopped or (cause and cause.code == "no_signal"):
        names = ("scores", "roc")
    elif at.action == "settle_goals":  # A chart for one of the goals would seem to choose it.
        names = ("trade_off", "roc")
    elif results.scenario and results.goal != "cost" and not at.fills_list:
        names = ("cost", names[0] if results.goal == "limit" else "roc")
    if (
        cause
        and cause.code in OF_A_SEGMENT
        and rows(at.whole.segment_activity, by=cause.by, segment=cause.segment)
    ):
        evidence = ("segment_scores",)
    chosen = [ChartChoice(name, at.lead, cause.by if cause else None) for name in evidence]
    if not (evidence and at.is_stopped):
        chosen += [ChartChoice(name, at.lead, is_recent=bool(at.advice.since)) for name in names]
    return tuple(chosen[:2])


def _held_out(at: Standpoint) -> Iterator[str]:
    w, description = at.w, at.whole.description
    if description.part:
        yield w.say("test rows only") if description.part == "test" else w.say("validation rows only")
    if (resampling := description.resampling) and resampling.is_repeated:
        yield w.say("repeated cross-validation, counted once")
    elif resampling:
        yield w.say("cross-validated")


def _scope(at: Standpoint) -> str:
    w, results = at.w, at.whole
    row, description = results.whole(at.lead), results.description
    size = w.sample(at.lead)
    if at.settings.weight:
        size = w.say("{rows}, weighted to {size}", rows=size, size=w.cases(row["n"]))
    if results.is_binary:
        fields = {"size": size, "part": w.positives(row["positives"]), "share": w.share(row["base_rate"], 1)}
        if description.groups_cases:  # The positives are rows too, and a count would be read as of clusters.
            size = w.say("{size}; {share} of the rows are {positives}", **fields)
        else:
            size = w.say("{size}, including {part} ({share})", **fields)
    else:
        size = w.say_n("{size} in {n} class", "{size} in {n} classes", description.class_count, size=size)
    parts = [size if description.paired else w.say("{size} for {model}", size=size, model=at.model)]
    parts += _held_out(at)
    if results.models[1:]:
        parts.append(w.say("{n} models", n=len(results.models)))
    if days := results.span:
        parts.append(w.day(days[0]) if days[0] == days[1] else w.span(*map(w.day, days)))
    for column, values in description.filters.items():
        listed = w.listed(map(w.label, values), most=3)
        parts.append(w.say("{column} {values} only", column=shorten(clean(column), 30), values=listed))
    return " · ".join(parts)
