"""What the decisions get right and wrong, in all and class by class."""

from collections.abc import Iterator

from reportgen.document import tables
from reportgen.document.blocks import (
    Block,
    Callout,
    Cell,
    Chart,
    Charts,
    Heading,
    Pair,
    Paragraph,
    Table,
    charts_of,
    sentences,
)
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.evaluation.tables import Row
from reportgen.messages import N_
from reportgen.metrics.cells import of_counts
from reportgen.wording import capital, goals

_RATES = (
    "accuracy misclassification_rate recall false_negative_rate specificity false_positive_rate precision"
)
_BINARY = f"{_RATES} npv f1 balanced_accuracy mcc"
_MANY = (
    "accuracy kappa linear_kappa quadratic_kappa macro_recall macro_precision macro_f1 macro_auc mcc log_loss"
)


@section(N_("Right and wrong"), lambda r: r.results.whole(r.decider)["accuracy"] is not None)
def decisions(report: Report) -> Iterator[Block]:
    """What today's decision gets right and wrong, beside the advised one or the naive model."""
    yield from _two_classes(report) if report.is_binary else _many_classes(report)
    yield from (Callout([finding.text], finding.headline) for finding in report.found("which_metric"))


def _two_classes(report: Report) -> Iterator[Block]:
    w, advised, row = report.words, report.advice.advised, report.current.whole(report.decider)
    is_today = report.decider == report.advice.today.model
    after = Row(vars(advised)) if advised and advised.tp is not None and is_today else None
    heading = N_("{Model} catches {caught} of the {total} and raises {alarms}")
    if after:
        heading = N_("Of the {total}, today’s decision catches {caught} and the advised one {more}")
    heading = heading if row["positives"] else N_("{Model} raises {alarms}")
    counts = {"caught": w.count(row["tp"]), "more": after and w.count(after["tp"])}
    counts |= {"total": w.positives(row["positives"]), "alarms": w.false_alarms(row["fp"])}
    yield Heading(w.say(heading, model=w.name(report.decider), **counts), "headline")
    rule = w.say("Each {case} is flagged when the score reaches the cut-off.")
    yield Paragraph(sentences(report.ranks and rule, report.since or report.caveat, _naive(report, row)))
    caption = (
        N_("Today: {decision}") if is_today else N_("Advised: {decision}") if advised else N_("{Decision}")
    )
    own = _matrix(report, w.say(caption, decision=report.in_force(report.decider)), row)
    if after:
        other = _matrix(report, w.say("Advised: {decision}", decision=_advised(report, after)), after)
    else:
        cells = ("tp", "fp") if row["naive_class"] == report.classes[1] else ("fn", "tn")
        naive = Row(tp=0, fn=0, fp=0, tn=0) | {
            cells[0]: row["positives"],
            cells[1]: row["n"] - row["positives"],
        }
        other = _matrix(report, w.say("The naive model"), Row(naive))
    yield Pair([own], [other])
    keys = _BINARY.split()
    yield tables.explained(report, *keys, own=True, row=row, advised=after and Row(of_counts(keys, after)))


def _advised(report: Report, decision: Row) -> str:
    w = report.words
    if decision["model"] is None:
        return w.baseline("flag_all" if decision["tp"] + decision["fp"] else "flag_none")
    if report.advice.facts.get("fills_list"):
        return goals.top_list(w)
    return w.say(
        "{model} at {cut_off}", model=w.name(decision["model"]), cut_off=w.exact(decision["threshold"])
    )


def _many_classes(report: Report) -> Iterator[Block]:
    w, size = report.words, len(report.classes)
    fields = {"model": w.name(report.lead), "share": w.in_100(report.lead_figures["accuracy"])}
    yield Heading(w.say("{Model} picks the right class for {share} {cases}", **fields), "headline")
    yield Paragraph(
        sentences(report.models[1:] and report.basis, report.caveat, _naive(report, report.lead_figures))
    )
    yield (
        charts_of("confusion", "rates", odd="keep") if size <= 6 else Charts([Chart("confusion", lines=size)])
    )
    yield report.points(report.found("common_confusion"))
    yield tables.explained(report, *_MANY.split())


def _naive(report: Report, row: Row) -> str:
    w = report.words
    origin = N_("The naive model says {label} every time: the most common class in these {cases}.")
    if report.results.description.naive_class is not None:
        origin = N_("The naive model says {label} every time: the most common class in the training data.")
    ours, naive = w.shares(row["accuracy"], row["naive_accuracy"], 1)
    fields = {"naive": naive, "ours": ours, "model": report.in_force(row["model"])}
    return sentences(
        w.say(origin, label=w.label(row["naive_class"])),
        w.say("It is right {naive} of the time, against {ours} for {model}.", **fields),
    )


def _matrix(report: Report, caption: str, cells: Row) -> Table:
    w = report.words
    tp = Cell(w.count(cells["tp"]), w.say("caught"), style="right")
    fn = Cell(w.count(cells["fn"]), w.say("missed"), style="wrong")
    fp = Cell(w.count(cells["fp"]), w.say_n("{false_alarm}", "{false_alarms}", cells["fp"]), style="wrong")
    tn = Cell(w.count(cells["tn"]), w.say("rightly passed"), style="right")
    titles = [Cell(w.say("In truth")), Cell(w.say("Flagged")), Cell(w.say("Left alone"))]
    lines = [[Cell(capital(w.nouns.positives)), tp, fn], [Cell(capital(w.nouns.negatives)), fp, tn]]
    return Table(titles, lines, caption=caption, role="matrix")


@section(N_("Class by class"), lambda report: not report.is_binary)
def classes(report: Report) -> Iterator[Block]:
    """Each class against the rest."""
    say = report.words.say
    yield Heading(report.heading("weak_class") or say("How each class fares"), "headline")
    method = say("Each class is judged against all the others together. Brackets hold 95% intervals.")
    yield Paragraph(sentences(method, report.caveat))
    yield charts_of("class_roc")
    yield tables.classes(report)
