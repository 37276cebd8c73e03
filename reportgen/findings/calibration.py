"""Whether the probabilities can be believed."""

import math
from collections.abc import Iterator

from reportgen.evaluation.tables import Row, rows
from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading

# With enough cases any gap is beyond noise. One this wide, or this many times out, also changes decisions.
_WIDE_GAP = 0.1
_WIDE_RATIO = 2
_OVERALL_Z = 2.576  # One report in a hundred, on top of the bins' own false alarms.


def calibration(reading: Reading, model: str) -> Iterator[Finding]:
    w, row = reading.words, reading.whole[model]
    bins = rows(reading.results.calibration, model=model)
    judged = [part for part in bins if not part["too_few"]]
    is_biased = bool(bins) and _is_biased(row, bins)
    if row["too_few"] or not (judged or is_biased):
        return
    off, whose = [part for part in judged if part["off"]], f"{reading.subject(model)}’s probabilities"
    if not off and not is_biased:
        headline = f"{whose} show no clear bias"
        text = f"{headline}: the gaps between what they say and what happened could be noise."
        yield Finding("calibrated", "good", text, model, headline=headline)
        return
    examples = [
        (part["predicted"], part["observed"], "a score of {} comes true {} of the time") for part in off
    ]
    if is_biased:
        examples.append((row["mean_score"], row["base_rate"], "they average {}, but {} come true"))
    said, happened, example = max(examples, key=lambda one: (_is_wide(*one[:2]), abs(one[0] - one[1])))
    wide = _is_wide(said, happened)
    headline = f"{whose} are {'' if wide else 'slightly '}off: {example.format(*w.shares(said, happened))}"
    # Recalibrating is no cure for a score that doesn't rank.
    ranks = (row["auc_low"] or row["auc"]) > 0.5
    action = "They need recalibrating." if wide and ranks else ""
    yield Finding(
        "miscalibrated" if wide else "slightly_miscalibrated",
        "note",
        f"{headline}. {action}".strip(),
        model,
        headline=headline,
        action=action,
    )


def _is_wide(said: float, happened: float) -> bool:
    low, high = sorted((said, happened))
    return high - low >= _WIDE_GAP or (high >= low * _WIDE_RATIO and high - low >= 0.02)


def _is_biased(row: Row, bins: list[Row]) -> bool:
    """The scores add up to clearly more or fewer positives than there were, which no one bin need show."""
    spread = sum(part["n"] * part["predicted"] * (1 - part["predicted"]) for part in bins) / row["n"]
    gap = abs(row["mean_score"] - row["base_rate"]) - 0.5 / row["effective_n"]
    return bool(gap > _OVERALL_Z * math.sqrt(spread / row["effective_n"]))
