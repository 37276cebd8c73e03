"""AUC and kappa against their bands, for the decision that the page advises."""

from collections.abc import Iterator

from reportgen.advice.rules.classes import mistakes_by_direction
from reportgen.evaluation.advice import Decision
from reportgen.evaluation.tables import Row
from reportgen.frozen import frozen
from reportgen.messages import N_
from reportgen.metrics.cells import of_counts
from reportgen.wording.findings.classes import lean
from reportgen.wording.findings.quality import auc_meaning, doubt, kappa_meaning
from reportgen.wording.summary.standpoint import Standpoint

# For a figure alone, one that keeps its band, and one that changes it.
_HEADLINES = {
    "auc": (
        N_("Ranking is {band}: AUC {now}"),
        N_("Ranking stays {band}: AUC {then} → {now}"),
        N_("Ranking becomes {band}: AUC {then} → {now}"),
    ),
    "kappa": (
        N_("Agreement is {band}: kappa {now}"),
        N_("Agreement stays {band}: kappa {then} → {now}"),
        N_("Agreement becomes {band}: kappa {then} → {now}"),
    ),
    "quadratic_kappa": (
        N_("Agreement is {band}: weighted kappa {now}"),
        N_("Agreement stays {band}: weighted kappa {then} → {now}"),
        N_("Agreement becomes {band}: weighted kappa {then} → {now}"),
    ),
}


@frozen
class Scale:
    metric: str
    headline: str
    text: str
    value: float
    low: float | None
    high: float | None
    before: float | None  # Today's, where the advice changes it.


def scales(at: Standpoint) -> Iterator[Scale]:
    row, was = at.row, at.figures(at.today) if at.step == "switch" else Row()
    is_evidence = at.cause and at.cause.code == "inverted_score"
    if row["too_few"] or (at.is_stopped and not is_evidence):
        return
    is_ordered = at.settings.ordered and row["quadratic_kappa"] is not None
    if is_ordered:
        yield _scale(at, "quadratic_kappa", row, was, _of_weighted_kappa(at))
    if row["auc"] is not None:
        yield _scale(at, "auc", row, was, _of_auc(at, was))
    # Kappa describes a cut-off, and none applies to a list, or where the model is set aside.
    if not (at.is_stopped or at.fills_list or at.sets_model_aside or is_ordered):
        if at.advised and at.advised.flagged is not None:
            row, was = _at(at.advised), at.figures(at.today)
        if row["kappa"] is not None:
            yield _scale(at, "kappa", row, was, _of_kappa(at, row))


def _at(decision: Decision) -> Row:
    keys = ("kappa", "accuracy", "expected_accuracy", "naive_accuracy")
    return Row(of_counts(keys, vars(decision)))


def _scale(at: Standpoint, metric: str, row: Row, was: Row, text: str) -> Scale:
    w, band, value, before = at.w, at.settings.bands.band, row[metric], was[metric]
    now, then = w.figure(metric, value, 2), w.figure(metric, before, 2)
    if before is not None and now == then and metric == "auc":
        now, then = w.apart(metric, value, before)
    alone, stays, becomes = _HEADLINES[metric]
    message = alone if before is None else stays if band(metric, before) == band(metric, value) else becomes
    headline = w.say(message, band=w.band(metric, row), now=now, then=then)
    text = f"{text} {doubt(w, metric, row)}".strip()
    return Scale(metric, headline, text, value, row[f"{metric}_low"], row[f"{metric}_high"], before)


def _of_auc(at: Standpoint, was: Row) -> str:
    w = at.w
    if was["auc"] is not None and was["auc"] > at.row["auc"]:
        return w.say(
            "AUC averages over every cut-off. At the one that this goal needs, {model} does better.",
            model=at.model,
        )
    text = auc_meaning(w, at.lead, at.row["auc"])
    if at.advice.since:  # The story over time averages each period's own AUC, which may differ a little.
        text += " " + w.say("This pools the {cases} since {day}.", day=w.day(at.advice.since))
    return text


def _of_kappa(at: Standpoint, row: Row) -> str:
    if at.results.goal not in ("cost", "limit", "top"):
        return kappa_meaning(at.w, row)
    ours, naive = at.w.shares(row["accuracy"], row["naive_accuracy"])
    return at.w.say(
        "Kappa counts all mistakes alike, as does accuracy ({ours}; {naive} gets {theirs}). "
        "Here the stated goal matters more.",
        ours=ours,
        naive=at.w.naive(at.lead),
        theirs=naive,
    )


def _of_weighted_kappa(at: Standpoint) -> str:
    text = at.w.say("A near miss counts for less than a far one.")
    mistakes = mistakes_by_direction(at.results, at.lead)
    return f"{text} {lean(at.w, at.lead, mistakes)}" if any(mistakes.values()) else text
