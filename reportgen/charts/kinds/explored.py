"""What the explored columns show."""

from collections.abc import Iterator

import numpy as np

from reportgen.charts.kinds import ChartKind
from reportgen.charts.kinds.row_chart import RowMark, RowPanel, reach, row_chart
from reportgen.charts.layout import axes
from reportgen.charts.layout.plot import Entry, Plot
from reportgen.charts.view import FULL, View
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_
from reportgen.statistics import wilson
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
    whole, upper = (np.array([spot[f"expected{end}"], spot[f"observed{end}"]]) for end in ("", "_upper"))
    parts = {name: (whole, 1.0)}
    if spot["kind"] == "overconfident":
        parts = {
            w.say("{group}: higher scores", group=name): (upper, 0.5),
            w.say("{group}: lower scores", group=name): (whole - upper, 0.5),
        }
    for label, (counts, part) in parts.items():
        expected, observed = (counts / (spot["n"] * part)).clip(0, 1)
        low, high = wilson(observed, np.array([spot["effective_n"] * part]))
        mark = _mark(view, label, float(expected), float(observed))
        yield label, mark._replace(low=float(low[0]), high=float(high[0]))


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
