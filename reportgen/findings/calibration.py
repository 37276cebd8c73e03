"""Whether the probabilities can be believed."""

from collections.abc import Iterator

import polars as pl

from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading, rows

# With enough cases any gap is beyond noise. One this wide, or this many times out, also changes decisions.
_WIDE_GAP = 0.1
_WIDE_RATIO = 2


def calibration(reading: Reading, model: str) -> Iterator[Finding]:
    w, row = reading.words, reading.whole[model]
    bins = rows(reading.results.calibration, ~pl.col("too_few"), model=model)
    if not bins or row["too_few"]:
        return
    off = [part for part in bins if part["off"]]
    worst = max(off or bins, key=lambda part: abs(part["predicted"] - part["observed"]))
    says, happen = w.shares(worst["predicted"], worst["observed"])
    subject, example = reading.subject(model), f"it says {says} where {happen} happen"
    if not off:
        text = (
            f"{subject}’s probabilities match what happened, "
            f"as far as the data can show. At worst {example}, "
        )
        headline = f"{subject}’s probabilities show no clear bias"
        yield Finding("calibrated", "good", text + "which could be noise.", model, headline=headline)
        return
    low, high = sorted((worst["predicted"], worst["observed"]))
    wide = high - low >= _WIDE_GAP or (high >= low * _WIDE_RATIO and high - low >= 0.02)
    text = f"{subject}’s probabilities are {'' if wide else 'slightly '}off: {example}."
    yield Finding(
        "miscalibrated" if wide else "slightly_miscalibrated",
        "note",
        text + (" Recalibrate them before reading them as chances." if wide and row["auc"] > 0.5 else ""),
        model,
        headline=text[:-1],
    )
