"""Where a model fails, where it costs most, and where groups are treated differently."""

from collections.abc import Iterator

import polars as pl

from reportgen.evaluation.tables import Row, rows
from reportgen.findings.finding import Finding
from reportgen.findings.reading import Reading
from reportgen.wording import capital, clean, join, shorten

# With enough cases any gap is beyond noise. One this wide, or this many times over, is worth a sentence.
_WIDE_GAP, _WIDE_RATIO = 0.1, 2
# The largest segment nearly always costs most. It is news only if it costs this many times its share.
_OUTSIZED = 1.25
MEASURES = {"auc": "AUC", "balanced_accuracy": "balanced accuracy", "accuracy": "accuracy"}


def alarm_behind(reading: Reading, finding: Finding) -> Row:
    """The test that showed a weak segment or a fall; empty for any other finding."""
    if finding.code not in ("weak_segment", "period_drop"):
        return Row()
    scope = {key: getattr(finding, key) for key in ("model", "by", "segment", "period")}
    return rows(reading.results.shifts, pl.col("metric").is_in(list(MEASURES)), alarm=True, **scope)[0]


def weak_segments(reading: Reading) -> Iterator[Finding]:
    """Worst first."""
    w = reading.words
    alarms = rows(reading.results.shifts, pl.col("alarm"), pl.col("by").is_not_null(), period=None)
    for row in sorted(alarms, key=lambda row: row["value"] - row["reference"]):
        metric, model, where = row["metric"], row["model"], w.segment(row["by"], row["segment"])
        yield Finding(
            "weak_segment",
            "warning",
            f"{reading.subject(model)} is weaker for {where}: {MEASURES.get(metric, metric)} "
            f"{w.figure(metric, row['value'])} against {w.figure(metric, row['reference'])} "
            "in the other segments, which is more than noise.",
            model,
            row["by"],
            row["segment"],
            headline=f"{reading.subject(model)} is weaker for {where}",
            clause=f"it is weaker for {where}",
            action=f"Trust it less for {where} until the cause is found.",
        )


def small_segments(reading: Reading, model: str) -> Iterator[Finding]:
    w, n = reading.words, reading.nouns
    if not reading.settings.by or reading.whole[model]["too_few"]:
        return
    small = reading.results.figures.filter(
        pl.col("too_few"), pl.col("by").is_not_null(), pl.col("period", "class").is_null(), model=model
    )
    for (by,), part in small.partition_by("by", as_dict=True).items():
        names = [f"“{shorten(clean(name), 30)}”" for name in part["segment"].head(3)]
        which = join(names) if len(part) <= 3 else f"{w.count(len(part))} segments"
        scarce = f"{n.cases} of one kind" if reading.is_binary else n.cases
        if reading.is_binary and (part["positives"] * 2 <= part["n"]).all():
            scarce = n.positives
        text = (
            f"By {w.breakdown(by)}, {which} {'has' if len(part) == 1 else 'have'} too few {scarce} to judge"
        )
        if scarce == n.positives and len(part) <= 3 and not reading.settings.weight:
            text += f": {'it has' if len(part) == 1 else 'they have'} {join(map(w.count, part['positives']))}"
        yield Finding("small_segments", "note", text + ".", model, by)


def costliest_segments(reading: Reading, model: str) -> Iterator[Finding]:
    w, costs = reading.words, reading.results.costs
    if not reading.scenario or not reading.settings.by:
        return
    current = costs.filter(
        pl.col("cost").is_not_null(), model=model, scenario=reading.scenario, policy="current"
    )
    total = reading.cost(model, reading.scenario, "current")["cost"]
    for by in reading.results.description.breakdowns:
        part = current.filter(by=by)
        if len(part) < 2 or not total or (part["cost"] < 0).any():
            continue
        row = part.row(part["cost"].arg_max() or 0, named=True)
        scope = {"model": model, "by": by, "segment": row["segment"], "period": None, "class": None}
        size = reading.results.figures.filter(pl.col(k).eq_missing(v) for k, v in scope.items())["n"].item()
        share, of_cases = row["cost"] / total, size / reading.whole[model]["n"]
        if share < max(of_cases * _OUTSIZED, of_cases + 0.05):
            continue
        yield Finding(
            "costliest_segment",
            "note",
            f"Of the {w.money(total)} that {reading.name(model)} costs now, "
            f"{w.share(share)} comes from {w.segment(by, row['segment'])}, "
            f"which has {w.share(of_cases)} of the {reading.nouns.cases}.",
            model,
            by,
            row["segment"],
        )


def gaps(reading: Reading, model: str) -> Iterator[Finding]:
    w, n = reading.words, reading.nouns
    what = {
        "flag_rate": ("flags", n.cases),
        "recall": ("catches", n.positives),
        "false_positive_rate": ("wrongly flags", n.negatives),
    }
    wide = (pl.col("gap") >= _WIDE_GAP) | (pl.col("highest_value") >= _WIDE_RATIO * pl.col("lowest_value"))
    for row in rows(reading.results.gaps, pl.col("clear"), wide, model=model):
        verb, whom = what[row["metric"]]
        high, low = w.shares(row["highest_value"], row["lowest_value"])
        yield Finding(
            f"{row['metric']}_gap",
            "note",
            f"{reading.subject(model)} {verb} {high} of {whom} in {w.segment(row['by'], row['highest'])} "
            f"but {low} in {w.segment(row['by'], row['lowest'])}, a gap that is more than noise.",
            model,
            row["by"],
            headline=capital(f"the share of {whom} that it {verb} differs by {w.breakdown(row['by'])}"),
        )
