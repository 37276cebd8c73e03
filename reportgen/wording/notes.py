"""Sentences on how the input was read, what identifies it, and why rows were left out."""

from collections.abc import Callable, Iterable

from reportgen.messages import N_
from reportgen.sources.predictions import Description, Note
from reportgen.wording.language import Language
from reportgen.wording.text import clean

# Each fact of these is a user's own name.
_ABOUT_NAMES = {
    "actual_guessed": N_("Column “{column}” was taken as the true class."),
    "actual_one_hot": N_("The true class was read from one column for each class: {column}."),
    "positive_stated": N_("Column “{column}” gave the positive class."),
    "training_rows": N_(
        "Column “{column}” marks training rows, and they are in the figures. Expect less on new rows."
    ),
    "validation_unused": N_(
        "Too few validation rows were usable, so cut-offs were chosen within the test rows."
    ),
    "validation_rebalanced": N_(
        "The validation rows have quite another share of {positives} than the test rows, so cut-offs were "
        "chosen within the test rows."
    ),
    "validation_unlike_test": N_(
        "A cut-off that met the limit on the validation rows failed it on the test rows, so cut-offs were "
        "chosen within the test rows. Check the limit again on new rows."
    ),
    "cluster": N_(
        "Values of column “{column}” recur, so rows that share one were taken as a cluster, and not as "
        "independent."
    ),
    "cluster_gaps": N_(
        "Values of column “{column}” recur, but some rows have none, so it couldn't mark clusters. The "
        "intervals may be too narrow."
    ),
    "confidence_converted": N_(
        "Column “{column}” is confidence in the predicted label, so it was converted to the probability of "
        "“{label}”."
    ),
    "threshold_unused": N_(
        "The threshold wasn't used where the input gives the predicted classes: those decide."
    ),
}
PARTS = {"train": N_("Training rows"), "validation": N_("Validation rows"), "test": N_("Test rows")}
_REASONS = {
    "pending": (N_("outcomes pending"), N_("{n} with outcomes pending")),
    "missing outcome": (N_("missing outcome"), N_("{n} with missing outcome")),
    "no outcome yet": (N_("no outcome yet"), N_("{n} with no outcome yet")),
    "missing score": (N_("missing score"), N_("{n} with missing score")),
    "missing prediction": (N_("missing prediction"), N_("{n} with missing prediction")),
}


def sentences(w: Language, notes: Iterable[Note]) -> list[str]:
    """A short paragraph for each note."""
    composed: dict[str, Callable[..., Iterable[str]]] = {
        "layout": _layout,
        "models_named": _models_named,
        "candidates": _candidates,
        "split": _split,
        "resampling": _resampling,
        "binned": _binned,
        "metrics_skipped": _metrics_skipped,
    }
    return [
        " ".join(composed[note.code](w, **note.facts))
        if note.code in composed
        else w.say(_ABOUT_NAMES[note.code], **{name: clean(text) for name, text in note.facts.items()})
        for note in notes
    ]


def _quoted(w: Language, names: Iterable[str]) -> str:
    return w.listed((w.quoted(clean(name)) for name in names), 4)


def _layout(
    w: Language, tool: str, predicted: str | None, scores: list[str], by_class: bool, are_logits: bool = False
) -> Iterable[str]:
    if tool:
        yield w.say("The columns were read as {tool} writes them.", tool=tool)
    else:
        yield w.say("The columns were read by their names.")
    if predicted:
        yield w.say("The predicted class is {column}.", column=_quoted(w, [predicted]))
    if by_class:
        yield w.say("The score for each class is in {columns}.", columns=_quoted(w, scores))
    elif scores:
        yield w.say("The score is {column}.", column=_quoted(w, scores))
    if are_logits:
        yield w.say("Those are logits, and were turned into probabilities.")


def _candidates(w: Language, columns: list[str]) -> Iterable[str]:
    yield w.say_n(
        "Column {columns} was taken to name the models.",
        "Columns {columns} were taken to name the models.",
        len(columns),
        columns=_quoted(w, columns),
    )


def _split(w: Language, column: str, parts: tuple[str, ...], has_gaps: bool) -> Iterable[str]:
    message = N_("Column “{column}” marks the validation rows, and the report is on those.")
    if "test" in parts:
        message = N_("Column “{column}” marks the test rows, and the report is on those.")
    yield w.say(message, column=clean(column))
    if parts[-2:] == ("validation", "test"):
        yield w.say("Validation rows are only for choosing cut-offs.")
    if "train" in parts:
        yield w.say("Training rows only show how much better a model does on them.")
    if has_gaps:
        yield w.say("Rows with no value in that column are left out.")


def _resampling(
    w: Language, case: str | None, is_repeated: bool, fold: str | None = None, repeat: str | None = None
) -> Iterable[str]:
    if fold:
        yield w.say("Column “{column}” was taken as the fold of cross-validation.", column=clean(fold))
    if repeat:
        yield w.say("Column “{column}” was taken as the repeat.", column=clean(repeat))
    if case:
        yield w.say("Rows that share “{column}” are repeats of one case.", column=clean(case))
    if is_repeated:
        yield w.say("Counts and money are for one pass over the cases.")


def _models_named(w: Language, columns: dict[str, list[str]]) -> Iterable[str]:
    yield w.say("The columns were read by their names, as the models {names}.", names=_quoted(w, columns))
    for name, own in columns.items():
        if own != [name]:
            yield w.say(
                "The columns of {name} are {columns}.", name=_quoted(w, [name]), columns=_quoted(w, own)
            )


def _binned(w: Language, engine: str, auc_bound: float | None, is_binary: bool) -> Iterable[str]:
    """There is no bound where further passes made AUC exact."""
    yield w.say(
        "There were too many different scores to hold, so {engine} put them in narrow bins.", engine=engine
    )
    if auc_bound is None:
        yield w.say(
            "Further passes made AUC, the other ranking figures and the best cut-offs exact. The bins remain "
            "only in the validated costs, the ranges of cost ratios, and the intervals of differences in AUC."
        )
        return
    yield w.say("Counts, rates and costs are exact at every cut-off shown.")
    if is_binary:
        yield w.say(
            "The best cut-offs were chosen among the bins' edges, average precision and KS are within "
            "{bound}, and each tenth of the list ends within a bin.",
            bound=w.number(0.001, 3),
        )
    yield w.say("No AUC, overall or of any group, is off by more than {bound}.", bound=w.number(auc_bound, 6))


def _metrics_skipped(w: Language, engine: str, labels: list[str]) -> Iterable[str]:
    yield w.say_n(
        "The metric {names} was left out: it needs all the rows at once, which {engine} doesn't give.",
        "The metrics {names} were left out: they need all the rows at once, which {engine} doesn't give.",
        len(labels),
        names=_quoted(w, labels),
        engine=engine,
    )


def provenance(w: Language, description: Description) -> list[tuple[str, str]]:
    """Labels and values that identify the input."""
    return [_origin(w, note) for note in description.provenance()]


def _origin(w: Language, note: Note) -> tuple[str, str]:
    facts = note.facts
    match note.code:
        case "file":
            return facts["name"], w.say("SHA-256 {digest}", digest=facts["sha256"])
        case "object":
            return facts["name"], w.say("read from an object store")
        case "delta":
            return w.say("Delta table"), w.say("{name}, version {version}", **facts)
        case "iceberg":
            return w.say("Iceberg table"), w.say("{name}, version {version}", **facts)
        case "query":
            return w.say("Query"), facts["text"]
        case "table":
            return w.say("Table"), facts["name"]
    return w.say("Rows"), w.count(facts["rows"])


def reason(w: Language, code: str) -> str:
    """`missing score`, for a key of `Description.excluded`."""
    return w.say(_REASONS[code][0])


def left_out(w: Language, code: str, rows: int) -> str:
    """`12 with missing score`."""
    return w.say(_REASONS[code][1], n=w.count(rows))
