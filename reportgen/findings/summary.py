"""Page one as data: the one thing to say first, what to do, and the little else worth knowing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.evaluation.results import Results
from reportgen.findings.codes import BY_GOAL, CHAMPION, QUALITY, UNUSABLE
from reportgen.findings.finding import Finding, Severity
from reportgen.findings.key_figures import KeyFigure, key_figures
from reportgen.findings.lead import Standing
from reportgen.findings.reading import Reading
from reportgen.findings.rules import apply_rules
from reportgen.findings.worth_knowing import worth_knowing
from reportgen.wording import capital, clean, join, shorten

_SLIGHT_SAVING = 0.05  # Of the cost. One this small is less pressing than a weak segment.
# What a small chart can hold, and what stands in for one with a line for every model.
_MOST_ROWS, _MOST_LINES = 10, 5
_ONE_MODEL_ONLY = {"cost": "policies", "roc": "scores", "gains": "trade_off"}


@dataclass(frozen=True)
class Summary:
    title: str
    scope: str  # What the figures cover.
    headline: str
    severity: Severity
    verdict: Finding  # The finding behind the headline.
    advice: tuple[str, ...]  # Why, then what to do.
    stress: tuple[str, ...]  # Figures in the advice that a page may set in bold.
    figures: tuple[KeyFigure, ...]
    trust: str  # Which figure to trust here, and why, in one line.
    worth_knowing: tuple[Finding, ...]
    model: str  # The model that page one is about.
    scenario: str | None
    charts: tuple[str, ...]  # Names in the `charts` catalogue. The first goes with the headline.
    failed_gates: tuple[str, ...]
    changes: tuple[str, ...]  # Since the last run, for `model`.
    findings: tuple[Finding, ...]  # All of them, in the order of the rules.


def summarise(results: Results) -> Summary:
    reading = Reading(results)
    standing = Standing(reading)
    findings, lead = apply_rules(reading, standing), standing.lead
    own = [f for f in findings if f.model == lead and f.scenario in (None, reading.scenario)]
    gates = [finding for finding in findings if finding.code == "gate_failed"]
    verdict, used = _verdict(reading, findings, own)
    if gates:
        count = "A check" if len(gates) == 1 else f"{reading.words.count(len(gates))} checks"
        # A gate's sentence may add nothing to its headline; the verdict that it displaced then says more.
        adds_nothing = len(gates[0].text) <= len(gates[0].headline) + 1
        text = (
            f"That falls short of what this job demands. {verdict.headline}."
            if adds_nothing
            else gates[0].text
        )
        verdict, used = replace(gates[0], headline=f"{count} failed: {gates[0].headline}", text=text), []
    asides = worth_knowing(reading, lead, findings, used, verdict)
    if not verdict.action:
        clear = not any(finding.is_bad for finding in asides)
        action = "Nothing here calls for a change." if clear else "See the points below before relying on it."
        verdict = replace(verdict, action=action)
    return Summary(
        title=reading.words.title,
        scope=_scope(reading, lead),
        headline=verdict.headline,
        severity=verdict.severity,
        verdict=verdict,
        advice=(verdict.text, verdict.action),
        stress=verdict.stress,
        figures=key_figures(reading, lead, verdict),
        trust=next(finding.action for finding in findings if finding.code == "which_metric"),
        worth_knowing=asides,
        model=lead,
        scenario=reading.scenario,
        charts=_charts(reading, lead, verdict),
        failed_gates=tuple(finding.text for finding in gates),
        changes=tuple(finding.text for finding in own if finding.code == "change"),
        findings=tuple(findings),
    )


def _first(findings: Iterable[Finding], *codes: str) -> Finding | None:
    return next((finding for finding in findings if finding.code in codes), None)


def _verdict(reading: Reading, findings: list[Finding], own: list[Finding]) -> tuple[Finding, list[Finding]]:
    """What page one says first, and the findings that went into it. Worse news gets an earlier turn."""
    if absent := next((f for f in findings if (f.code, f.severity) == ("model_absent", "critical")), None):
        return absent, [absent]
    bad = [finding for finding in own if finding.is_bad]
    for codes in (UNUSABLE, ("switch_model",), ("period_drop",)):
        if news := _first(own if codes is UNUSABLE else bad, *codes):
            return news, [news]
    main, champion = _main(reading, own), _first(findings, *CHAMPION)
    if not main.is_bad and (flaw := _first(bad, "weak_segment", "weak_class", "change")):
        return _with_flaw(reading, main, flaw), [main, flaw]
    if main.code == "saving" and _is_slight(reading, main) and (weak := _first(bad, "weak_segment")):
        return weak, [weak]
    link = "and" if main.severity == "good" else "but"
    if champion and not main.is_bad and reading.goal not in ("top", "limit"):
        return champion, [champion]
    if champion:
        keep = f"Keep {reading.name(main.model or '')}" + " for now" * (champion.code == "cannot_tell_yet")
        return replace(main, headline=f"{keep}{', but' if link == 'but' else ':'} {main.clause}"), [main]
    if reading.goal == "cost" and (split := _first(findings, "winner_changes")) and split.is_bad:
        return split, [split]
    if best := _first(own, "best_model"):
        return replace(main, headline=f"{best.headline}, {link} {main.clause}"), [main, best]
    return main, [main]


def _is_slight(reading: Reading, finding: Finding) -> bool:
    saving = reading.saving(finding.model or "", finding.scenario)
    return bool(saving["saving"] < _SLIGHT_SAVING * abs(saving["validated"]))


def _with_flaw(reading: Reading, main: Finding, flaw: Finding) -> Finding:
    subject = reading.subject(main.model or "")
    overall = subject + main.clause[2:] if main.clause.startswith("it ") else capital(main.clause)
    opening = {
        "sound": "works well overall",
        "modest": "beats guessing overall",
        "no_cut_off": "beats chance overall",
    }
    if main.code in opening:
        overall = f"{subject} {opening[main.code]}"
    text = flaw.text if flaw.code == "weak_segment" else main.text
    return replace(flaw, headline=f"{overall}, but {flaw.clause}", text=text)


def _main(reading: Reading, own: list[Finding]) -> Finding:
    """The finding on the stated goal, or else on the model's quality."""
    goal = _first(own, *BY_GOAL.get(reading.goal, ()))
    if reading.goal == "accuracy":
        goal = _first(own, "saving", "set_cut_off", "baseline_as_good", "above_baseline", "beats_naive")
    return goal or next(finding for finding in own if finding.code in QUALITY)


def _charts(reading: Reading, lead: str, verdict: Finding) -> tuple[str, ...]:
    """The chart that shows the verdict, and one more. Only those that stay readable when small."""
    row, classes, models = reading.whole[lead], len(reading.classes), len(reading.models)
    if not reading.is_binary:
        second = "class_roc" if row["auc"] is not None and classes <= 6 else "rates"
        return ("classes", second) if classes <= _MOST_ROWS else ("rates",)
    if row["auc"] is None:
        return (
            ("scores",)
            if row["accuracy"] is None
            else ("policies" if reading.scenario else "confusion", "rates")
        )
    by_goal = {"top": ("gains", "lift"), "limit": ("trade_off", "roc"), "unstated": ("roc", "trade_off")}
    names = by_goal.get(reading.goal, ("cost", "roc"))
    if verdict.code == "period_drop":
        names = ("trend", "roc")
    elif verdict.code == "weak_segment":
        segments = reading.results.figures.filter(model=lead, by=verdict.by).height
        names = ("segment_auc", "roc") if segments * (models if models <= 3 else 1) <= _MOST_ROWS else names
    elif verdict.code in (*UNUSABLE, "flags_nobody", "flags_everybody"):
        names = ("scores", "roc")
    return tuple(
        dict.fromkeys(_ONE_MODEL_ONLY.get(name, name) if models > _MOST_LINES else name for name in names)
    )


def _scope(reading: Reading, lead: str) -> str:
    w, row, description = reading.words, reading.whole[lead], reading.results.description
    size = w.cases(row["n"])
    if reading.settings.weight:
        size = f"{w.count(description.rows_used)} rows, weighted to {size}"
    if reading.is_binary:
        size += f", including {w.positives(row['positives'])} ({w.share(row['base_rate'], 1)})"
    else:
        size += f" in {len(reading.classes)} classes"
    parts = [size + ("" if description.paired or len(reading.models) == 1 else f" for {reading.name(lead)}")]
    if len(reading.models) > 1:
        parts.append(f"{len(reading.models)} models")
    if days := reading.settings.window_days or reading.results.span:
        parts.append(" to ".join(dict.fromkeys(map(w.day, days))))
    for column, values in description.filters.items():
        parts.append(f"{shorten(clean(column), 30)} {join(map(w.label, values), most=3)} only")
    return " · ".join(parts)
