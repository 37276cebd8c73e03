"""Leaving today's decisions as they are."""

from collections.abc import Iterator

from reportgen.wording.dates import beginning
from reportgen.wording.findings.explored import column_name
from reportgen.wording.findings.quality import tally
from reportgen.wording.statement import Statement
from reportgen.wording.summary.standpoint import Standpoint


def headline(at: Standpoint) -> str:
    w, model = at.w, at.model
    if doubted := at.doubtful_input:
        return w.say(
            "Keep {model} for now, but check {column}, which has been different since {since}",
            model=model, column=column_name(doubted.facts["column"]), since=beginning(w, doubted),
        )  # fmt: skip
    for_now, flaws = w.say("Keep {model} for now", model=model), at.flaws
    if flaws and not flaws[0].facts.get("is_minor"):
        if flaws[0].code != "blind_spot":
            return w.say("{finding}, but its decisions can stay as they are", finding=flaws[0].headline)
        if flaws[0].facts["may_leak"]:
            return at.because(for_now, w.say("it may have a blind spot"))
        return at.because(for_now, w.say("it has a blind spot to mend"))
    if at.holds_back_switch and at.duel:
        return at.because(for_now, _doubt(at, at.duel))
    if at.is_open_choice:
        return at.because(w.say("Use {model} as it is", model=model), _merit(at))
    return at.because(w.say("Keep {model} as it is", model=model), _merit(at))


def _doubt(at: Standpoint, duel: Statement) -> str:
    rival = at.w.name(duel.facts["model"])
    if duel.facts["obstacle"] == "different_cases":
        return at.w.say("{rival} looks better, but needs a test on the same {cases}", rival=rival)
    return at.w.say("the data doesn’t show that {rival} would do better", rival=rival)


def _merit(at: Standpoint) -> str:
    w, row = at.w, at.row
    baselines = next((check for check in at.advice.checks if check.code == "baselines"), None)
    if at.duel and at.duel.code in ("keep_model", "best_model") and not at.duel.facts["obstacle"]:
        rival = w.name(at.duel.facts["other"])
        if since := at.advice.since:
            return w.say("since {day} it is clearly better than {rival}", day=w.day(since), rival=rival)
        return w.say("it is clearly better than {rival}", rival=rival)
    if baselines and baselines.status == "failed":
        return w.say("nothing else is clearly better")
    if at.settings.cost and at.results.saving(at.lead, at.results.scenario):
        return w.say("no other cut-off is clearly better")
    if baselines:
        return w.say("it does better than having no model")
    if at.settings.has_limit:
        return w.say("it meets the limit, and catches {share} of {positives}", share=w.share(row["recall"]))
    if at.results.is_binary:
        fields = {"caught": w.share(row["recall"]), "right": w.share(row["precision"])}
        return w.say("it catches {caught} of {positives}, and {right} of its flags are right", **fields)
    return w.say("it picks the right class for {share} of {cases}", share=w.share(row["accuracy"]))


def record(at: Standpoint) -> str:
    if at.results.is_binary:
        return tally(at.w, at.lead, at.row)
    ours, naive = at.w.shares(at.row["accuracy"], at.row["naive_accuracy"])
    fields = {"model": at.model, "ours": ours, "theirs": naive, "naive": at.w.naive(at.lead)}
    return at.w.say("{Model} is right {ours} of the time, against {theirs} for {naive}.", **fields)


def instructions(at: Standpoint) -> Iterator[str]:
    if at.today.threshold is None:
        yield at.w.say("Go on using {model}’s decisions.", model=at.model)
    else:
        yield at.w.say("Use {model} at {cut_off}.", model=at.model, cut_off=at.w.in_force(at.lead))
    if not at.flaws and (off := at.own("miscalibrated")):
        yield off.action
