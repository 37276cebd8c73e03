"""The groups in which the lead model is wrong without knowing it."""

from collections.abc import Iterator

from reportgen.advice.data_checks import spoiled
from reportgen.document.blocks import Block, Cell, Chart, Charts, Heading, Paragraph, Table, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.document.tables.columns import build, count
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_
from reportgen.wording import DASH
from reportgen.wording.findings.explored import column_name, group_name

_MOST_SPOTS, _MOST_COLUMNS = 5, 30
_KINDS = {
    "more_positives": N_("Scores too low"),
    "fewer_positives": N_("Scores too high"),
    "overconfident": N_("Scores too sure"),
}
_SKIPPED = {
    "id": N_("Left out as ids: {columns}."),
    "many_values": N_("Left out as free text, or for too many values: {columns}."),
    "one_value": N_("Left out for having one value: {columns}."),
    "date": N_("Left out as dates: {columns}."),
    "nested": N_("Left out for holding neither text nor numbers: {columns}."),
    "outcome": N_("Left out since their names suggest an outcome or a prediction: {columns}."),
    "personal": N_("Left out since they may identify people: {columns}."),
}


@section(N_("Blind spots"), lambda report: report.settings.explore)
def blind_spots(report: Report) -> Iterator[Block]:
    w, spots = report.words, report.found("blind_spot")
    model, tests = w.name(report.lead), report.results.test("blind_spots", report.lead)["value"]
    if spots[1:]:
        heading = w.say("{Model} has {n} blind spots", model=model, n=w.count(len(spots)))
    elif tests:
        heading = report.heading("blind_spot") or w.say("No blind spot was found in {model}", model=model)
    else:
        heading = w.say("Blind spots could not be searched for")
    yield Heading(heading, "headline")
    meaning = w.say(
        "A blind spot is a group in which the model is wrong without knowing it: the outcomes there differ "
        "from what the same scores stand for over all the {cases}. A group that is simply hard to predict "
        "is none."
    )
    yield Paragraph(sentences(meaning, report.since if tests else _obstacle(report)))
    yield report.points(spots, _MOST_SPOTS)
    if spots:
        lines = sum(2 + 2 * (spot.facts["kind"] == "overconfident") for spot in spots)
        yield Charts([Chart("blind_spots", {}, lines)])
        yield _table(report)
        yield Paragraph(_how_to_read(report))
    yield report.points(report.first_of_each_other("blind_spot"), 3, w.say("In the other models"))
    yield Paragraph(_scope(report, tests), "small")


def _table(report: Report) -> Table:
    w = report.words

    def worth(row: Row) -> Cell:
        return Cell(DASH if row["worth"] is None else w.rough_money(row["worth"]), value=row["worth"])

    return build(
        rows(report.results.blind_spots, model=report.lead),
        {
            w.say("Group"): lambda row: group_name(w, row),
            w.say("What is wrong"): lambda row: w.say(_KINDS[row["kind"]]),
            w.say("Cases"): count(report, "n"),
            w.say("Expected"): count(report, "expected"),
            w.say("Observed"): count(report, "observed"),
            w.say("Gain if mended"): worth,
        },
        w.say("Expected and observed count the {positives}.")
        if report.is_binary
        else w.say("Expected and observed count the {cases} of the named class."),
    )


def _obstacle(report: Report) -> str:
    say = report.words.say
    if not report.results.description.explored:
        return say("None of the columns could be explored.")
    if report.results.test("blind_spots", report.lead):
        return say("No group of the explored columns is large enough to judge.")
    if report.advice.is_stopped or spoiled(report.current, report.lead):
        return say("The search has to wait for sound and sufficient data.")
    return say(
        "The search needs more than two different scores and, with more than two classes, probabilities."
    )


def _how_to_read(report: Report) -> str:
    w, spots = report.words, report.found("blind_spot")
    mending = w.say(
        "To mend one, give the model these columns, or more {cases} of that kind to learn from. That "
        "works only if the columns are known when a {case} is scored, and may be used."
    )
    overlap = N_(
        "Each blind spot still stands out with the clearer ones set aside, but the groups may overlap."
    )
    is_one_of_several = spots[0].facts["worth"] and report.settings.cost[1:]
    scenario = w.say("Amounts are those of “{name}”.", name=w.scenario(report.scenario or ""))
    return sentences(mending, spots[1:] and w.say(overlap), is_one_of_several and scenario)


def _scope(report: Report, tests: float | None) -> str:
    w, description = report.words, report.results.description

    def listed(names: list[str]) -> str:
        return w.listed(map(column_name, names), _MOST_COLUMNS)

    searched = tests and w.say(
        "The search covered {columns}, alone and in pairs, and allows for its {n} tests. It can’t see a "
        "group with under 20 expected {cases} of a class, or one that takes three columns to describe.",
        columns=listed([column.name for column in description.explored]),
        n=w.count(tests),
    )
    skipped = {why: [name for name, own in description.unexplored.items() if own == why] for why in _SKIPPED}
    return sentences(
        searched, *(w.say(_SKIPPED[why], columns=listed(names)) for why, names in skipped.items() if names)
    )
