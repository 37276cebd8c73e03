import polars as pl
from sklearn.metrics import matthews_corrcoef, recall_score

from reportgen.document import tables
from reportgen.document.report import Report
from reportgen.evaluation.tables import Row
from tests.advice.stories import months, scored, scores
from tests.document.pages import html, text_of


def test_the_figures_are_those_of_today_s_and_the_advised_decision():
    frame = scores(old=1, new=2).with_columns(g=scores(seed=1)["s"] > 0.1)
    evaluation = scored(frame, champion="old", cost="fp=10,fn=80", by="g")
    text = text_of(html(evaluation, sections="decisions,segments"))
    flags = frame["new"] >= evaluation.advice.advised.threshold, frame["old"] >= 0.5
    assert "Recall (sensitivity) {:.1%} {:.1%}".format(*(recall_score(frame["y"], f) for f in flags)) in text
    assert "correlation {:.2f} {:.2f}".format(*(matthews_corrcoef(frame["y"], f) for f in flags)) in text
    assert "The decisions counted are today’s: old at the default cut-off of 0.5." in text
    part = frame.filter("g")
    assert f"{((part['old'] >= 0.5) == part['y']).mean():.1%} (naive" in text


def test_after_a_fall_each_section_says_which_dates_it_covers():
    frame = months(*(scores(2000, seed=month, s=2 if month < 5 else 0.8) for month in range(8)))
    evaluation = scored(frame, time="day", every="month")
    text = text_of(html(evaluation, sections="decisions,ranking,calibration"))
    assert f"of the {frame[10_000:]['y'].sum():,} positive cases" in text
    assert f"Since 1 June 2026, the AUC is {evaluation.recent.whole('s')['auc']:.3f}" in text
    brier = evaluation.recent.whole("s")["brier"]
    assert f"probabilities, is {brier:.3f}" in text and "cover all the dates" not in text
    by_month = scored(frame.with_columns(region=pl.int_range(16_000) % 2), time="day", by="region", top=100)
    assert "these rest on the cases since 1 June 2026." in text_of(html(by_month, sections="top"))
    assert "These figures cover all the dates; the advice rests on those since 1 June 2026." in text_of(
        html(by_month, sections="segments")
    )


def test_the_naive_model_is_named_for_the_rows_whose_accuracy_it_gives():
    report = Report(scored(scores(a=2)))
    later = Row(report.lead_figures, naive_class=report.classes[1], naive_accuracy=0.7)
    ((*_, meaning),) = tables.explained(report, "accuracy", row=later).rows
    assert meaning.text.endswith("Flagging everybody scores 70.0%.")
