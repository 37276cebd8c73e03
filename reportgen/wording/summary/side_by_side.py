"""Today's decision beside the advised one, or beside what there is to choose from."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from reportgen.advice.rules.classes import hardest_class
from reportgen.evaluation.advice import Decision
from reportgen.evaluation.tables import rows
from reportgen.frozen import frozen
from reportgen.statistics import ENOUGH
from reportgen.wording import goals
from reportgen.wording.numbers import DASH
from reportgen.wording.summary.standpoint import Standpoint, share

_SCORES = ("mean_score", "min_score", "max_score", "rows")
# For each dated fault, the columns of `activity` that show it.
_EVIDENCE = {
    **dict.fromkeys(("scores_stuck", "scores_rescaled", "hard_labels"), _SCORES),
    **dict.fromkeys(("stuck_segment", "rescaled_segment"), _SCORES),
    "scores_missing": ("scored_share", "rows"),
    "outcomes_incomplete": ("positives", "foretold", "rows"),
}

Line = tuple[str, list[str]]  # A label, and a cell for each column.


class Heading(NamedTuple):
    title: str
    subtitle: str = ""
    is_advised: bool = False


@frozen
class SideBySide:
    columns: list[Heading]
    rows: list[Line]
    note: str = ""


@frozen
class KeyFigure:
    value: str
    label: str
    baseline: str


def key_figures(at: Standpoint, table: SideBySide | None) -> tuple[KeyFigure, ...]:
    """Up to three lines of the table, money first, for a page with no room for it all."""
    w = at.w
    if not table:
        row = at.whole.whole(at.lead)
        if not at.whole.is_binary:
            return (KeyFigure(w.count(row["n"]), w.say("{Cases} scored"), ""),)
        among = w.say("out of {size}", size=w.cases(row["n"]))
        return (KeyFigure(w.count(row["positives"]), w.say("{Positives} in the data"), among),)
    main = next((place for place, column in enumerate(table.columns) if column.is_advised), 0)
    other = 0 if main else min(1, len(table.columns) - 1)
    lines = [table.rows[-1], *table.rows[:-1]] if at.settings.cost and not at.is_stopped else table.rows
    lines = [(label, cells) for label, cells in lines if cells[main] != DASH]

    def beside(cells: list[str]) -> str:
        title = table.columns[other].title
        return w.say("{Title}: {value}", title=title, value=cells[other]) if other != main else ""

    return tuple(KeyFigure(cells[main], label, beside(cells)) for label, cells in lines[:3])


def side_by_side(at: Standpoint) -> SideBySide | None:
    if at.advice.doubts_data:
        return _evidence(at)
    is_binary = at.results.is_binary
    columns = [(heading, one) for heading, one in _columns(at) if one.flagged is not None or not is_binary]
    if not columns:
        return None
    decisions = [decision for _, decision in columns]
    lines = [*(_two_classes if is_binary else _many_classes)(at, decisions), *_money(at, decisions)]
    return SideBySide([heading for heading, _ in columns], lines, " ".join(_notes(at, decisions)))


def _notes(at: Standpoint, decisions: list[Decision]) -> Iterator[str]:
    w, cases = at.w, decisions[0].cases
    size = w.cases(cases)
    if any(abs(decision.cases - cases) > 1e-9 * cases for decision in decisions):
        yield w.say("The models met different {cases}, so the counts are scaled to {size}.", size=size)
    elif at.settings.top and at.results.every:
        yield w.say("The figures add up the lists of all the periods, which cover {size}.", size=size)
    elif at.settings.cost:
        yield w.say("The amounts are totals for these {size}.", size=size)
    is_tuned_here = at.advised and at.advised.threshold is not None and not at.results.is_tuned_elsewhere
    if at.settings.cost and is_tuned_here:
        yield w.say("The advised amount allows for luck in choosing the cut-off; the counts don’t.")


def _how(at: Standpoint, decision: Decision, is_today: bool = False) -> str:
    """`logistic, default cut-off 0.5`."""
    w, model = at.w, decision.model
    if model is None:
        policy = "naive" if decision.flagged is None else "flag_all" if decision.flagged else "flag_none"
        return w.baseline(policy)
    parts = [w.model(model)] if at.results.models[1:] else []
    if decision is at.advised and at.fills_list:
        parts.append(goals.top_list(w))
    elif is_today and decision.threshold is not None and not w.is_stated(model):
        parts.append(w.say("default cut-off {value}", value=w.exact(decision.threshold)))
    elif decision.threshold is not None:
        parts.append(w.say("cut-off {value}", value=w.exact(decision.threshold)))
    return ", ".join(parts)


def _columns(at: Standpoint) -> Iterator[tuple[Heading, Decision]]:
    w, advice = at.w, at.advice
    yield Heading(w.say("Today"), _how(at, at.today, is_today=True), at.action == "keep"), at.today
    if at.advised:
        title = w.say("Meanwhile") if at.action == "retrain" else w.say("Advised")
        yield Heading(title, _how(at, at.advised), is_advised=True), at.advised
    for place, decision in enumerate(advice.alternatives):
        if "numbers" in advice.facts:
            cost = at.settings.cost[advice.facts["numbers"][place]]
            title = w.say("Best for {scenario}", scenario=goals.scenario(w, cost.name))
        elif "limits" in advice.facts:
            name = advice.facts["limits"][place]
            title = w.say("{Limit}", limit=goals.top_list(w) if name == "top" else goals.limits(w, [name]))
        else:
            title = w.say("Option {number}", number=place + 1)
        yield Heading(title, _how(at, decision)), decision
    if not (at.advised or advice.alternatives or at.is_stopped):
        yield from _baselines(at)


def _baselines(at: Standpoint) -> Iterator[tuple[Heading, Decision]]:
    w, results, row = at.w, at.results, at.figures(at.today)

    def costs(policy: str) -> tuple[float, ...]:
        return tuple(results.cost(at.lead, cost.name, policy)["cost"] for cost in at.settings.cost[:1])

    if not results.is_binary:
        title = w.baseline("naive") if at.settings.cost else w.naive(at.lead)
        yield Heading(w.say("No model"), title), Decision(None, None, cases=row["n"], costs=costs("naive"))
        return
    positives, negatives = row["positives"], row["n"] - row["positives"]
    cells = {"flag_none": (0, 0, positives, negatives), "flag_all": (positives, negatives, 0, 0)}
    naive = "flag_all" if row["naive_class"] == results.description.positive else "flag_none"
    for policy in cells if at.settings.cost else [naive]:
        decision = Decision(None, None, *cells[policy], row["n"], costs(policy))
        yield Heading(w.say("No model"), w.baseline(policy)), decision


def _shares(at: Standpoint, values: list[float | None]) -> list[str]:
    texts = iter(at.w.in_100s(*(value for value in values if value is not None)))
    return [DASH if value is None else next(texts) for value in values]


def _two_classes(at: Standpoint, decisions: list[Decision]) -> Iterator[Line]:
    w, settings = at.w, at.settings

    def counts(name: str) -> list[str]:
        return [w.count(getattr(one, name) * (decisions[0].cases / one.cases)) for one in decisions]

    def shares(part: str, rest: str) -> list[str]:
        """One right flag in one is not `100 in 100`."""
        cells = _shares(at, [share(one, part, rest) for one in decisions])
        for place, one in enumerate(decisions):
            some, others = getattr(one, part), getattr(one, rest)
            if 0 < some + others < ENOUGH and not settings.weight:
                cells[place] = w.say("{part} of {whole}", part=w.count(some), whole=w.count(some + others))
        return cells

    yield w.say("{Cases} flagged"), counts("flagged")
    yield w.say("{Positives} caught"), shares("tp", "fn")
    if (at.figures(at.today)["base_rate"] or 0) > 0.5:
        yield w.say("{Negatives} that get through"), shares("fp", "tn")
        return
    if settings.max_false_positive_rate is not None:
        yield w.say("{Negatives} flagged"), [w.share(share(one, "fp", "tn"), 1) for one in decisions]
    yield w.say("{False_alarms}"), counts("fp")
    if settings.min_precision is not None or not settings.cost:
        yield w.say("Flags that are right"), shares("tp", "fp")


def _many_classes(at: Standpoint, decisions: list[Decision]) -> Iterator[Line]:
    w = at.w
    naive = None if at.settings.cost else at.figures(at.today)["naive_accuracy"]
    right = [at.figures(one)["accuracy"] if one.model else naive for one in decisions]
    yield w.say("{Cases} in the right class"), _shares(at, right)
    hardest = [one.model and hardest_class(at.results, one.model) for one in decisions]
    if any(hardest):
        found = _shares(at, [row["recall"] if row else None for row in hardest])
        cells = [
            w.captioned(w.label(row["class"]), text) if row else text
            for row, text in zip(hardest, found, strict=True)
        ]
        yield w.say("Found in the hardest class"), cells


def _money(at: Standpoint, decisions: list[Decision]) -> Iterator[Line]:
    w, numbers = at.w, at.advice.facts.get("numbers")
    for number in numbers or range(len(at.settings.cost[:1])):
        cost = at.settings.cost[number]
        amounts = [one.costs[number] * decisions[0].cases / one.cases for one in decisions]
        is_profit = at.results.is_profit(cost.name)
        sign = -1 if is_profit else 1
        cells = [w.money(sign * amount) for amount in amounts]
        if at.advised and at.advised.model:  # What to expect of it, which the cases that chose it flatter.
            saving = at.advice.saving
            expected = at.advice.facts["expected_cost"] if saving is None else amounts[0] - saving
            cells[-1] = w.say("about {amount}", amount=w.rough_money(sign * expected, like=saving))
        if numbers and is_profit:
            yield w.say("Profit under {name}", name=goals.scenario(w, cost.name)), cells
        elif numbers:
            yield w.say("Cost under {name}", name=goals.scenario(w, cost.name)), cells
        elif is_profit:
            yield w.say("Profit"), cells
        else:
            yield w.say("Total cost") if cost.tp or cost.tn else w.say("Cost of mistakes"), cells


def _evidence(at: Standpoint) -> SideBySide | None:
    """The periods just before a fault, beside its first and its latest."""
    w, cause = at.w, at.cause
    # A period's figures would hide a fault that comes and goes within it.
    if not (cause and cause.period and cause.code in _EVIDENCE) or cause.facts["faulty_days"]:
        return None
    periods = rows(at.whole.activity, model=cause.model)
    if cause.by:
        periods = rows(at.whole.segment_activity, model=cause.model, by=cause.by, segment=cause.segment)
    first = next(place for place, row in enumerate(periods) if row["period"] == cause.period)
    places = sorted({max(first - 2, 0), max(first - 1, 0), first, len(periods) - 1})
    shown = [periods[place] for place in places]
    notes = [w.say("Each column is one week, from that day.")] if at.whole.every == "week" else []
    if cause.by:
        notes.insert(
            0, w.say("The table is for {segment} alone.", segment=w.segment(cause.by, cause.segment or ""))
        )
    if periods[first + 2 :]:
        notes.append(w.say("Of the periods at fault, only the first and the latest are shown."))
    forms: dict[str, tuple[str, Callable[[float | None], str]]] = {
        "rows": (w.say("{Cases}"), w.count),
        "scored_share": (w.say("With a score"), w.share),
        "mean_score": (w.say("Average score"), partial(w.figure, "mean_score")),
        "min_score": (w.say("Lowest score"), partial(w.figure, "mean_score")),
        "max_score": (w.say("Highest score"), partial(w.figure, "mean_score")),
        "foretold": (w.say("{Positives} foretold by the scores"), w.count),
        "positives": (w.say("{Positives} recorded"), w.count),
    }
    lines = [
        (forms[key][0], [forms[key][1](row[key]) for row in shown])
        for key in _EVIDENCE[cause.code]
        if any(row[key] is not None for row in shown)
    ]
    columns = []
    for row in shown:
        is_late = row["period"] >= cause.period
        subtitle = w.say("at fault") if is_late else w.say("before")
        columns.append(Heading(w.period(row["period"], short=True), subtitle, is_late))
    return SideBySide(columns, lines, " ".join(notes))
