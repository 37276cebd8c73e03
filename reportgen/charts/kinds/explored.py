"""What the explored columns show."""

from collections.abc import Iterator

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.row_chart import RowMark, RowPanel, reach, row_chart
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import Entry, Plot
from reportgen.charts.view import FULL, View
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_
from reportgen.wording.findings.explored import condition, group_name

_MOST_CHANGES = 6


@ChartKind(
    "blind_spots", N_("Each blind spot: what the scores point to, and what happened"), has_few_rows=True
)
def blind_spots(view: View) -> Plot | None:
    """Each blind spot's expected and observed share of positives."""
    w = view.words
    marks = dict(
        part for spot in rows(view.results.blind_spots, model=view.model) for part in _parts(view, spot)
    )
    titles = view.titles("base_rate") if view.results.is_binary else (w.say("Share in the class"),)
    return _before_and_after(view, marks, titles, w.say("what the scores point to"), w.say("what happened"))


def _parts(view: View, spot: Row) -> Iterator[tuple[str, RowMark]]:
    """The whole group or, where its scores tell too little apart, its two halves."""
    w, name = view.words, group_name(view.words, spot)
    parts = {"": (name, spot["expected"], spot["observed"])}
    if spot["kind"] == "overconfident":
        upper = spot["expected_upper"], spot["observed_upper"]
        lower = spot["expected"] - upper[0], spot["observed"] - upper[1]
        parts = {
            "_upper": (w.say("{group}: higher scores", group=name), *upper),
            "_lower": (w.say("{group}: lower scores", group=name), *lower),
        }
    for part, (label, *counts) in parts.items():
        expected, observed = (min(max(count * len(parts) / spot["n"], 0), 1) for count in counts)
        mark = _mark(view, label, expected, observed)
        yield label, mark._replace(low=spot[f"low{part}"], high=spot[f"high{part}"])


@ChartKind("column_changes", N_("The explored columns that moved"), has_few_rows=True)
def column_changes(view: View) -> Plot | None:
    """The share of the cases with each value that moved, before and after."""
    w, marks = view.words, dict[str, RowMark]()
    for row in rows(view.results.column_changes, model=view.model)[:_MOST_CHANGES]:
        name = condition(w, row["column"], row["value"])
        marks.setdefault(name, _mark(view, name, row["before"], row["during"]))
    return _before_and_after(
        view, marks, (w.say("Share of {cases}"),), w.say("before"), w.say("with the change")
    )


def _mark(view: View, name: str, usual: float, found: float) -> RowMark:
    now, before = view.words.shares(found, usual)
    text = view.say("{found} against {usual}", found=now, usual=before)
    return RowMark(found, view.look, text, view.words.captioned(name, text), other=usual)


def _before_and_after(
    view: View, marks: dict[str, RowMark], titles: tuple[str, ...], ring: str, dot: str
) -> Plot | None:
    if not (cells := [[mark] for mark in marks.values()]):
        return None
    axis = axes.spanning([0, *reach(cells)], axes.percent(view.words), *titles, steps=5)
    if plot := row_chart(view, list(marks), [RowPanel(axis, cells)], FULL, wrap=True):
        plot.key += [Entry(ring, view.look, "ring"), Entry(dot, view.look, "dot")]
    return plot
