"""With more than two classes: which are missed, and what they are taken for."""

from collections.abc import Mapping

from reportgen.advice.finding import Finding
from reportgen.wording.statement import Sentences, headed, words
from reportgen.wording.voice import Wording


@words("weak_class")
def _weak_class(w: Wording, f: Finding) -> Sentences:
    label, share = w.label(f.facts["class"]), w.share(f.facts["recall"])
    headline = w.say("{Model} finds only {share} of the {label} {cases}", share=share, label=label)
    if not f.facts["recall"]:
        headline = w.say("{Model} finds none of the {label} {cases}", label=label)
    lowest = w.say("No class that is large enough to judge fares worse.")
    return headed(w, headline, lowest, action=w.say("Don’t rely on it to find {label}.", label=label))


@words("common_confusion")
def _common_confusion(w: Wording, f: Finding) -> Sentences:
    labels = {key: w.label(f.facts[key]) for key in ("actual", "predicted")}
    text = w.say(
        "{Model} takes {actual} for {predicted} in {size}: {of_class} of all {actual}, "
        "and {of_mistakes} of its mistakes.",
        size=w.cases(f.facts["count"]),
        of_class=w.share(f.facts["of_class"]),
        of_mistakes=w.share(f.facts["of_mistakes"]),
        **labels,
    )
    return Sentences(text, w.say("The most common mistake is taking {actual} for {predicted}", **labels))


def lean(w: Wording, model: str | None, mistakes: Mapping[str, float]) -> str:
    classes, total = w.results.description.classes, sum(mistakes.values())
    return w.say(
        "Of {model}’s mistakes, {up} lean towards {last} and {down} towards {first}.",
        model=w.name(model),
        up=w.share(mistakes["too_high"] / total),
        down=w.share(mistakes["too_low"] / total),
        first=w.label(classes[0]),
        last=w.label(classes[-1]),
    )


@words("mistakes_lean")
def _mistakes_lean(w: Wording, f: Finding) -> Sentences:
    return Sentences(lean(w, f.model, f.facts))
