"""Reasons not to use a model at all, or not to judge it yet."""

import math

from reportgen.evaluation.tables import Row
from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading

# Pure noise falls clearly under 0.5 once in forty reports, but with enough cases it doesn't fall far.
_INVERTED = 0.47


def too_few(reading: Reading, model: str) -> Finding:
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    more = "Collect more outcomes before acting on these figures."
    if not reading.is_binary:
        headline = f"Too few {n.cases} to judge {reading.name(model)}"
        text = f"With {w.cases(row['n'])} in {len(reading.classes)} classes, the figures could be luck."
        return Finding("too_few", "note", text, model, headline=headline, action=more)
    sizes = {n.positives: row["positives"], n.negatives: row["n"] - row["positives"]}
    scarce = min(sizes, key=lambda noun: sizes[noun])
    if not sizes[scarce]:
        headline = f"With no {scarce} in the data, {reading.name(model)} can’t be judged"
        text = f"The data holds {w.cases(row['n'])} and no {scarce}, so nothing shows whether "
        text += f"{reading.name(model)} can tell the two kinds apart."
    else:
        headline = f"Too few {scarce} to judge {reading.name(model)}"
        text = f"The data holds {w.positives(row['positives'])} and {w.negatives(sizes[n.negatives])}. "
        why = (
            "The weights make one kind count for under 20, so"
            if reading.settings.weight
            else "With under 20 of one kind,"
        )
        text += f"{why} the figures could easily be luck."
    return Finding("too_few", "note", text, model, headline=headline, action=more)


def inverted_score(reading: Reading, model: str) -> Finding | None:
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    if row["auc"] is None or row["auc"] > _INVERTED or (row["auc_high"] or 0) >= 0.5:
        return None
    auc = w.figure("auc", row["auc"])
    fault = f"{n.positives} tend to score lower than {n.negatives}"
    if not reading.is_binary:
        fault = f"{n.cases} tend to score low for their own class"
    return Finding(
        "inverted_score",
        "critical",
        f"{reading.subject(model)} has an AUC of {auc}, where a coin toss gets {w.number(0.5, 1)}: {fault}.",
        model,
        headline=f"{reading.subject(model)}’s score points the wrong way",
        action="Don’t act on it as it stands. "
        "Check whether the score is for another class or the labels were swapped; "
        "the report has not flipped it.",
        stress=(auc,),
    )


def no_signal(reading: Reading, model: str) -> Finding | None:
    """Judged by AUC where there are two-class scores, and otherwise by kappa."""
    w, row = reading.words, reading.whole[model]
    by_score = reading.is_binary and row["auc"] is not None
    metric, name, chance = ("auc", "an AUC", 0.5) if by_score else ("kappa", "a kappa", 0.0)
    if row[metric] is None or (not by_score and row["flag_rate"] in (0, 1)):
        return None
    low, high = row[f"{metric}_low"], row[f"{metric}_high"]
    if low is None and (by_score or not reading.is_binary or _fisher(row) < 0.025):
        low = row[metric]
    if low is not None and low > chance + 1e-12:
        return None
    worse = high is not None and high < chance
    interval = f" (95% interval {span})" if (span := w.interval(metric, row)) else ""
    return Finding(
        "no_signal",
        "critical",
        f"{reading.subject(model)} has {name} of {w.figure(metric, row[metric])}{interval}, "
        f"where guessing at random gets {w.trimmed(chance)}.",
        model,
        headline=f"{reading.subject(model)} {'does worse' if worse else 'is not clearly better'} "
        "than guessing",
        action="Don’t rely on it yet. "
        "Check that predictions and outcomes line up, then look for better inputs.",
    )


def _fisher(row: Row) -> float:
    """Fisher's exact chance of this many catches or more, for tables too sparse to give kappa an interval."""
    tp, fp, fn, tn = (round(row[cell] * row["effective_n"] / row["n"]) for cell in ("tp", "fp", "fn", "tn"))

    def log_factorials(*counts: int) -> float:
        return sum(math.lgamma(count + 1) for count in counts)

    margins = log_factorials(tp + fp, fn + tn, tp + fn, fp + tn) - log_factorials(tp + fp + fn + tn)
    return sum(
        math.exp(margins - log_factorials(tp + more, fp - more, fn - more, tn + more))
        for more in range(min(fp, fn, 1000) + 1)  # A sparse table's tail is spent long before that.
    )
