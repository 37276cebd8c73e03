"""A quantity that a report shows twice is the same number both times."""

import pytest

from reportgen.document import tables
from reportgen.document.report import Report
from reportgen.wording.numbers import Numbers
from tests.advice.situations import cases, evaluate
from tests.advice.stories import found, months, scored, scores
from tests.document.pages import on_paper, text_of


def test_a_half_rounds_alike_however_it_was_worked_out():
    w = Numbers()
    for part in range(41, 160, 2):
        own, rest = part / 200, (200 - part) / 200
        assert w.share(own) == w.share(1 - rest) == w.out_of(1 - rest)[0][0] + "%"
        assert int(w.share(own)[:-1]) + int(w.share(rest)[:-1]) == 100


@pytest.mark.parametrize("goal", [{"min_precision": 0.7}, {"min_recall": 0.8}])
@pytest.mark.parametrize("seed", range(2))
def test_the_best_cut_off_within_a_limit_is_counted_where_it_is_advised(goal, seed):
    evaluation = evaluate(cases(seed, 20_000, s=1.4, b=1.7), score=["s", "b"], champion="s", **goal)
    report, advised = Report(evaluation), evaluation.advice.advised
    w, caught = report.words, advised.tp / (advised.tp + advised.fn)
    said = f"catches {w.share(caught)} of positive cases with {w.false_alarms(advised.fp)}"
    assert said in report.found("within_limit", "limit_broken")[0].text
    assert tables.scoreboard(report).rows[0][-1].text == w.share(caught)


def test_the_winner_of_a_duel_catches_what_the_advice_does():
    """At the exact cut-off the share rounds to another number."""
    evaluation = evaluate(cases(53, 20_000, s=1.4, b=1.7), score=["s", "b"], champion="s", min_precision=0.7)
    report, advised = Report(evaluation), evaluation.advice.advised
    exact = evaluation.cost("b", None, "limited")["tp"]
    caught, other = (report.words.share(tp / (advised.tp + advised.fn)) for tp in (advised.tp, exact))
    assert caught != other and caught in report.summary.headline
    assert f"At its best, b catches {caught}" in report.summary.advice[0]
    assert tables.scoreboard(report).rows[0][-1].text == caught


def fallen(**goal):
    parts = (scores(2_000, seed=month, s=2.2 if month < 4 else 1.2) for month in range(8))
    return scored(months(*parts), time="day", every="month", **goal)


def test_the_top_of_the_list_is_that_of_the_rows_since_a_change():
    evaluation = fallen(top=200)
    advised, text = evaluation.advice.advised, text_of(on_paper(evaluation))
    assert f"Of the 800 cases that the model puts on the list, {advised.tp:.0f} are" in text
    assert f"holds {advised.tp / (advised.tp + advised.fn):.0%} of positive cases" in text
    assert "not advice. Like the advice, these rest on the cases since 1 May 2026." in text


def test_a_limit_that_is_broken_since_a_change_is_not_called_met():
    evaluation = fallen(min_precision=0.68)
    assert evaluation.whole("s")["precision"] > 0.68 > evaluation.current.whole("s")["precision"]
    assert found(evaluation, "limit_broken")


def test_a_limits_best_cut_off_is_said_to_ignore_a_list_that_is_shorter():
    evaluation = evaluate(cases(), top=100, max_false_positive_rate=0.1)
    assert found(evaluation, "within_limit")[0].text.endswith("This ignores the size of the list.")
