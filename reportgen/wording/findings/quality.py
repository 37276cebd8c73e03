"""Whether a model is any good, with AUC and kappa in plain words."""

from collections.abc import Mapping
from typing import Any

from reportgen.advice.finding import Finding
from reportgen.messages import N_
from reportgen.statistics import ENOUGH
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import sentences
from reportgen.wording.voice import Wording

# With a band, and with too few cases for one.
_BANDS = {
    "auc": (N_("Ranking is {band}: AUC {value}"), N_("Ranking: AUC {value}, too few to judge")),
    "kappa": (N_("Agreement is {band}: kappa {value}"), N_("Agreement: kappa {value}, too few to judge")),
}
_TALLIED = {
    "flags_nobody": N_("{Model} flags nobody"),
    "flags_everybody": N_("{Model} flags everybody"),
    "many_missed": N_("{Model} misses {share} {positives}"),
}


def tally(w: Wording, model: str | None, row: Mapping[str, Any]) -> str:
    message = N_("At {cut_off}, {model} catches {caught} of the {all}, and raises {alarms}.")
    if w.results.thresholds[row["model"]] is None:
        message = N_("{Model} catches {caught} of the {all}, and raises {alarms}.")
    caught, total, alarms = w.count(row["tp"]), w.positives(row["positives"]), w.false_alarms(row["fp"])
    cut_off = w.in_force(row["model"])
    return w.say(message, model=w.name(model), cut_off=cut_off, caught=caught, all=total, alarms=alarms)


def _accuracies(w: Wording, row: Mapping[str, Any]) -> str:
    message = N_("{Model} is right {ours} of the time, against {theirs} for {naive}.")
    ours, theirs = w.shares(row["accuracy"], row["naive_accuracy"], 1)
    if min(row["accuracy"], row["naive_accuracy"]) >= 0.99 or ours == theirs:
        message = N_("{Model} gets {ours} {cases} wrong, against {theirs} for {naive}.")
        ours, theirs = (w.count((1 - row[key]) * row["n"]) for key in ("accuracy", "naive_accuracy"))
    return w.say(message, ours=ours, theirs=theirs, naive=w.naive(row["model"]))


@words("too_few")
def _too_few(w: Wording, f: Finding) -> Sentences:
    row, size = f.facts, w.sample(f.facts["model"])
    action = w.say("Collect more outcomes before acting on these figures.")
    if not w.results.is_binary:
        classes = w.results.description.class_count
        text = w.say_n(
            "With {size} in {n} class, the figures could be luck.",
            "With {size} in {n} classes, the figures could be luck.",
            classes,
            size=size,
        )
        return Sentences(text, w.say("Too few {cases} to judge {model}"), action)
    positives, negatives = row["positives"], row["n"] - row["positives"]
    scarce = w.nouns.positives if positives <= negatives else w.nouns.negatives
    if not min(positives, negatives):
        text = w.say(
            "The data holds {size} and no {scarce}, so nothing shows whether {model} can tell the two "
            "kinds apart.",
            size=w.cases(row["n"]),
            scarce=scarce,
        )
        return Sentences(
            text, w.say("With no {scarce} in the data, {model} can’t be judged", scarce=scarce), action
        )
    clusters = row["positive_clusters"], row["negative_clusters"]
    if w.results.description.groups_cases and min(clusters) < ENOUGH:
        text = w.say(
            "The data holds {size}, but all the rows of one kind come from {few}. With under 20, the figures "
            "could easily be luck.",
            size=size,
            few=w.clusters(min(clusters)),
        )
        return Sentences(text, w.say("Too few {clusters} to judge {model}"), action)
    if not row["too_few"]:
        why = w.say("On so few, a useful model can’t be told from guessing.")
    elif w.settings.weight:
        why = w.say("The weights make one kind count for under 20, so the figures could easily be luck.")
    else:
        why = w.say("With under 20 of one kind, the figures could easily be luck.")
    holds = w.say(
        "The data holds {some} and {others}.", some=w.positives(positives), others=w.negatives(negatives)
    )
    return Sentences(f"{holds} {why}", w.say("Too few {scarce} to judge {model}", scarce=scarce), action)


@words("no_signal")
def _no_signal(w: Wording, f: Finding) -> Sentences:
    row = f.facts
    metric = "auc" if w.results.is_binary and row["auc"] is not None else "kappa"
    chance, span = 0.5 * (metric == "auc"), w.interval(metric, row)
    text = w.say(
        "{Model}’s {metric} is {value}, where guessing at random gets {chance}.",
        metric=w.metric(metric).name,
        value=w.figure(metric, row[metric]),
        chance=w.trimmed(chance),
    )
    headline = w.say("{Model} is not clearly better than guessing")
    if span and row[f"{metric}_high"] < chance:
        headline = w.say("{Model} does worse than guessing")
    action = w.say(
        "Don’t rely on it. Check that predictions and outcomes line up; if they do, "
        "retrain it on better inputs."
    )
    return Sentences(
        sentences(text, span and w.say("Its 95% interval is {span}.", span=span)), headline, action
    )


@words("no_cut_off")
def _no_cut_off(w: Wording, f: Finding) -> Sentences:
    text = w.say(
        "{Model}’s scores are not probabilities and no cut-off was given, so only its ranking can be judged."
    )
    return Sentences(text, w.say("{Model} has no cut-off yet"))


@words(*_TALLIED)
def _tallied(w: Wording, f: Finding) -> Sentences:
    missed = w.in_100(f.facts["false_negative_rate"])
    return Sentences(tally(w, f.model, f.facts), w.say(_TALLIED[f.code], share=missed))


@words("many_let_through")
def _many_let_through(w: Wording, f: Finding) -> Sentences:
    row, share = f.facts, w.in_100(f.facts["false_positive_rate"])
    counts = {"all": w.negatives(row["fp"] + row["tn"]), "part": w.count(row["fp"])}
    text = w.say("Of the {all}, {model} takes {part} for {positives}.", **counts)
    return Sentences(text, w.say("{Model} takes {share} {negatives} for {positives}", share=share))


@words("false_alarms")
def _false_alarms(w: Wording, f: Finding) -> Sentences:
    row = f.facts
    text = w.say(
        "Of the {flagged} that {model} flags, {wrong} are {false_alarms}: "
        "about {ratio} for each {positive} found.",
        flagged=w.cases(row["tp"] + row["fp"]),
        wrong=w.count(row["fp"]),
        ratio=w.about(row["fp"] / row["tp"]),
    )
    headline = w.say(
        "{Model} finds {caught} of {positives}, but {wrong} of its flags are wrong",
        caught=w.share(row["recall"]),
        wrong=w.share(1 - row["precision"]),
    )
    return Sentences(text, headline)


@words("below_naive")
def _below_naive(w: Wording, f: Finding) -> Sentences:
    row, parts = f.facts, [_accuracies(w, f.facts)]
    if w.results.is_binary and row["naive_class"] != w.results.description.positive and row["kappa"] > 0:
        fields = {"part": w.count(row["tp"]), "all": w.positives(row["positives"])}
        parts.append(w.say("But it finds {part} of the {all}, where that finds none.", **fields))
    if f.severity == "note" and (row["kappa"] or 0) > 0:
        parts.append(w.say("That is common when the aim is not accuracy, and is no fault in itself."))
    headline = w.say("{Model} is less accurate than {naive}", naive=w.naive(row["model"]))
    return Sentences(" ".join(parts), headline)


@words("beats_naive")
def _beats_naive(w: Wording, f: Finding) -> Sentences:
    alike = w.say("Both kinds of mistake cost the same, so accuracy is what counts.")
    return Sentences(f"{alike} {_accuracies(w, f.facts)}")


@words("sound", "modest")
def _without_fault(w: Wording, f: Finding) -> Sentences:
    text = tally(w, f.model, f.facts) if w.results.is_binary else _accuracies(w, f.facts)
    if f.code == "sound":
        return Sentences(text, w.say("{Model} works well"))
    return Sentences(text, w.say("{Model} beats guessing, with room to improve"))


def auc_meaning(w: Wording, model: str | None, auc: float) -> str:
    message = N_(
        "Pick two {cases} of different classes: {hits} times in {tries}, "
        "{model} ranks them the right way round."
    )
    if w.results.is_binary:
        message = N_(
            "Pick one {positive} and one {negative}: {hits} times in {tries}, "
            "{model} gives the first the higher score."
        )
    (hits,), tries = w.out_of(auc)
    return w.say(message, hits=hits, tries=tries, model=w.name(model))


def kappa_meaning(w: Wording, row: Mapping[str, Any]) -> str:
    if row["kappa"] < -1e-12:
        message = N_("Guessing at random would be right {chance} of the time, and this does worse.")
    elif row["kappa"] < 1e-12:
        message = N_("Guessing at random would be right {chance} of the time, and this does no better.")
    else:
        message = N_(
            "Guessing at random would be right {chance} of the time. This closes {share} of the gap from "
            "there to never being wrong."
        )
    return w.say(message, chance=w.share(row["expected_accuracy"]), share=w.share(row["kappa"]))


def doubt(w: Wording, metric: str, row: Mapping[str, Any]) -> str:
    """Says so when the interval spans more than one band."""
    low, own, high = (w.settings.bands.band(metric, row[metric + end]) for end in ("_low", "", "_high"))
    if row["too_few"] or low is None or high is None or low == high:
        return ""
    if own in (low, high):
        return w.say("Its interval reaches into “{band}”.", band=w.band_name(high if own == low else low))
    return w.say("Its interval runs from “{low}” to “{high}”.", low=w.band_name(low), high=w.band_name(high))


@words("auc_band", "kappa_band")
def _band(w: Wording, f: Finding) -> Sentences:
    row, metric = f.facts, f.code.removesuffix("_band")
    meaning = auc_meaning(w, f.model, row["auc"]) if metric == "auc" else kappa_meaning(w, row)
    band = w.band(metric, row)
    headline = w.say(_BANDS[metric][not band], band=band, value=w.figure(metric, row[metric]))
    return Sentences(sentences(meaning, doubt(w, metric, row)), headline)
