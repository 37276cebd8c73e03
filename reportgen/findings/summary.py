"""Page one as data: the one thing to say first, what to do, and the little else worth knowing."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.evaluation.results import Results
from reportgen.findings.finding import SEVERITIES, Finding, Severity
from reportgen.findings.key_figures import KeyFigure, key_figures
from reportgen.findings.lead import Standing
from reportgen.findings.reading import Reading
from reportgen.findings.rules import apply_rules
from reportgen.wording import clean, join, shorten

MOST_WORTH_KNOWING = 3
_UNUSABLE = ("too_few", "inverted_score", "no_signal")
_CHAMPION = ("switch_model", "keep_model", "cannot_tell_yet")
_QUALITY = (
    "flags_nobody",
    "flags_everybody",
    "below_naive",
    "false_alarms",
    "many_missed",
    "no_cut_off",
    "sound",
    "modest",
)
COST_ADVICE = (
    "saving",
    "keep_cut_off",
    "set_cut_off",
    "baseline_as_good",
    "beats_baseline",
    "above_baseline",
)
TOP_ADVICE = ("top_of_list", "top_as_random", "top_is_all")
LIMIT_ADVICE = ("within_limit", "limit_broken", "limit_out_of_reach")
_BY_GOAL = {"top": TOP_ADVICE, "limit": LIMIT_ADVICE, "cost": COST_ADVICE}
# What may stand under "Worth knowing", in order, once all bad news has had its place.
_NOTEWORTHY = (
    *_CHAMPION,
    *("no_clear_best", "unpaired", "winner_changes", "rows_excluded", "base_rate_shift", "period_drop"),
    *(
        "recall_shift",
        "false_positive_rate_shift",
        "score_shift",
        "best_model",
        "miscalibrated",
        "recall_gap",
    ),
    *(
        "false_positive_rate_gap",
        "common_confusion",
        "small_segments",
        "steady",
        "advice_holds",
        "below_naive",
    ),
)


@dataclass(frozen=True)
class Summary:
    title: str
    scope: str  # What the figures cover.
    headline: str
    severity: Severity
    advice: tuple[str, ...]  # Why, then what to do.
    stress: tuple[str, ...]  # Figures in the advice that a page may set in bold.
    figures: tuple[KeyFigure, ...]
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
        verdict, used = replace(gates[0], headline=f"{count} failed: {gates[0].headline}"), gates[:1]
    worth_knowing = _worth_knowing(reading, lead, [finding for finding in findings if finding not in used])
    if not verdict.action:
        clear = not any(finding.is_bad for finding in worth_knowing)
        action = "Nothing here calls for a change." if clear else "See the points below before relying on it."
        verdict = replace(verdict, action=action)
    return Summary(
        title=reading.words.title,
        scope=_scope(reading, lead),
        headline=verdict.headline,
        severity=verdict.severity,
        advice=(verdict.text, verdict.action),
        stress=verdict.stress,
        figures=key_figures(reading, lead),
        worth_knowing=worth_knowing,
        model=lead,
        scenario=reading.scenario,
        charts=_charts(reading, lead, used),
        failed_gates=tuple(finding.text for finding in gates),
        changes=tuple(finding.text for finding in own if finding.code == "change"),
        findings=tuple(findings),
    )


def _first(findings: Iterable[Finding], *codes: str) -> Finding | None:
    return next((finding for finding in findings if finding.code in codes), None)


def _verdict(reading: Reading, findings: list[Finding], own: list[Finding]) -> tuple[Finding, list[Finding]]:
    """What page one says first, and the findings that went into it."""
    if unusable := _first(own, *_UNUSABLE):
        return unusable, [unusable]
    main = _main(reading, own)
    bad = [finding for finding in own if finding.is_bad]
    champion, drop = _first(findings, *_CHAMPION), _first(bad, "period_drop")
    if drop and not (champion and champion.is_bad):
        return drop, [drop]
    if champion and (champion.is_bad or not main.is_bad):
        return champion, [champion]
    if champion and champion.code == "keep_model":
        return replace(main, headline=f"Keep {reading.name(champion.model or '')}, but {main.clause}"), [main]
    if not main.is_bad and (flaw := _first(bad, "weak_segment", "weak_class")):
        overall = main.headline.partition(": ")[0].partition(", ")[0] + " overall" * (main.code == "sound")
        text = main.text if flaw.code == "weak_class" else flaw.text
        return replace(flaw, headline=f"{overall}, but {flaw.clause}", text=text), [main, flaw]
    if best := _first(own, "best_model"):
        link = "and" if main.severity == "good" else "but"
        return replace(main, headline=f"{best.headline}, {link} {main.clause}"), [main]
    return main, [main]


def _main(reading: Reading, own: list[Finding]) -> Finding:
    """The finding on the stated goal, or else on the model's quality."""
    goal = _first(own, *_BY_GOAL.get(reading.goal, ()))
    if reading.goal == "accuracy":
        goal = _first(own, "saving", "baseline_as_good")
    return goal or next(finding for finding in own if finding.code in _QUALITY)


def _worth_knowing(reading: Reading, lead: str, findings: list[Finding]) -> tuple[Finding, ...]:
    """Bad news first, and one finding of each kind."""
    said_already = ("gate_failed", "change", "false_alarms", "many_missed")

    def matters(finding: Finding) -> bool:
        if finding.model not in (lead, None):
            return finding.code in ("inverted_score", "no_clear_best", "best_model")
        if finding.code in COST_ADVICE and (
            reading.goal in ("top", "limit") or finding.scenario != reading.scenario
        ):
            return False
        on_goal = finding.code in _BY_GOAL.get(reading.goal, ()) + LIMIT_ADVICE
        return finding.code not in said_already and (finding.is_bad or on_goal or finding.code in _NOTEWORTHY)

    def rank(finding: Finding) -> tuple[int, int]:
        place = _NOTEWORTHY.index(finding.code) if finding.code in _NOTEWORTHY else -1
        return min(SEVERITIES.index(finding.severity), 2), place

    kinds: dict[str, list[Finding]] = {}
    for finding in sorted(filter(matters, findings), key=rank):
        kinds.setdefault(finding.code, []).append(finding)
    if any(code in kinds for code in _CHAMPION) or reading.settings.champion:
        kinds.pop("best_model", None), kinds.pop("no_clear_best", None)
    return tuple(_with_others(reading, group) for group in kinds.values())[:MOST_WORTH_KNOWING]


def _with_others(reading: Reading, group: list[Finding]) -> Finding:
    first, more = group[0], len(group) - 1
    if first.code != "weak_segment" or not more:
        return first
    others = "One more segment is" if more == 1 else f"{reading.words.count(more)} more segments are"
    return replace(first, text=f"{first.text} {others} weak too.")


def _charts(reading: Reading, lead: str, used: list[Finding]) -> tuple[str, ...]:
    row, codes = reading.whole[lead], {finding.code for finding in used}
    has_cut_off = row["accuracy"] is not None
    if not reading.is_binary:
        return ("classes", "class_roc" if row["auc"] is not None and len(reading.classes) <= 6 else "rates")
    if row["auc"] is None:
        return (
            ("policies", "rates")
            if reading.scenario
            else ("confusion", "rates")
            if has_cut_off
            else ("scores",)
        )
    if "period_drop" in codes:
        return ("trend", "roc")
    if "weak_segment" in codes:
        return ("segment_auc", "roc")
    if codes & {*_UNUSABLE, "flags_nobody", "flags_everybody"}:
        return ("scores", "roc")
    by_goal = {"top": ("gains", "lift"), "limit": ("trade_off", "roc"), "unstated": ("roc", "trade_off")}
    return by_goal.get(reading.goal, ("cost", "roc"))


def _scope(reading: Reading, lead: str) -> str:
    w, row, description = reading.words, reading.whole[lead], reading.results.description
    size = w.cases(row["n"]) + (" (weighted)" if reading.settings.weight else "")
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
