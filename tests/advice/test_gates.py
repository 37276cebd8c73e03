from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyClassifier

import reportgen
from reportgen import InputError, metrics
from reportgen.advice.naive import naive_figure
from reportgen.evaluation.results import Previous
from reportgen.settings import load_settings
from reportgen.wording.gates import gate_statements
from reportgen.wording.summary import summarise
from tests.advice.stories import scored, scores
from tests.samples import class_predictions, predictions, row

DATA = predictions()
CLASSES = ["low", "mid", "high", "top"]


def evaluate(*gates, data=DATA, **settings):
    return reportgen.evaluate(data, **{"actual": "y", "score": "a", "gate": list(gates)} | settings)


def matrix(tp, fp, fn, tn, *gates):
    cells = pl.DataFrame({"y": [1, 0, 1, 0], "said": [1, 1, 0, 0], "cases": [tp, fp, fn, tn]})
    return reportgen.evaluate(cells, actual="y", predicted="said", count="cases", gate=list(gates))


def after(earlier, later):
    return replace(later, previous=Previous(date(2026, 3, 2), earlier.metrics))


def statuses(results):
    return [check.status for check in gate_statements(results)]


@pytest.fixture
def own_metrics():
    before = dict(metrics.REGISTRY)
    yield metrics.register
    metrics.REGISTRY.clear()
    metrics.REGISTRY.update(before)


def test_limits_are_checked_against_the_figure_that_scikit_learn_gives():
    auc = sk.roc_auc_score(DATA["y"], DATA["a"])
    for limit, expected in ((auc - 1e-6, ["passed", "failed"]), (auc + 1e-6, ["failed", "passed"])):
        found = [statuses(evaluate({"metric": "auc", side: limit}))[0] for side in ("min", "max")]
        assert found == expected


def test_a_figure_exactly_on_its_limit_passes_whatever_its_last_bits():
    # Balanced accuracy is (0.7 + 0.6) / 2, which is 0.6499999999999999 in floating point.
    assert (
        statuses(matrix(70, 40, 30, 60, {"metric": "balanced_accuracy", "min": 0.65, "max": 0.65}))
        == ["passed"] * 2
    )


def test_a_near_miss_is_never_printed_as_the_limit():
    (check,) = gate_statements(matrix(74_996, 10, 25_004, 100, {"metric": "recall", "min": 0.75}))
    assert check.text == "Recall is 74.996%, below the minimum of 75%."
    assert (check.passed, check.demand) == (False, "Recall at least 75%")


@pytest.mark.parametrize("key", list(metrics.REGISTRY))
def test_every_metric_can_be_gated(key):
    metric = metrics.REGISTRY[key]
    gate = {"metric": key, "min": metric.bounds[0], "beat_naive": metric.higher_is_better is not None}
    if "binary" in metric.levels:
        results = evaluate(gate, top=200)
    else:
        results = evaluate(gate, data=class_predictions(), score=None, classes=CLASSES, ordered=True)
    checks = gate_statements(results)
    assert [check.status for check in checks if "at least" in check.demand] == ["passed"]
    assert not any("undefined" in check.text or "None" in check.text for check in checks)


def test_a_registered_metric_can_be_gated_and_set_against_the_naive_model(own_metrics):
    own_metrics("right", (pl.col("actual") == pl.col("predicted")).sum(), label="Right answers")
    right, naive = ((DATA["a"] >= 0.5) == DATA["y"]).sum(), (~DATA["y"]).sum()
    checks = gate_statements(evaluate({"metric": "right", "min": right + 1, "beat_naive": True}))
    assert [check.status for check in checks] == ["failed", "passed"]
    assert f"better than the naive model’s {naive:,}" in checks[1].text


@pytest.mark.parametrize("base_rate", [0.3, 0.8])
def test_the_naive_figures_are_those_of_scikit_learns_dummy(base_rate):
    data = predictions(base_rate=base_rate)
    results, actual = evaluate(data=data), data["y"].to_numpy()
    dummy = DummyClassifier().fit(actual, actual)
    said, score = dummy.predict(actual), dummy.predict_proba(actual)[:, 1]
    expected = {
        "accuracy": sk.accuracy_score(actual, said),
        "recall": sk.recall_score(actual, said),
        "f1": sk.f1_score(actual, said),
        "balanced_accuracy": sk.balanced_accuracy_score(actual, said),
        "auc": sk.roc_auc_score(actual, score),
        "average_precision": sk.average_precision_score(actual, score),
        "brier": sk.brier_score_loss(actual, score),
        "log_loss": sk.log_loss(actual, score),
    }
    found = {key: naive_figure(results, metrics.REGISTRY[key], results.whole("a")) for key in expected}
    assert found == pytest.approx(expected)


def test_the_naive_figures_for_many_classes_are_those_of_scikit_learns_dummy():
    data = class_predictions()
    results, actual = evaluate(data=data, score=None, classes=CLASSES), data["y"].to_numpy()
    dummy = DummyClassifier().fit(actual, actual)
    said = dummy.predict(actual)
    expected = {
        "macro_f1": sk.f1_score(actual, said, average="macro"),
        "macro_recall": sk.recall_score(actual, said, average="macro"),
        "log_loss": sk.log_loss(actual, dummy.predict_proba(actual)),
    }
    whole = row(results.figures)
    assert {key: naive_figure(results, metrics.REGISTRY[key], whole) for key in expected} == pytest.approx(
        expected
    )


def test_matching_the_naive_model_is_not_beating_it():
    (check,) = gate_statements(matrix(30, 30, 70, 870, {"metric": "accuracy", "beat_naive": True}))
    assert check.text == "Accuracy is 90.0%, no better than the naive model’s 90.0%."
    assert not check.passed


def test_a_band_is_met_by_any_band_above_it():
    gates = [{"metric": "kappa", "band": band} for band in ("poor", "fair to good", "excellent")]
    checks = gate_statements(matrix(80, 20, 20, 80, *gates))
    assert [check.status for check in checks] == ["failed", "passed", "passed"]
    assert checks[0].text == "Kappa is 0.60, short of the “excellent” band (from 0.75)."


def test_an_undefined_metric_fails_and_says_why():
    (check,) = gate_statements(matrix(0, 0, 50, 50, {"metric": "precision", "max": 1}))
    assert (check.status, check.text.split(". ")[0]) == ("failed", "Precision is undefined")
    assert "flagged" in check.text
    assert statuses(matrix(40, 5, 5, 50, {"metric": "auc", "max_drop": 0.1})) == ["failed"]


def test_a_drop_is_measured_from_the_last_run_in_the_direction_that_is_worse():
    gates = [{"metric": key, "max_drop": 0.05} for key in ("recall", "false_positive_rate")]
    earlier = matrix(80, 10, 20, 90, *gates)
    assert statuses(earlier) == ["not applicable"] * 2
    assert all(check.passed for check in gate_statements(earlier))
    assert statuses(after(earlier, matrix(75, 15, 25, 85, *gates))) == ["passed"] * 2
    assert statuses(after(earlier, matrix(99, 1, 1, 99, *gates))) == ["passed"] * 2
    assert [check.text for check in gate_statements(after(earlier, matrix(74, 16, 26, 84, *gates)))] == [
        "Recall is 74.0% against 80.0% in the report of 2 March 2026, more than the allowed 5 points worse.",
        "False positive rate is 16.0% against 10.0% in the report of 2 March 2026, "
        "more than the allowed 5 points worse.",
    ]


def test_a_segment_gate_names_each_failure_and_skips_segments_too_small_to_judge():
    noise = pl.Series(np.random.default_rng(1).random(len(DATA)))
    data = DATA.with_columns(region=pl.when(pl.col("id") < 15).then(pl.lit("Isle")).otherwise("region"))
    data = data.with_columns(a=pl.when(pl.col("region").is_in(["West", "Isle"])).then(noise).otherwise("a"))
    failed, rest = gate_statements(
        evaluate({"metric": "auc", "min": 0.7, "by": "region"}, data=data, by="region")
    )
    assert (failed.status, failed.by, failed.segment) == ("failed", "region", "West")
    assert rest.text == "AUC is at least 0.7 in 2 of 4 region segments. 1 has too few cases to judge."
    size = gate_statements(evaluate({"metric": "n", "min": 100, "by": "region"}, data=data, by="region"))[0]
    assert size.text == "The number of cases in region “Isle” is 15, below the minimum of 100."


def test_a_segment_gate_with_no_segment_to_judge_has_not_passed_or_failed():
    results = evaluate({"metric": "auc", "min": 0.99, "by": "region"}, data=DATA.head(40), by="region")
    assert statuses(results) == ["not applicable"]


def test_a_gate_holds_for_every_model_unless_it_names_one():
    gate = {"metric": "auc", "min": 0.99}
    assert [check.model for check in gate_statements(evaluate(gate, score=["a", "b"]))] == ["a", "b"]
    (check,) = gate_statements(evaluate(gate | {"model": "b"}, score=["a", "b"]))
    assert check.text.startswith("AUC of b is 0.")


def test_a_gate_can_name_one_of_many_classes():
    data = class_predictions()
    (check,) = gate_statements(
        evaluate({"metric": "recall", "class": "mid", "min": 1}, data=data, score=None, classes=CLASSES)
    )
    said = np.array(CLASSES)[data.select(CLASSES).to_numpy().argmax(axis=1)]
    assert check.value == pytest.approx(sk.recall_score(data["y"], said, labels=["mid"], average="macro"))
    assert check.text.startswith("Recall for “mid” is")


def test_a_failed_gate_leads_the_summary():
    results = evaluate({"metric": "auc", "min": 0.5}, {"metric": "auc", "min": 0.99})
    assert "below the minimum of 0.99" in summarise(results).headline


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ({"metric": "acu", "min": 0.5}, "Did you mean 'auc'"),
        ({"metric": "auc"}, "needs min, max"),
        ({"metric": "auc", "min": 0.9, "max": 0.8}, "can never pass"),
        ({"metric": "false_positive_rate", "max": 5}, "such as 75% as 0.75"),
        ({"metric": "auc", "band": "very god"}, "Did you mean 'very good'"),
        ({"metric": "recall", "band": "poor"}, "only AUC and kappa"),
        ({"metric": "n", "beat_naive": True}, "neither more nor less"),
        ({"metric": "auc", "min": 0.5, "by": "region"}, "Add it to by"),
        ({"metric": "auc", "min": 0.5, "model": "z"}, "no model 'z'"),
        ({"metric": "auc", "min": 0.5, "class": "true"}, "more than two classes"),
        ({"metric": "top_lift", "min": 2}, "Set top"),
    ],
)
def test_a_gate_that_cannot_do_what_it_seems_to_is_refused(gate, message):
    with pytest.raises(InputError, match=message):
        gate_statements(evaluate(gate))


def test_a_flag_spells_a_gate_as_the_job_file_does():
    flag = load_settings(gate="metric=recall,class=mid,min=0.5,beat_naive=true").gate
    assert (
        flag
        == load_settings(gate=[{"metric": "recall", "class": "mid", "min": 0.5, "beat_naive": True}]).gate
    )


def test_page_one_says_which_gates_the_advice_would_fail():
    gates = [
        "metric=precision,min=0.6",
        "metric=recall,min=0.2",
        "metric=auc,min=0.6",
        "metric=kappa,min=0.1",
    ]
    found = scored(scores(), cost="fp=1,fn=12", gate=gates)
    advised, page = found.advice.advised, summarise(found)
    assert not page.failed_gates
    assert [line.text for line in page.checks if line.status == "failed"] == [
        f"With {advised.tp / advised.flagged:.1%}, the advice would fail the check “Precision at least 60%”."
    ]
