"""Where the figures come from, and the terms used."""

from collections.abc import Iterator
from unicodedata import normalize

from reportgen.document import tables
from reportgen.document.blocks import Block, Facts, Heading, Pair, Paragraph, Point, Points, sentences
from reportgen.document.report import Report
from reportgen.document.sections import section
from reportgen.messages import N_
from reportgen.statistics.methods import Method
from reportgen.wording import notes

_METRICS = "accuracy auc kappa recall specificity precision f1 false_positive_rate macro_f1 top_lift"


@section(N_("Data and methods"))
def methods(report: Report) -> Iterator[Block]:
    """Where the figures come from."""
    w = report.words
    yield Heading(w.say("Where the figures come from"), "headline")
    yield Facts(tables.inputs(report))
    caution = w.say(
        "The figures describe these {cases}. They hold for new ones only if those are alike, and if the "
        "model was not trained on these."
    )
    texts = [
        *notes.sentences(report.words, report.results.description.notes),
        caution,
        *(text for _, text, _ in methods_used(report)),
        bands(report),
    ]
    yield Points([*map(Point, texts)], Heading(w.say("How they were worked out")), is_small=True)


def methods_used(report: Report) -> list[tuple[str, str, str]]:
    """By topic, the descriptions and sources of the methods that the evaluation used."""
    say, topics = report.words.say, dict[str, list[Method]]()
    for method in report.results.methods:
        topics.setdefault(say(method.topic), []).append(method)
    return [
        (
            topic,
            sentences(*(say(m.sentence) for m in used)),
            sentences(*dict.fromkeys(m.source for m in used)),
        )
        for topic, used in topics.items()
    ]


def bands(report: Report) -> str:
    w, given = report.words, report.settings.bands
    said = [w.say("The bands are rules of thumb.")]
    for metric in ("auc", "kappa"):
        if report.lead_figures[metric] is not None:
            lowest, *rest = (scale := given.scale(metric))
            names = (
                w.say("{band} from {start}", band=w.band_name(b), start=w.trimmed(scale[b], 3)) for b in rest
            )
            listed = w.listed([w.band_name(lowest), *names])
            said.append(w.say("{Figure}: {bands}.", figure=w.metric(metric).label, bands=listed))
    if report.lead_figures["auc"] is not None and "auc" not in given.model_fields_set:
        gap = w.span(w.number(0.7), w.number(0.75))
        unnamed = N_("The usual guideline leaves {gap} unnamed; “borderline” is this report’s own word.")
        said.append(w.say(unnamed, gap=gap))
    return sentences(*said)


@section(N_("Glossary"))
def glossary(report: Report) -> Iterator[Block]:
    """The terms used. Rarer figures appear only beside their own explanation."""
    w, keys = report.words, (*_METRICS.split(), *report.custom_metrics)
    metrics = (w.metric(key) for key in keys if report.lead_figures[key] is not None)
    terms = [(w.say(term), w.say(meaning)) for term, meaning in _terms(report)]
    terms += [(metric.label, metric.meaning) for metric in metrics if metric.meaning]
    yield Heading(w.say("The terms used"), "headline")
    terms.sort(key=lambda entry: normalize("NFD", entry[0].casefold()))  # É goes with E.
    entries = [Paragraph(meaning, "small", term) for term, meaning in terms]
    yield Pair(entries[: (len(entries) + 1) // 2], entries[(len(entries) + 1) // 2 :])


def _terms(report: Report) -> Iterator[tuple[str, str]]:
    yield N_("95% interval"), N_("The range in which the true figure lies about 19 times in 20.")
    yield N_("Band"), N_("A name for a range of AUC or kappa. What is good enough depends on the job.")
    yield N_("Too few to judge"), N_("Under 20 cases of a class. Such a figure gets no band or alarm.")
    yield N_("Naive model"), N_("Gives every case the most common class. A model is measured against it.")
    yield N_("Noise"), N_("The differences that chance alone makes from one sample to the next.")
    if report.is_binary:
        yield (
            N_("Flag"),
            N_("To predict that a case is positive. A false alarm is a negative that is flagged."),
        )
        yield N_("Positive"), N_("Here, one of the {positives}. One that is left alone is a miss.")
        yield N_("Negative"), N_("Any case that is not a positive.")
    else:
        yield (
            N_("Positive"),
            N_("A case of the class that is being judged. To flag is to predict that class."),
        )
    if report.lead_figures["auc"] is not None:
        yield N_("Cut-off"), N_("The score from which a case is flagged. A lower one catches and flags more.")
        yield N_("ROC curve"), N_("Positives caught against negatives flagged, at every cut-off.")
        if report.results.every:
            yield N_("Drift"), N_("How far the scores have moved since the first period (stability index).")
    if report.settings.by:
        yield N_("Segment"), N_("A group of cases that share a value in a column, such as a region.")
    if report.models[1:]:
        yield N_("Adjusted p"), N_("How often chance would give so large a gap in so many comparisons.")
