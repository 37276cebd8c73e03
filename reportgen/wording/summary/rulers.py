"""AUC and kappa against their bands, for the decision that the page advises."""

from collections.abc import Iterator

from reportgen.advice.rules.classes import mistakes_by_direction
from reportgen.evaluation.advice import Decision
from reportgen.evaluation.tables import Row
from reportgen.frozen import frozen
from reportgen.metrics.cells import of_counts
from reportgen.wording.findings.classes import lean
from reportgen.wording.findings.quality import auc_meaning, doubt, kappa_meaning
from reportgen.wording.summary.standpoint import Standpoint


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
    row, was = at.results.whole(at.lead), at.figures(at.today) if at.step == "switch" else Row()
    is_evidence = at.cause and at.cause.code == "inverted_score"
    if row["too_few"] or (at.is_stopped and not is_evidence):
        return
    is_ordered = at.settings.ordered and row["quadratic_kappa"] is not None
    if is_ordered:
        yield _weighted_kappa(at, row, was["quadratic_kappa"])
    if row["auc"] is not None:
        yield _auc(at, row, was["auc"])
    # Kappa describes a cut-off, and none applies to a list, or where the model is set aside.
    has_cut_off = not (
        at.is_stopped or at.advice.facts.get("fills_list") or at.step in ("flag_all", "flag_none")
    )
    if has_cut_off and not is_ordered:
        if at.advised and at.advised.flagged is not None:
            row, was = _at(at.advised), at.figures(at.today)
        if row["kappa"] is not None:
            yield _kappa(at, row, was["kappa"])


def _at(decision: Decision) -> Row:
    keys = ("kappa", "accuracy", "expected_accuracy", "naive_accuracy")
    return Row(of_counts(keys, vars(decision)))


def _scale(
    at: Standpoint, metric: str, row: Row, before: float | None, headlines: list[str], text: str
) -> Scale:
    """The headlines are for a figure alone, one that keeps its band, and one that changes it."""
    band = at.settings.bands.band
    headline = headlines[
        0 if before is None else 1 if band(metric, before) == band(metric, row[metric]) else 2
    ]
    text = f"{text} {doubt(at.w, metric, row)}".strip()
    return Scale(metric, headline, text, row[metric], row[f"{metric}_low"], row[f"{metric}_high"], before)


def _terms(at: Standpoint, metric: str, row: Row, before: float | None) -> dict[str, str]:
    w = at.w
    now, then = (w.figure(metric, value, 2) for value in (row[metric], before))
    if before is not None and now == then and metric == "auc":
        now, then = w.apart(metric, row[metric], before)
    return {"band": w.band(metric, row), "now": now, "then": then}


def _auc(at: Standpoint, row: Row, before: float | None) -> Scale:
    w, terms = at.w, _terms(at, "auc", row, before)
    headlines = [
        w.say("Ranking is {band}: AUC {now}", **terms),
        w.say("Ranking stays {band}: AUC {then} → {now}", **terms),
        w.say("Ranking becomes {band}: AUC {then} → {now}", **terms),
    ]
    text = auc_meaning(w, at.lead, row["auc"])
    if at.advice.since:  # The story over time averages each period's own AUC, which may differ a little.
        text = " ".join([text, w.say("This pools the {cases} since {day}.", day=w.day(at.advice.since))])
    if before is not None and before > row["auc"]:
        text = w.say(
            "AUC averages over every cut-off. At the one that this goal needs, {model} does better.",
            model=w.name(at.lead),
        )
    return _scale(at, "auc", row, before, headlines, text)


def _kappa(at: Standpoint, row: Row, before: float | None) -> Scale:
    w, terms = at.w, _terms(at, "kappa", row, before)
    headlines = [
        w.say("Agreement is {band}: kappa {now}", **terms),
        w.say("Agreement stays {band}: kappa {then} → {now}", **terms),
        w.say("Agreement becomes {band}: kappa {then} → {now}", **terms),
    ]
    text = kappa_meaning(w, row)
    if at.results.goal in ("cost", "limit", "top"):
        ours, naive = w.shares(row["accuracy"], row["naive_accuracy"])
        text = w.say(
            "Kappa counts all mistakes alike, as does accuracy ({ours}; {naive} gets {theirs}). "
            "Here the stated "
            "goal matters more.",
            ours=ours,
            naive=w.naive(at.lead),
            theirs=naive,
        )
    return _scale(at, "kappa", row, before, headlines, text)


def _weighted_kappa(at: Standpoint, row: Row, before: float | None) -> Scale:
    w, terms = at.w, _terms(at, "quadratic_kappa", row, before)
    headlines = [
        w.say("Agreement is {band}: weighted kappa {now}", **terms),
        w.say("Agreement stays {band}: weighted kappa {then} → {now}", **terms),
        w.say("Agreement becomes {band}: weighted kappa {then} → {now}", **terms),
    ]
    text, mistakes = (
        w.say("A near miss counts for less than a far one."),
        mistakes_by_direction(at.results, at.lead),
    )
    text = f"{text} {lean(w, at.lead, mistakes)}" if any(mistakes.values()) else text
    return _scale(at, "quadratic_kappa", row, before, headlines, text)
