"""The executive's two questions: what is it worth, and how sure are we?"""

from collections.abc import Sequence

from reportgen.findings import targets
from reportgen.findings.costs import BASELINES
from reportgen.findings.finding import Finding
from reportgen.findings.models import switch_costs
from reportgen.findings.reading import Reading


def worth(reading: Reading, model: str, findings: Sequence[Finding]) -> str:
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    if row["too_few"]:
        return "That can’t be said yet."
    if reading.goal == "top" and row["top_lift"] is not None:
        chance = w.count(row["top_size"] * row["base_rate"])
        return (
            f"{w.positives(row['top_positives'])} reached with {targets.top_list(reading)}, against about "
            f"{chance} by picking at random."
        )
    if reading.goal == "limit" and (best := targets.limited(reading, model))["tp"]:
        return (
            f"{w.count(best['tp'])} of the {w.positives(row['positives'])} caught within the limit, with "
            f"{w.false_alarms(best['fp'])}."
        )
    if reading.goal != "limit" and (money := _money(reading, model, findings)):
        return money
    unpriced = "" if reading.scenario else " No costs were given, so this report puts no price on that."
    if row["accuracy"] is None:
        return "That depends on a cut-off, and none has been set."
    if reading.is_binary:
        return (
            f"{w.count(row['tp'])} of the {w.positives(row['positives'])} caught, with "
            f"{w.false_alarms(row['fp'])}.{unpriced}"
        )
    ours, naive = w.shares(row["accuracy"], row["naive_accuracy"])
    return f"{ours} of {n.cases} get the right class, against {naive} by {reading.naive(model)}.{unpriced}"


def _money(reading: Reading, model: str, findings: Sequence[Finding]) -> str:
    w, scenario = reading.words, reading.scenario
    codes = {f.code for f in findings if (f.model, f.scenario) == (model, scenario)}
    saving, baseline = reading.saving(model, scenario), reading.baseline(model, scenario)
    if not baseline:
        return ""
    rival, size = BASELINES[baseline["policy"]], f"on {w.cases(reading.whole[model]['n'])}"
    now = reading.cost(model, scenario, "current")["cost"]
    cut_off = reading.words.advised(model, saving["threshold"])
    if switch := switch_costs(reading, model):
        return (
            f"About {w.money(switch[0] - switch[1])} saved {size}, by switching to {reading.name(model)} at "
            f"a cut-off of {cut_off}."
        )
    if "saving" in codes:
        return (
            f"About {w.money(saving['saving'])} saved {size}, by "
            f"moving {reading.name(model)} to a cut-off of {cut_off}."
        )
    if "set_cut_off" in codes:
        return f"About {w.money(saving['gain'])} saved {size}, against {rival}."
    if codes & {"keep_cut_off", "beats_baseline"}:
        return f"{w.money(baseline['cost'] - now)} saved {size}, against {rival}."
    return f"Nothing that the data can show, against simply {rival}."


def certainty(reading: Reading, model: str, findings: Sequence[Finding]) -> str:
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    if row["too_few"]:
        return f"Not sure at all: there are too few {n.cases} of one kind or another to judge."
    measures = [
        ("top_recall", f"the share of {n.positives} on the list"),
        ("auc", "the score for ranking (AUC, where 1 is perfect)"),
        ("recall", f"the share of {n.positives} caught"),
        ("accuracy", f"its accuracy (naive model: {w.share(row['naive_accuracy'], 1)})"),
    ]
    spans = [
        f"{what} lies between {span.replace(' to ', ' and ')}"
        for key, what in measures
        if (span := w.interval(key, row))
    ]
    text = (
        f"This rests on {w.count(reading.results.description.rows_used)} rows"
        if reading.settings.weight
        else f"This rests on {w.cases(row['n'])}"
    )
    text += f". With 95% confidence, {spans[0]}." if spans else "."
    saving = reading.saving(model, reading.scenario)
    if reading.goal == "cost" and any(
        (f.code, f.model, f.scenario) == ("saving", model, reading.scenario) for f in findings
    ):
        text += f" The saving was checked on {n.cases} not used to choose the cut-off"
        text += (
            "."
            if switch_costs(reading, model)
            else f", and has a standard error of {w.money(saving['saving_se'])}."
        )
    return f"{text} It all assumes that future {n.cases} resemble these."
