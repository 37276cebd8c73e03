"""AUC and kappa in plain words, with their bands."""

from collections.abc import Iterator

from reportgen.evaluation.tables import Row
from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading
from reportgen.wording import clean


def scales(reading: Reading, model: str) -> Iterator[Finding]:
    row = reading.whole[model]
    for metric, topic, label, explain in (
        ("auc", "Ranking", "AUC", _auc),
        ("kappa", "Agreement", "kappa", _kappa),
    ):
        if row[metric] is None:
            continue
        figure, band = reading.words.figure(metric, row[metric]), reading.words.band(metric, row)
        headline = (
            f"{topic} is {band}: {label} {figure}" if band else f"{topic}: {label} {figure}, too few to judge"
        )
        text = explain(reading, row) + _doubt(reading, metric, row)
        yield Finding(f"{metric}_band", "note", text, model, headline=headline)


def _auc(reading: Reading, row: Row) -> str:
    n = reading.nouns
    hits, tries = reading.words.in_100(row["auc"]).split(" in ")
    times = f"{hits} {'time' if hits == '1' else 'times'} in {tries}"
    if not reading.is_binary:
        return f"Pick two {n.cases} of different classes: the scores put them the right way round {times}."
    return f"Pick one {n.positive} and one {n.negative} at random: {times}, the first has the higher score."


def _kappa(reading: Reading, row: Row) -> str:
    w = reading.words
    ours, chance = w.shares(row["accuracy"], row["expected_accuracy"])
    guessing = f"Guessing at random would be right {chance} of the time."
    if row["kappa"] < -1e-12:
        return f"{guessing} At {ours}, the model does worse than that."
    if row["kappa"] < 1e-12:
        return f"{guessing} The model does no better."
    digits = len(w.figure("kappa", row["kappa"]).partition(w.decimal)[2]) - 2
    return (
        f"{guessing} The model closes {w.share(row['kappa'], digits)} "
        "of the gap from there to never being wrong."
    )


def _doubt(reading: Reading, metric: str, row: Row) -> str:
    """Says so when the interval spans more than one band."""
    low, own, high = (reading.settings.bands.band(metric, row[metric + end]) for end in ("_low", "", "_high"))
    if row["too_few"] or low is None or high is None or low == high:
        return ""
    if own in (low, high):
        return f" Its interval reaches into “{clean(high if own == low else low)}”."
    return f" Its interval runs from “{clean(low)}” to “{clean(high)}”."
