"""What each way to decide costs, in the user's scenarios or else at three what-if ratios."""

from collections.abc import Iterator

from reportgen.document import tables
from reportgen.document.blocks import Block, Chart, Charts, Heading, Paragraph, WhatIf, charts_of, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.messages import N_
from reportgen.wording import goals


def curves(report: Report) -> Charts:
    """Cost against cut-off for the first few scenarios."""
    is_recent = bool(report.advice.since)
    if not report.results.saving(report.lead, report.scenario):
        return Charts([Chart("policies", is_recent=is_recent)])
    scenarios, height = report.settings.cost[: 3 if report.models[5:] else 4], report.chart_height(230)
    return Charts(
        [Chart("cost", {"scenario": one.name, "height": height}, 0, is_recent) for one in scenarios], "drop"
    )


def _heading(report: Report) -> str:
    w, saving, is_profit = report.words, report.advice.saving, report.is_profit(report.scenario)
    if saving is not None and saving > 0:
        adds, saves = (
            N_("The advice adds about {amount} to the profit"),
            N_("The advice saves about {amount}"),
        )
        return w.say(adds if is_profit else saves, amount=w.rough_money(saving))
    return w.say("What each way to decide earns") if is_profit else w.say("What each way to decide costs")


def _scenarios(report: Report, scenario: str) -> Iterator[Block]:
    w, (first, *others) = report.words, report.settings.cost
    is_judged = not report.doubts_data and not report.lead_figures["too_few"]
    winners = report.found("winner_changes", "same_winner", model=None) if is_judged else []
    yield Heading(_heading(report), "headline")
    yield Paragraph(
        sentences(
            others
            and w.is_named(scenario)
            and w.say("The advice is for {name}.", name=goals.scenario(w, scenario)),
            goals.prices(w, first),
            report.since,
            report.lead_figures["too_few"] and w.say("There are too few {cases} to advise on a cut-off."),
            report.doubts_data
            and w.say("Don’t act on these amounts until the doubt about the data is settled."),
        )
    )
    yield tables.policies(report, scenario)
    if is_judged:
        yield curves(report)
        is_advised = report.advice.action == "set_cut_off" and not report.advice.since
        yield report.points(
            [f for f in report.found("advice_holds") if is_advised and f.scenario == scenario]
        )
    if others:
        yield Heading(w.say("The scenarios side by side"))
        yield report.points(winners)
        yield tables.scenarios(report)
    if not is_judged or report.advice.since:
        return
    is_ranked = report.models[1:] and report.tells_apart("best_cost" if report.ranks else "cost")
    if winners:
        yield Charts([Chart("scenarios", lines=len(report.models))])
    # One model that may pick its cut-off is cheapest at every ratio, which tells nothing.
    if is_ranked if report.models[1:] else not report.ranks:
        yield charts_of("ratio_ranges")


def _what_ifs(report: Report) -> Iterator[Block]:
    w = report.words
    yield Heading(w.say("No costs were given, so here are three what-ifs"), "headline")
    premise = w.say(
        "Suppose that each {false_alarm} costs 1, and a miss costs the same, 5 times as much or 18 times "
        "as much. These are illustrations for {model}, not money and not advice.",
        model=w.name(report.decider),
    )
    yield Paragraph(sentences(premise, report.since))
    yield tables.scenarios(report)
    if report.results.ratio_ranges["model"].count() and not report.ranks and report.tells_apart("accuracy"):
        yield charts_of("ratio_ranges", is_recent=bool(report.advice.since))


def _applies(report: Report) -> object:
    return report.scenario or (len(report.results.what_if) and report.lead_figures["base_rate"] not in (0, 1))


@section(N_("Costs"), _applies)
def costs(report: Report) -> Iterator[Block]:
    yield from _scenarios(report, report.scenario) if report.scenario else _what_ifs(report)
    yield WhatIf()
