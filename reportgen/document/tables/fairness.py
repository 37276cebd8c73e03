"""The fairness review's tables: a row for each group of one protected column."""

from reportgen.document.blocks import Cell, Table
from reportgen.document.report import Report
from reportgen.document.tables.columns import Column, build, count, cut_for_paper, sizes
from reportgen.evaluation.tables import Row
from reportgen.messages import N_, NC_
from reportgen.wording import DASH, shorten

MOST_GROUPS = 12
_REFERENCE = NC_("group", "reference")
_GAPS = {
    "false_positive_rate": N_("Wrongly flagged"),
    "false_negative_rate": N_("Missed"),
    "precision": N_("Flags that are right"),
}
_KINDS = {
    "more": N_("more than expected"),
    "fewer": N_("fewer than expected"),
    "flatter": N_("the scores tell less apart"),
}


def _table(
    report: Report, groups: list[Row], columns: dict[str, Column], *notes: object, caption: str
) -> Table:
    """Of too many groups, the reference and those with a finding stay, and then the largest."""
    w = report.words
    order = sorted(
        groups, key=lambda r: (r["segment"] != r["reference"], not (r["adverse"] or r["kind"]), -r["n"])
    )

    def name(row: Row) -> Cell:
        text = shorten(w.segment_name(row["by"], row["segment"]), 60)
        return Cell(text, w.say("too few") if row["too_few"] else "")

    def with_most(most: int) -> Table:
        shown = {row["segment"] for row in order[:most]}
        cut = groups[most:] and w.say(
            "Of {n} groups this shows {most}. The validation document and the Excel export list them all.",
            n=w.count(len(groups)),
            most=w.count(most),
        )
        named: dict[str, Column] = {w.say("Group"): name, **columns}
        return build([row for row in groups if row["segment"] in shown], named, *notes, cut, caption=caption)

    return cut_for_paper(with_most(MOST_GROUPS), len(groups), with_most)


def _share(report: Report, key: str, low: str = "", high: str = "") -> Column:
    def cell(row: Row) -> Cell:
        share = report.words.share
        span = "" if row[low] is None else f"({share(row[low], 1)}–{share(row[high], 1)})"
        return Cell(share(row[key], 1), span, row[key], style="faint" * bool(row["too_few"]))

    return cell


def ratios(report: Report, today: list[Row], advised: list[Row], caption: str = "") -> Table:
    """Each decision's favourable rate and ratio, side by side."""
    w = report.words

    def ratio(row: Row) -> Cell:
        value, low, high = (w.figure("impact_ratio", row[key]) for key in ("impact_ratio", "low", "high"))
        note = "" if DASH in (low, high) else f"({low}–{high})"
        note = w.say(_REFERENCE) if row and row["segment"] == row["reference"] else note
        style = "bad" if row["adverse"] else "faint" * bool(row["too_few"])
        return Cell(value, note, row["impact_ratio"], style=style)

    def of(groups: list[Row], column: Column) -> Column:
        own = {row["segment"]: row for row in groups}
        return lambda row: column(own.get(row["segment"], Row()))

    rate = _share(report, "favourable_rate", "favourable_low", "favourable_high")
    columns = {
        next(iter(sizes(report))): count(report, "n"),
        w.say("Favourable today"): of(today, rate),
        w.metric("impact_ratio").label: of(today, ratio),
        w.say("Favourable if advised"): of(advised, rate),
        w.say("Ratio if advised"): of(advised, ratio),
    }
    adverse = {row["segment"] for row in (*today, *advised) if row["adverse"]}
    groups = {row["segment"]: Row(row, adverse=row["segment"] in adverse) for row in (*advised, *today)}
    caption = caption or w.say("How often each group gets the favourable decision")
    return _table(report, list(groups.values()), columns, caption=caption)


def errors(report: Report, groups: list[Row], caption: str) -> Table:
    w = report.words

    def gap(metric: str) -> Column:
        def cell(row: Row) -> Cell:
            ends = [row[f"{metric}_gap{end}"] for end in ("", "_low", "_high")]
            is_clear, note = row[f"{metric}_gap_clear"], ""
            if row["segment"] == row["reference"]:
                note = w.say(_REFERENCE)
            elif None not in ends and is_clear is not None:
                points, low, high = (w.signed(round(end * 100, 1), 1) for end in ends)
                note = f"{points} ({w.span(low, high)})"
            style = "strong" if is_clear else "faint" * (is_clear is None)
            return Cell(w.share(row[metric], 1), note, row[metric], style=style)

        return cell

    columns = {w.metric("base_rate").label: _share(report, "base_rate")}
    return _table(report, groups, columns | {w.say(t): gap(key) for key, t in _GAPS.items()}, caption=caption)


def calibration(report: Report, groups: list[Row]) -> Table:
    w = report.words

    def verdict(row: Row) -> Cell:
        if row["kind"]:
            return Cell(w.say(_KINDS[row["kind"]]), style="bad", is_prose=True)
        text = w.say("slightly off") if row["clear"] else w.say("within noise")
        return Cell(w.say("too few to judge") if row["too_few"] else text, style="faint", is_prose=True)

    columns = {
        w.metric("mean_score").label: _share(report, "mean_score"),
        w.say("Expected from the scores"): _share(report, "expected"),
        w.metric("base_rate").label: _share(report, "observed", "low", "high"),
        w.say("Verdict"): verdict,
    }
    caption = w.say("Whether a score of {model} means the same in each group", model=w.name(report.lead))
    return _table(report, groups, columns, caption=caption)
