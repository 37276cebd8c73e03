"""What the HTML report adds on a screen: links, the what-if panel, tooltips, sorting and filtering."""

import re
from collections import Counter
from importlib.resources import files
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from reportgen import charts
from reportgen.document.report import Report
from reportgen.document.writers.figures import Figures
from reportgen.document.writers.templating import environment
from reportgen.evaluation.grouping import Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.messages import N_
from reportgen.metrics.cells import CELLS
from reportgen.settings.costs import Cost
from reportgen.wording import Wording

TERMS = ("value", "action", "success")
Json = dict[str, Any]
_SECTION = re.compile(r'<section id="([^"]+)"[^>]*>\s*(?:<h2 data-label="([^"]*)")?')
_FEWEST_LINKS = 3
# What the scripts say. They fill in the fields.
_MESSAGES = {
    "rule": N_("Cut-off: flag scores of {cut_off} or more"),
    "ruleNobody": N_("Cut-off: flag nobody"),
    "nobody": N_("flag nobody"),
    "cost": N_("Cost {amount}"),
    "profit": N_("Profit {amount}"),
    "noTotal": N_("No total yet"),
    "incomplete": N_("Enter a number for each amount."),
    "unreadable": N_("“{text}” can’t be read. Write amounts like {example}."),
    "notShare": N_("How often it works must be above 0 and at most 1."),
    "negative": N_("Enter these amounts as positive numbers."),
    "inAll": N_("in all"),
    "same": N_("the same as with {decision}"),
    "less": N_("{amount} less than with {decision}"),
    "more": N_("{amount} more than with {decision}"),
    "noFlags": N_("Nobody is flagged."),
    "rates": N_(
        "Flags {flagged} of the {cases}: {caught} of {positives} and {wrong} of {negatives}. "
        "{right} of flags are right."
    ),
    "filter": N_("Filter"),
    "filterBy": N_("Filter by {column}"),
    "rowsShown": N_("Rows shown: {shown} of {total}"),
}


def parts(report: Report, figures: Figures) -> dict[str, str]:
    """What goes in the page's slots. The panel needs two classes, both with cases."""
    results, w, templates = report.results, report.words, environment()
    section, scripts = "", ["words.js", "numbers.js", "tooltips.js", "tables.js"]
    style = {"thousands": w.thousands, "decimal": w.decimal, "percent": w.percent_sign}
    number_format = style | {"currency": w.currency_affixes if results.settings.cost else ("", "")}
    if data := what_if_data(report):
        alt = w.say("The ROC curve, with a ring at the chosen cut-off.")
        request = charts.Request("roc", list(_usable(results))[data["model"]], alt=alt)
        section = templates.get_template("interactive/what-if.html").render(
            data=data,
            roc=figures.with_tips(request),
            w=w,
            caveat=report.caveat,
            format=number_format,
        )
        scripts.append("what-if.js")
    words = {"messages": {key: w.unfilled(text) for key, text in _MESSAGES.items()}}
    given = htmlsafe_json_dumps([words, number_format], ensure_ascii=False)
    script = f"const [WORDS, FORMAT] = {given};\n{_source(*scripts, 'contents.js')}"
    return {
        "style": f"<style>{_source('interactive.css')}</style>",
        "what_if": section,
        "script": f'<script type="module">{script}</script>',
    }


def contents(report: Report, html: str) -> str:
    """Links to the sections that the page really has, which a user's template may have changed."""
    links = [
        (Markup(name), Markup(label) or report.outline.title(name))
        for name, label in _SECTION.findall(html)
        if label or name == "summary"
    ]
    template = environment().get_template("interactive/contents.html")
    return template.render(links=links, w=report.words) if len(links) >= _FEWEST_LINKS else ""


def _source(*names: str) -> str:
    return "\n".join(
        (files("reportgen.templates") / "interactive" / name).read_text("utf-8") for name in names
    )


def what_if_data(report: Report) -> Json | None:
    """All that the panel knows: counts at a few hundred cut-offs, and what each outcome costs."""
    results, usable, today = report.results, _usable(report.results), report.advice.today.model
    if not usable:
        return None
    w, colours = report.words, charts.colours(results)
    costs = results.settings.cost or (Cost(name=w.say("Equal costs"), fp=1, fn=1),)
    start = list(usable).index(today) if today and today in usable else 0
    stops = {name: _stops(results, name) for name in usable}
    return {
        "models": [_model(report, name, stops[name]) | {"colour": colours[name]} for name in usable],
        "model": start,
        # Where the models met the same cases, each is set against today's decision.
        "today": start if today in usable and results.description.paired else None,
        "scenarios": [
            {"name": w.scenario(cost.name), "isProfit": report.is_profit(cost.name)}
            | _scenario(results, cost, stops)
            for cost in costs
        ],
    }


def _usable(results: Results) -> dict[str, Json]:
    """The figures of each model that has both classes, and so a place on the ROC chart."""
    models = results.description.models if results.description.positive is not None else ()
    figures = {model.name: results.whole(model.name) for model in models}
    return {name: row for name, row in figures.items() if 0 < row["positives"] < row["n"]}


def _stops(results: Results, model: str) -> list[Row]:
    """From flagging nobody to flagging everybody. Whatever the amounts, the cheapest cut-off is one of them.

    With labels alone there is one stop.
    """
    curve = rows(results.curves, Scope(), model=model) or [Row(results.whole(model), threshold=None)]
    stops = {stop["threshold"]: stop for stop in (*curve[1:], *rows(results.corners, model=model))}
    return [curve[0], *(stops[threshold] for threshold in sorted(stops, reverse=True))]


def _model(report: Report, name: str, stops: list[Row]) -> Json:
    results, w, figures = report.results, report.words, report.results.whole(name)
    current = None if figures["tp"] is None else {cell: figures[cell] for cell in CELLS}
    threshold = results.thresholds[name]
    # The slider starts at the cut-off in force or, failing that, where about as many are flagged.
    flagged = current["tp"] + current["fp"] if current else figures["positives"]
    exact = [stop for stop in stops if threshold is not None and stop["threshold"] == threshold]
    start = min(exact or stops, key=lambda stop: abs(stop["tp"] + stop["fp"] - flagged))
    return {
        "name": w.model(name),
        "cutoffs": _cutoffs(w, stops),
        "tp": [_short(stop["tp"]) for stop in stops],
        "fp": [_short(stop["fp"]) for stop in stops],
        "positives": _short(stops[0]["tp"] + stops[0]["fn"]),
        "negatives": _short(stops[0]["fp"] + stops[0]["tn"]),
        "start": stops.index(start),
        "current": current,
        "currentName": report.in_force(name) if threshold is None or results.models[1:] else w.in_force(name),
    }


def _cutoffs(w: Wording, stops: list[Row]) -> list[str]:
    """Each with enough digits to tell it from its neighbours, and a corner from the score below it."""
    digits, written = 4, dict[float, str]()
    alike = {stop[key] for stop in stops for key in ("threshold", "score_below")} - {None}
    while alike and digits <= 17:
        written |= {score: w.cutoff(score, digits) for score in alike}
        uses, digits = Counter(written.values()), digits + 1
        alike = {score for score in alike if uses[written[score]] > 1}
    return [written.get(stop["threshold"], "") for stop in stops]


def _scenario(results: Results, cost: Cost, stops: dict[str, list[Row]]) -> Json:
    """Amounts that the reader can change or, where each case has its own, the totals at the priced stops."""
    if not cost.columns and not cost.matrix:
        return {"cells": {cell: getattr(cost, cell) for cell in (TERMS if cost.has_value else CELLS)}}
    totals = []
    for model, own in stops.items():
        whole = pick(results.costs, Scope(), model=model, scenario=cost.name)
        policies = dict(whole.select("policy", "cost").iter_rows())
        curve = pick(results.cost_curves, model=model, scenario=cost.name).select("threshold", "cost")
        priced = dict(curve.iter_rows()) | {None: policies["flag_none" if own[1:] else "current"]}
        amounts = [_short(priced[stop["threshold"]]) if stop["threshold"] in priced else None for stop in own]
        totals.append({"stops": amounts, "current": policies.get("current")})
    return {"cells": None, "totals": totals}


def _short(number: float) -> float:
    return int(number) if number.is_integer() else float(f"{number:.13g}")
