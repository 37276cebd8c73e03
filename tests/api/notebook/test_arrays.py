import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics

import reportgen

RNG = np.random.default_rng(0)
N = 400
Y = (RNG.random(N) < 0.4).astype(int)
P = 1 / (1 + np.exp(-(2 * Y - 1 + RNG.normal(size=N))))
BOTH = np.column_stack([1 - P, P])
REGION = RNG.choice(["East", "West"], N)
AUC = metrics.roc_auc_score(Y, P)
GRADE = RNG.choice(["low", "mid", "high"], N)
SCORES = RNG.dirichlet([1, 1, 1], N) + (GRADE[:, None] == np.unique(GRADE)) * 0.4
SCORES /= SCORES.sum(axis=1, keepdims=True)


def figure(evaluation, metric="auc", model=None):
    return evaluation.whole(model or evaluation.models[0])[metric]


def refusal(*source, **keywords):
    with pytest.raises(reportgen.InputError) as error:
        reportgen.evaluate(*source, **keywords)
    assert "--" not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize(
    "kind", [np.array, list, tuple, pd.Series, pl.Series, pd.Index, pa.array, lambda v: v.astype(object)]
)
def test_any_kind_of_array_stands_for_a_column(kind):
    found = reportgen.evaluate(actual=kind(Y), score=kind(P), by=kind(REGION), weight=kind(P + 1))
    frame = pl.DataFrame({"actual": Y, "model": P, "group": REGION, "weight": P + 1})
    expected = reportgen.evaluate(frame, actual="actual", score="model", by="group", weight="weight")
    assert found.metrics.equals(expected.metrics)
    assert figure(found) == pytest.approx(metrics.roc_auc_score(Y, P, sample_weight=P + 1))


def test_a_mark_for_not_known_takes_no_column_of_the_scores():
    known = np.arange(N) % 10 > 0
    found = reportgen.evaluate(actual=np.where(known, Y, -1), score=BOTH, unlabelled=-1)
    assert figure(found) == pytest.approx(metrics.roc_auc_score(Y[known], P[known]))
    lacking_one = np.where(GRADE == "mid", "?", GRADE)
    assert "3 columns, but the classes are 'high', 'low'." in refusal(
        actual=lacking_one, score=SCORES, unlabelled="?"
    )


def test_a_job_file_s_classes_give_the_order_of_the_scores(tmp_path):
    (job := tmp_path / "job.toml").write_text('classes = ["low", "mid", "high"]')
    found = reportgen.evaluate(job, actual=GRADE, score=SCORES[:, [1, 2, 0]])
    assert figure(found, "macro_auc") == pytest.approx(
        metrics.roc_auc_score(GRADE, SCORES, multi_class="ovr")
    )


def test_the_names_that_polars_makes_up_are_no_classes():
    assert figure(reportgen.evaluate(actual=Y, score=pl.DataFrame(BOTH))) == pytest.approx(AUC)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"score": pd.DataFrame(BOTH, columns=["p", "p"])}, "two columns of one name"),
        ({"score": np.array(0.5)}, "Can't use score"),
        ({"score": P, "by": Y.astype("timedelta64[h]")}, "holds Duration values"),
    ],
)
def test_an_array_that_can_be_no_column_is_refused(keywords, message):
    assert message in refusal(actual=Y, **keywords)


@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame, pd.DataFrame, pa.table, dict])
def test_arrays_go_beside_a_frame_s_columns(kind):
    frame = kind({"y": Y, "region": REGION, "old": P.round(1)})
    found = reportgen.evaluate(frame, actual="y", score={"today": "old", "new": P}, by=["region", Y * 0])
    assert list(found.models) == ["today", "new"]
    assert figure(found, model="new") == pytest.approx(AUC)
    assert figure(found, model="today") == pytest.approx(metrics.roc_auc_score(Y, P.round(1)))


def test_a_filter_may_name_a_series():
    found = reportgen.evaluate(actual=Y, score=P, by=pl.Series("region", REGION), where=["region=West"])
    assert figure(found) == pytest.approx(metrics.roc_auc_score(Y[REGION == "West"], P[REGION == "West"]))


def test_a_list_of_text_is_values_unless_it_names_columns():
    labels = np.where(P > 0.5, "yes", "no").tolist()
    frame = pl.DataFrame({"y": Y, "yes": Y, "region": REGION})
    assert figure(reportgen.evaluate(frame, actual="y", predicted=labels), "accuracy") == np.mean(
        (P > 0.5) == Y
    )
    assert list(reportgen.evaluate(frame, actual="y", score=P, by=["region"] * 2).description.breakdowns) == [
        "region"
    ]


def test_costs_times_and_class_scores_may_be_arrays():
    days = np.datetime64("2026-01-01T00:00:00") + np.arange(N) * np.timedelta64(6, "h")
    found = reportgen.evaluate(actual=Y, score=P, time=days, cost={"fp": np.int64(2), "fn": P * 10})
    expected = 2 * np.sum((P >= 0.5) & (Y == 0)) + np.sum(P * 10 * ((P < 0.5) & (Y == 1)))
    assert found.cost("model", found.scenario, "current")["cost"] == pytest.approx(expected)
    assert str(found.span[1]) == "2026-04-10"
    assert figure(reportgen.evaluate(actual=Y, class_score={0: 1 - P, 1: P})) == pytest.approx(AUC)


@pytest.mark.parametrize("kind", [np.array, np.ndarray.tolist, pd.DataFrame, list, pl.Series])
@pytest.mark.parametrize(("labels", "positive"), [([0, 1], None), (["ham", "spam"], "ham"), ([2, 10], 10)])
def test_two_columns_are_in_the_labels_sorted_order(kind, labels, positive):
    actual = np.array(labels)[Y]
    found = reportgen.evaluate(actual=actual, score=kind(BOTH), positive=positive)
    at = labels.index(positive or 1)
    assert figure(found, "recall") == pytest.approx(metrics.recall_score(at == Y, BOTH[:, at] >= 0.5))
    assert figure(found) == pytest.approx(AUC)


def test_two_columns_are_read_with_no_positives():
    found = reportgen.evaluate(actual=np.zeros(N, bool), score=BOTH)
    assert (found.data["positive"], figure(found, "specificity")) == ("true", np.mean(P < 0.5))


def test_many_columns_are_the_classes_scores():
    order = ["low", "mid", "high"]
    named = pd.DataFrame(SCORES, columns=np.unique(GRADE))[order]
    expected = metrics.log_loss(GRADE, SCORES)
    for keywords in ({"score": SCORES}, {"score": named}, {"score": named.to_numpy(), "classes": order}):
        found = reportgen.evaluate(actual=pd.Series(pd.Categorical(GRADE, order, ordered=True)), **keywords)
        assert figure(found, "log_loss") == pytest.approx(expected)
    assert "not in the order of `classes=`" in refusal(actual=GRADE, score=SCORES, classes=order)
    assert "has 3 columns" in refusal(actual=GRADE[GRADE != "mid"], score=SCORES[GRADE != "mid"])


def test_two_columns_that_are_two_models_are_refused():
    assert "don't add up to 1" in refusal(actual=Y, score=np.column_stack([P, P**2]))


def test_dicts_of_scores_and_labels_pair_by_key():
    found = reportgen.evaluate(actual=Y, score={"a": P}, predicted={"a": P > 0.7, "b": P > 0.2})
    for model, cut_off in (("a", 0.7), ("b", 0.2)):
        assert figure(found, "recall", model) == pytest.approx(metrics.recall_score(Y, cut_off < P))
    assert [model.has_score for model in found.description.models] == [True, False]


def test_series_are_matched_by_their_labels():
    frame = pd.DataFrame({"y": Y, "p": P}, index=RNG.permutation(N) + 1_000)
    shuffled = frame["y"].sample(frac=1, random_state=1)
    assert figure(reportgen.evaluate(frame, actual=shuffled, score=P)) == pytest.approx(AUC)
    assert figure(reportgen.evaluate(actual=shuffled, score=frame["p"])) == pytest.approx(AUC)
    assert figure(reportgen.evaluate(actual=frame["y"], score=pd.Series(P))) == pytest.approx(AUC)
    assert "by label or by position" in refusal(actual=shuffled, score=P, weight=frame["p"])


def test_indexes_that_leave_the_match_in_doubt_are_refused():
    shuffled = pd.Series(Y, RNG.permutation(N))
    assert "by label or by position" in refusal(actual=shuffled, score=pd.Series(P))
    assert "by label or by position" in refusal(pd.DataFrame({"p": P}), actual=shuffled, score="p")
    assert "indexes of `score` and `actual` differ" in refusal(
        actual=shuffled, score=pd.Series(P, range(1, N + 1))
    )


def test_lengths_that_differ_are_refused():
    assert "`score['a']` has 399 rows, but `actual` has 400" in refusal(actual=Y, score={"a": P[1:]})
    assert "`actual` has 1 rows, but the source has 400" in refusal(
        pl.DataFrame({"p": P}), actual=[1], score="p"
    )


def test_an_array_named_as_a_column_is_not_mistaken_for_it():
    frame = pl.DataFrame({"y": Y, "p": 1 - P})
    assert figure(reportgen.evaluate(frame, actual="y", score=pl.Series("p", P))) == pytest.approx(AUC)
    assert "Rename one" in refusal(frame, actual="y", score=pl.Series("p", P), weight="p")
    both = reportgen.evaluate(actual=Y, score=[pl.Series("p", P), pl.Series("p", 1 - P)])
    assert figure(both, model="p (2)") == pytest.approx(1 - AUC)


def test_missing_values_are_left_out_and_counted():
    actual = [None, float("nan"), pd.NA, *np.where(Y, "yes", "no")[3:]]
    found = reportgen.evaluate(actual=actual, score=np.ma.masked_array(P, np.arange(N) == 3))
    assert found.data["excluded"] == {"missing outcome": 3, "missing score": 1}
    assert figure(found) == pytest.approx(metrics.roc_auc_score(Y[4:], P[4:]))


def test_a_job_file_gives_the_other_settings_but_no_rows(tmp_path):
    (job := tmp_path / "job.toml").write_text("threshold = 0.3")
    found = reportgen.evaluate(job, actual=Y, score=P)
    assert figure(found, "recall") == pytest.approx(metrics.recall_score(Y, P >= 0.3))
    job.write_text('source = "data.csv"')
    for source in (job, "data.csv", ["data.csv"]):
        assert "Read the source into" in refusal(source, actual=Y, score=P)


def test_shapes_that_are_no_column_are_refused():
    assert "`actual` has 2 columns" in refusal(actual=BOTH, score=P)
    assert "shape (400, 2, 1)" in refusal(actual=Y, score=BOTH[:, :, None])
    assert "no column 'region'" in refusal(actual=Y, score=P, by="region")
