"""The executive's two questions: what is it worth, and how sure are we?"""

from collections.abc import Sequence

from reportgen.evaluation.tables import rows
from reportgen.findings import targets
from reportgen.findings.costs import BASELINES
from reportgen.findings.finding import Finding
from reportgen.findings.models import switch_costs
from reportgen.findings.reading import Reading
from reportgen.findings.segments import MEASURES


def worth(reading: Reading, model: str, findings: Sequence[Finding]) -> str:
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    if row["too_few"]:
        return "That can’t be said yet."
    if any(f.model == model and f.code in ("inverted_score", "no_signal") for f in findings):
        return "As it stands, nothing that the data can show: guessing at random would do as well."
    if reading.goal == "top" and row["top_lift"] is not None:
        chance = w.count(row["top_size"] * row["base_rate"])
        return (
            f"{w.positives(row['top_positives'])} reached with {targets.top_list(reading)}, "
            f"against about {chance} by picking at random."
        )
    if reading.goal == "limit" and (best := targets.limited(reading, model))["tp"]:
        return (
            f"{w.count(best['tp'])} of the {w.positives(row['positives'])} caught within the limit, "
            f"with {w.false_alarms(best['fp'])}."
        )
    if reading.goal != "limit" and (money := _money(reading, model, findings)):
        return money
    unpriced = "" if reading.scenario else " No costs were given, so this report puts no price on that."
    if row["accuracy"] is None:
        return "That depends on a cut-off, and none has been set."
    if reading.is_binary:
        if not row["flag_rate"]:
            return "Nothing yet, since it flags nobody."
        return (
            f"Flagging {w.cases(row['tp'] + row['fp'])} finds {w.positives(row['tp'])}, "
            f"against about {w.count(row['flag_rate'] * row['positives'])} by picking at random.{unpriced}"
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
            f"About {w.money(switch[0] - switch[1])} saved {size}, "
            f"by switching to {reading.name(model)} at a cut-off of {cut_off}."
        )
    if "saving" in codes:
        return f"About {w.money(saving['saving'])} saved {size}, by moving the cut-off to {cut_off}."
    if "set_cut_off" in codes:
        return f"About {w.money(saving['gain'])} saved {size}, against {rival}."
    if codes & {"keep_cut_off", "beats_baseline"}:
        return f"{w.money(baseline['cost'] - now)} saved {size}, against {rival}."
    return f"Nothing that the data can show, against simply {rival}."


def certainty(reading: Reading, model: str, verdict: Finding) -> str:
    """How far the data supports the verdict itself."""
    w, n, row = reading.words, reading.nouns, reading.whole[model]
    if row["too_few"]:
        return f"Not sure at all: there are too few {n.cases} of one kind or another to judge."
    size = w.cases(row["n"])
    if reading.settings.weight:
        size = f"{w.count(reading.results.description.rows_used)} rows"
    evidence = _saving_range(reading, model, verdict) or _figure_range(reading, model, verdict)
    return f"This rests on {size}. {evidence}It all assumes that future {n.cases} resemble these."


def _saving_range(reading: Reading, model: str, verdict: Finding) -> str:
    checked = f"The saving was checked on {reading.nouns.cases} not used to choose the cut-off"
    if verdict.code == "switch_model":
        lead = f"{reading.subject(model)}’s lead is too large to put down to chance. "
        return lead + f"{checked}. " * bool(switch_costs(reading, model))
    if verdict.code != "saving":
        return ""
    w, saving = reading.words, reading.saving(model, reading.scenario)
    # It was promised at a one-sided 95%, which this bound matches.
    least = w.money(saving["saving"] - 1.645 * saving["saving_se"])
    return f"{checked}, and with 95% confidence it is at least {least}. "


def _figure_range(reading: Reading, model: str, verdict: Finding) -> str:
    """The interval of the period or segment that the verdict is about, or else of all the data."""
    w, n, row, where = reading.words, reading.nouns, reading.whole[model], ""
    measures = {
        "top_recall": f"the share of {n.positives} on the list",
        "auc": "the score for ranking (AUC, where 1 is perfect)",
        "recall": f"the share of {n.positives} caught",
        "accuracy": f"its accuracy (naive model: {w.share(row['naive_accuracy'], 1)})",
    }
    if verdict.code in ("period_drop", "weak_segment"):
        scope = {key: getattr(verdict, key) for key in ("model", "by", "segment", "period")}
        (row,) = rows(reading.results.figures, **scope, **{"class": None})
        part = w.period(verdict.period) if verdict.period else w.segment(row["by"], row["segment"])
        measures, where = {key: f"its {name}" for key, name in MEASURES.items()}, f" for {part}"
    for key, what in measures.items():
        if span := w.interval(key, row):
            return f"With 95% confidence, {what}{where} lies between {span.replace(' to ', ' and ')}. "
    return ""
