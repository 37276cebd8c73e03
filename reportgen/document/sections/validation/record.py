"""What the pack puts on record around its evidence, from the model's purpose to the sign-off."""

from collections.abc import Iterator

from reportgen.document import page_one, tables
from reportgen.document.blocks import Block, Cell, Choices, Facts, Heading, Paragraph, Point, Points, Table
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.document.sections.methods import bands, methods_used
from reportgen.messages import N_
from reportgen.wording import notes

_TITLES = {
    "critical": N_("Critical"),
    "warning": N_("Warnings"),
    "note": N_("Notes"),
    "good": N_("Good news"),
}


@section(N_("Purpose and limitations"))
def purpose(report: Report) -> Iterator[Block]:
    """What the model is for, and what the evidence can't show."""
    w, settings, unstated = report.words, report.settings, report.words.say("Not stated.")
    limits = (
        w.say("The owner lists these below.")
        if settings.limitations
        else w.say("The owner states no limitations.")
    )
    yield Heading(w.say("What was tested, and what this can’t show"), "headline")
    yield Facts(
        [
            (w.say("Purpose"), settings.purpose or unstated),
            (w.say("Owner"), w.listed(settings.owner) or unstated),
            (w.say_n("Model", "Models", len(report.models)), w.listed(report.models)),
            (w.say("Stated limitations"), limits),
        ]
    )
    scope = w.say(
        "Only predictions and outcomes were examined. Nothing here shows how the model was built, whether it "
        "was trained on these {cases}, whether the outcomes are right, or whether future {cases} will "
        "be alike."
    )
    yield Points([*(Point(limitation, "warning") for limitation in settings.limitations), Point(scope)])
    yield page_one.key_figures(report)
    yield from page_one.scales(report)


@section(N_("All findings"))
def all_findings(report: Report) -> Iterator[Block]:
    """Every finding, with its code."""
    say = report.words.say
    found = [f for f in report.summary.findings if f.code not in ("auc_band", "kappa_band", "which_metric")]
    yield Heading(say("Everything that the rules found, most severe first"), "headline")
    for severity, title in _TITLES.items():
        points = [Point(f.text, severity, f.code) for f in found if f.severity == severity]
        yield Points(points, Heading(say(title)), is_small=True)


@section(N_("Input, settings and versions"))
def record(report: Report) -> Iterator[Block]:
    """What it takes to get the figures again."""
    say, description = report.words.say, report.results.description
    yield Heading(say("What it takes to get these figures again"), "headline")
    yield Heading(say("Input"))
    yield Facts(tables.inputs(report, fingerprints=True))
    if description.filters:
        why = say("The input’s fingerprint is left out, since it also describes rows outside this selection.")
        yield Paragraph(why, "small")
    yield Points([*map(Point, notes.sentences(report.words, description.notes))], is_small=True)
    yield Heading(say("Settings that differ from their defaults"))
    yield Facts(tables.settings(report))
    yield Heading(say("Versions"))
    yield Paragraph(report.words.listed(map(" ".join, tables.versions())))


@section(N_("Methods and references"))
def references(report: Report) -> Iterator[Block]:
    """The methods that were used, with their sources."""
    yield Heading(report.words.say("How each figure was worked out"), "headline")
    yield Facts([*methods_used(report), (report.words.say("Bands"), bands(report))])


@section(N_("Sign-off"))
def sign_off(report: Report) -> Iterator[Block]:
    """The reviewers' decision, to fill in."""
    say = report.words.say
    yield Heading(say("The reviewers’ decision"), "headline")
    yield Choices([say("Approved"), say("Approved with conditions"), say("Not approved")])
    titles = say("Role"), say("Name"), say("Signature"), say("Date")
    roles = say("Model owner"), say("Validator"), say("Approver"), say("Conditions")
    yield Table([*map(Cell, titles)], [[Cell(role), *[Cell("")] * 3] for role in roles], role="signatures")
