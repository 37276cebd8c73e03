"""Each gate's demand, and its result, in words."""

from typing import Literal

from reportgen.advice.finding import Finding
from reportgen.advice.gates import GateCheck, check_gates
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen
from reportgen.messages import N_
from reportgen.metrics import FIGURES, unit_of
from reportgen.wording.statement import Sentences, headed, state, words
from reportgen.wording.text import clean, sentences, shorten
from reportgen.wording.voice import Wording

GateStatus = Literal["passed", "failed", "not applicable"]

# For each kind of demand: the demand alone, its being met, its being missed, and its being met in segments.
_MESSAGES = {
    "min": (
        N_("{Figure} at least {limit}"),
        N_("{Figure} is {value}, which meets the minimum of {limit}"),
        N_("{Figure} is {value}, below the minimum of {limit}"),
        N_("{Figure} is at least {limit} in {segments}"),
    ),
    "max": (
        N_("{Figure} at most {limit}"),
        N_("{Figure} is {value}, which meets the maximum of {limit}"),
        N_("{Figure} is {value}, above the maximum of {limit}"),
        N_("{Figure} is at most {limit} in {segments}"),
    ),
    "band": (
        N_("{Figure} “{band}” or better"),
        N_("{Figure} is {value}, which reaches the “{band}” band (from {limit})"),
        N_("{Figure} is {value}, short of the “{band}” band (from {limit})"),
        N_("{Figure} is “{band}” or better in {segments}"),
    ),
    "beat_naive": (
        N_("{Figure} better than the naive model’s"),
        N_("{Figure} is {value}, better than the naive model’s {reference}"),
        N_("{Figure} is {value}, no better than the naive model’s {reference}"),
        N_("{Figure} is better than the naive model’s in {segments}"),
    ),
    "max_drop": (
        N_("{Figure} no more than {limit} worse than last run"),
        N_(
            "{Figure} is {value} against {reference} in the report of {day}, "
            "no more than the allowed {limit} worse"
        ),
        N_(
            "{Figure} is {value} against {reference} in the report of {day}, "
            "more than the allowed {limit} worse"
        ),
        N_("{Figure} is no more than {limit} worse than last run in {segments}"),
    ),
}


@frozen
class GateStatement:
    status: GateStatus
    text: str  # Full sentences, with the figure and the demand.
    demand: str  # The demand alone, for a table: "AUC at least 0.75".
    metric: str
    model: str
    by: str | None
    segment: str | None
    value: float | None

    @property
    def passed(self) -> bool:
        return self.status != "failed"


def gate_statements(results: Results) -> list[GateStatement]:
    w = Wording.of(results)
    return [
        GateStatement(
            "not applicable" if check.met is None else "passed" if check.met else "failed",
            _result(w, check).text,
            demand(w, check),
            check.gate.metric,
            check.model,
            check.by,
            check.segment,
            check.value,
        )
        for check in check_gates(results)
    ]


def demand(w: Wording, check: GateCheck) -> str:
    return w.say(_MESSAGES[check.kind][0], **_terms(w, check, is_scoped=False))


@words("gate_failed")
def _gate_failed(w: Wording, f: Finding) -> Sentences:
    action = w.say("Find the cause before relying on these predictions.")
    return _result(w, f.facts["check"])._replace(action=action)


def _terms(w: Wording, check: GateCheck, is_scoped: bool = True) -> dict[str, str]:
    gate, figure = check.gate, w.metric(check.gate.metric).name
    if gate.class_:
        figure = w.say("{figure} for {label}", figure=figure, label=w.label(gate.class_))
    if is_scoped and (w.results.models[1:] or w.results.description.absent):
        figure = w.say("{figure} of {model}", figure=figure, model=w.model(check.model))
    if is_scoped and gate.by and check.segment is not None:
        figure = w.say("{figure} in {segment}", figure=figure, segment=w.segment(gate.by, check.segment))
    limit = (
        w.settings.bands.scale(gate.metric)[str(gate.band)]
        if check.kind == "band"
        else getattr(gate, check.kind)
    )
    return {"figure": figure, "band": w.band_name(gate.band), "limit": _as_given(w, check, limit)}


def _as_given(w: Wording, check: GateCheck, limit: float) -> str:
    """A limit is never rounded."""
    if unit_of(check.gate.metric) != "share":
        return w.trimmed(limit, 10)
    if check.kind != "max_drop":
        return w.percent(limit * 100, 8)
    points = w.trimmed(limit * 100, 8)
    return w.say_n("{points} point", "{points} points", 1 if round(limit * 100, 8) == 1 else 2, points=points)


def _result(w: Wording, check: GateCheck) -> Sentences:
    terms, facts = _terms(w, check), check.facts
    if check.code == "other_segments":
        return _other_segments(w, check, terms)
    if check.code == "absent":
        name = shorten(clean(check.model), 40)
        headline = w.say("The model “{name}” made no predictions for these {cases}", name=name)
        more = w.say("Its {figure} is therefore undefined.", **_terms(w, check, is_scoped=False))
    elif check.code == "broken_scores":
        headline = state(w, facts["fault"]).headline
        more = w.say("Until that is mended, {figure} passes no check.", **terms)
    elif check.code == "undefined":
        headline = w.say("{Figure} is undefined", **terms)
        more = w.note(facts) or w.say("This model’s predictions don’t give that figure.")
    else:
        headline = _compared(w, check, terms)
        more = sentences(
            facts["too_few"] and w.say("There are too few {cases} to be sure."),
            check.since and w.say("That is on the {cases} since {day}.", day=w.day(check.since)),
        )
    return headed(w, headline, more)


def _compared(w: Wording, check: GateCheck, terms: dict[str, str]) -> str:
    key, reference, previous = check.gate.metric, check.facts["reference"], w.results.previous
    value, shown = w.figure(key, check.value), ""
    if reference is None and check.kind == "beat_naive":
        return w.say("{Figure} is {value}, but the naive model’s is undefined", value=value, **terms)
    if reference is None:
        return w.say("{Figure} is {value}, with no earlier figure to compare", value=value, **terms)
    if check.kind != "band" and check.value is not None:
        # Enough digits that the reader's own subtraction agrees with the verdict.
        allowed = (check.gate.max_drop or 0) if check.kind == "max_drop" else 0
        value, shown = w.apart(
            key, check.value, reference, -allowed if FIGURES[key].higher_is_better is False else allowed
        )
    scope = Scope(check.gate.by, check.segment, None, check.gate.class_)
    day = w.day(previous.date_of(check.model, key, scope)) if previous else ""
    return w.say(_MESSAGES[check.kind][1 if check.met else 2], value=value, reference=shown, day=day, **terms)


def _other_segments(w: Wording, check: GateCheck, terms: dict[str, str]) -> Sentences:
    met, total, by = check.facts["met"], check.facts["total"], w.breakdown(check.gate.by or "")
    segments = w.say("{part} of {n} {by} segments", part=w.count(met), n=w.count(total), by=by)
    if met == total:
        segments = w.say_n("the one {by} segment", "all {n} {by} segments", total, by=by)
    message = _MESSAGES[check.kind][3] if met else N_("{Figure} can’t be checked by {by}")
    few, new = check.facts["too_few"], check.facts["no_earlier"]
    return headed(
        w,
        w.say(message, segments=segments, by=by, **terms),
        few and w.say_n("{n} has too few {cases} to judge.", "{n} have too few {cases} to judge.", few),
        new and w.say_n("{n} has no earlier figure.", "{n} have no earlier figure.", new),
    )
