"""How protected groups are treated."""

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.row_chart import RowMark, RowPanel, reach, row_chart
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import Entry, Plot
from reportgen.charts.theme import GREY, Look, look
from reportgen.charts.view import FULL, View
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.statistics import FOUR_FIFTHS

MOST = 12
_WIDEST = 2  # An interval that reaches further is cut off at the axis.


@ChartKind("parity", N_("Each group’s impact ratio, with its interval"), ("by",), has_few_rows=True)
def parity(view: View) -> Plot | None:
    """Each protected group's impact ratio, today and under the advice."""
    w, results, accent = view.words, view.results, look(view.results.settings, 0)
    model = view.request.model or results.advice.today.model
    today, advised = rows(results.parity, model=model, by=view.by), rows(results.advised_parity, by=view.by)
    is_today = model == results.advice.today.model
    in_force = w.say("today") if is_today else w.model(str(model))
    series = [(in_force, GREY if advised else accent, today), (w.say("advised"), accent, advised)]
    drawn = [(name, own, {row["segment"]: row for row in found}) for name, own, found in series if found]
    groups = [row for row in (*today, *advised) if row["impact_ratio"] is not None]
    order = sorted(
        groups, key=lambda row: (row["segment"] != row["reference"], row["too_few"], row["impact_ratio"])
    )
    kept = list(dict.fromkeys(row["segment"] for row in order))
    shown = list(dict.fromkeys(row["segment"] for row in groups if row["segment"] in kept[:MOST]))
    cells = [
        [_mark(view, name, own, found.get(group, Row())) for name, own, found in drawn] for group in shown
    ]
    ends = [min(end, _WIDEST) for end in reach(cells) if end is not None]
    ends += [mark.value for cell in cells for mark in cell if mark.value is not None]
    axis = axes.spanning([0.7, 1.05, *ends], axes.plain(w), w.metric("impact_ratio").label, steps=6)
    panel = RowPanel(axis.of("impact_ratio"), cells, guides={FOUR_FIFTHS: w.say("four-fifths")})
    if not (plot := row_chart(view, [w.segment_name(view.by, name) for name in shown], [panel], FULL)):
        return None
    plot.key[:0] = [Entry(name, own) for name, own, _ in drawn if advised]
    if kept[MOST:]:
        plot.note(w.say("the {n} lowest of {total} groups", n=len(shown), total=w.count(len(kept))))
    judged = [r for r in groups if not r["too_few"] and r["segment"] not in (r["reference"], MISSING_SEGMENT)]
    if lowest := min(judged, key=lambda row: row["impact_ratio"], default=None):
        message = N_("The lowest ratio is {ratio}, for {segment}")
        if advised and is_today:
            message = N_("The lowest ratio is {ratio}, for {segment} today")
        if advised and not any(lowest is row for row in today):
            message = N_("The lowest ratio is {ratio}, for {segment} under the advice")
        ratio = w.figure("impact_ratio", lowest["impact_ratio"])
        plot.finding = w.say(message, ratio=ratio, segment=w.segment(lowest["by"], lowest["segment"]))
    return plot


def _mark(view: View, decision: str, own: Look, row: Row) -> RowMark:
    w, ratio = view.words, row["impact_ratio"]
    if ratio is None:
        return RowMark(None, own)
    text, low, high = (w.figure("impact_ratio", row[key]) for key in ("impact_ratio", "low", "high"))
    tip = w.captioned(f"{w.segment_name(row['by'], row['segment'])}, {decision}", text)
    tip += "" if row["low"] is None else f" ({w.span(low, high)})"
    about = own.of(model=row["model"], by=row["by"], segment=row["segment"], impact_ratio=ratio)
    if row["too_few"]:
        return RowMark(ratio, about, text, f"{tip}, {w.say('too few to judge')}", ring=True, too_few=True)
    return RowMark(ratio, about, text, tip, row["low"], row["high"], alarm=row["adverse"])
