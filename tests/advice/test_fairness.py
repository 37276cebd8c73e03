import re
from datetime import date

import polars as pl
import pytest

from reportgen.advice.gates import check_gates
from reportgen.document.report import Report
from reportgen.errors import InputError
from reportgen.wording.summary import summarise
from tests.applicants import applicants, by_group, group, review, said
from tests.document.pages import LEAKS, html, text_of

MILD = applicants(group("A", 6000, shift=-1), group("B", 3000, shift=-0.1))
ALIKE = applicants(group("A", 2000), group("B", 2000))


def status(found):
    return next(check.status for check in found.advice.checks if check.code == "fairness")


def test_todays_low_ratio_heads_a_page_that_would_otherwise_say_keep():
    found = review(cost="fp=1,fn=1")
    page, row = summarise(found), found.parity.row(1, named=True)
    assert (found.advice.action, status(found), page.severity) == ("keep", "failed", "warning")
    assert page.headline == "The favourable decision goes less often to group “B”"
    assert f"The ratio is {row['impact_ratio']:.2f}" in page.advice[0]
    assert found.findings.filter(code="adverse_impact")["segment"].to_list() == ["B"]


def test_advice_that_would_cause_a_low_ratio_says_so_on_page_one():
    found = review(MILD, cost="fp=1,fn=6")
    page = summarise(found)
    assert not found.parity["adverse"].any()
    assert page.advice[1].endswith("Before acting on this advice, have its effect on group “B” reviewed.")
    assert page.worth_knowing[0].text.startswith("The advice would pass")
    assert f"Today it is {found.parity['impact_ratio'][1]:.2f}." in page.worth_knowing[0].text
    own, other = (MILD.filter(group=name)["y"].mean() for name in "BA")
    assert page.worth_knowing[0].text.endswith(f"{own:.0%} and {other:.0%} are positive cases.")


def test_advice_that_would_mend_a_low_ratio_says_that():
    found = review(MILD, cost="fp=1,fn=1", threshold=0.15)
    (text,) = said(found, "adverse_impact")
    assert f"The advice would raise it to {found.advised_parity['impact_ratio'][1]:.2f}." in text
    assert status(found) == "passed"
    assert "reviewed" not in summarise(found).advice[1]
    assert any(line.text.startswith("Under the advice, no group") for line in summarise(found).checks)


def test_a_switch_is_reviewed_with_the_champion_as_today():
    frame = MILD.with_columns(old=pl.col("s").shuffle(0))
    found = review(frame, score=["old", "s"], champion="old", cost="fp=1,fn=6")
    assert (found.advice.action, set(found.advised_parity["model"])) == ("switch", {"s"})
    assert summarise(found).worth_knowing[0].code == "adverse_impact"
    (chart,) = (
        c for block in Report(found).outline.section("fairness") for c in getattr(block, "charts", ())
    )
    assert chart.options["model"] == "old"


def test_a_low_ratio_that_could_be_noise_is_neither_a_finding_nor_a_pass():
    few = pl.DataFrame({"group": "B", "y": [True, False] * 10, "s": [0.9] * 8 + [0.1] * 12})
    found = review(applicants(group("A", 2000, shift=0.15), few), cost="fp=1,fn=1")
    assert (said(found, "adverse_impact"), status(found)) == ([], "not_checked")
    assert any("could be noise" in line.text for line in summarise(found).checks)


def section(found, **settings):
    return text_of(html(found, **{"sections": "fairness"} | settings))


@pytest.mark.parametrize(
    ("name", "size", "words"), [("C", 14, "too few cases to judge"), (None, 400, "who is in it")]
)
def test_a_stark_gap_for_a_tiny_or_unnamed_group_is_no_all_clear(name, size, words):
    shut_out = group("C", size, shift=5).with_columns(group=pl.lit(name, pl.String))
    found = review(applicants(ALIKE, shut_out))
    assert (said(found, "adverse_impact"), status(found)) == ([], "not_checked")
    assert any(words in line.text for line in summarise(found).checks)
    assert "needs a closer look" in section(found)
    assert status(review(applicants(ALIKE, shut_out.with_columns(s=ALIKE["s"][:size])))) == "passed"


def test_without_a_cut_off_the_check_blames_that_and_not_the_data():
    lines = summarise(review(ALIKE.with_columns(pl.col("s") * 900))).checks
    assert any(line.text.endswith("since there is no cut-off yet.") for line in lines)


WEEK, OPENED = pl.int_range(pl.len()) % 12, date(2026, 3, 9)


def opened_lately():
    is_broken = (WEEK >= 9) & (pl.col("group") == "B")
    return applicants(group("A", 6000), group("B", 6000)).with_columns(
        s=pl.when(is_broken).then(pl.col("s").shuffle(0) ** 0.5).otherwise("s"),
        day=pl.lit(date(2026, 1, 5)) + pl.duration(weeks=WEEK),
    )


def ratio(frame, cut_off=0.5):
    passed = dict(frame.group_by("group").agg((pl.col("s") < cut_off).mean()).rows())
    return pytest.approx(passed["B"] / passed["A"])


@pytest.mark.parametrize("is_pending", [False, True])
def test_earlier_rows_dilute_no_gap_that_opened_with_a_fall_or_among_pending_rows(is_pending):
    frame = opened_lately().with_columns(y=pl.when((WEEK < 9) | (not is_pending)).then("y"))
    found = review(frame, time="day", gate={"metric": "impact_ratio", "min": 0.8})
    (check,) = check_gates(found)
    assert found.parity["impact_ratio"].min() > 0.8
    assert (check.met, check.since, check.value) == (False, OPENED, ratio(frame.filter(WEEK >= 9)))
    assert status(found) == "failed"
    assert all("since 9 March 2026" in said(found, code)[0] for code in ("gate_failed", "adverse_impact"))
    assert ("among the pending rows" in section(found)) == is_pending
    assert ("The lowest ratio is" in section(found)) != is_pending


def test_a_gate_on_a_rate_must_also_hold_since_a_fall_but_not_one_on_a_count():
    found = review(
        opened_lately(), time="day", gate=[{"metric": "auc", "min": 0.7}, {"metric": "n", "min": 9_000}]
    )
    assert found.whole("s")["auc"] > 0.7
    assert [(check.met, check.value) for check in check_gates(found)] == [
        (False, found.recent.whole("s")["auc"]),
        (True, 12_000),
    ]


def test_a_few_pending_rows_fail_no_gate_by_luck():
    few = pl.DataFrame({"group": ["A"] * 25 + ["B"] * 25, "s": [0.1] * 20 + [0.9] * 15 + [0.1] * 15})
    frame = pl.concat(
        [ALIKE.with_columns(day=date(2026, 1, 5)), few.with_columns(day=OPENED)], how="diagonal"
    )
    found = review(
        frame, time="day", as_of=OPENED, outcome_delay="9 days", gate="metric=impact_ratio,min=0.8"
    )
    assert found.pending_parity["impact_ratio"].min() == pytest.approx(0.75)
    assert [check.met for check in check_gates(found)] == [True]


def test_those_who_were_turned_away_and_have_no_outcome_count_in_the_ratio():
    is_seen = ((pl.col("s") < 0.5) | (WEEK % 2 == 0)) & (pl.col("group") != "C")
    frame = applicants().with_columns(y=pl.when(is_seen).then("y"))
    found, known = review(frame, cost="fp=1,fn=6"), review(frame.drop_nulls())
    groups = by_group(found.parity)
    assert groups["B"]["impact_ratio"] == ratio(frame)
    assert by_group(found.advised_parity)["B"]["impact_ratio"] == ratio(frame, found.advice.advised.threshold)
    for key in ("false_positive_rate", "false_negative_rate_gap_low", "base_rate"):
        assert (groups["B"][key], groups["C"][key]) == (by_group(known.parity)["B"][key], None)
    assert not LEAKS.search(text_of(html(found, template="validation")))


def test_a_gap_that_opened_lately_is_shown_on_the_rows_since_then():
    frame = opened_lately()
    found = review(frame, time="day")
    late = frame.filter(pl.col("day") >= found.advice.since)
    passed = dict(late.group_by("group").agg((pl.col("s") < 0.5).mean()).rows())
    assert not found.parity["adverse"].any()
    assert f"{passed['B']:.1%}" in section(found)
    wrongly = late.filter(~pl.col("y"), group="B")["s"].ge(0.5).mean()
    assert said(found, "unequal_errors")[0].startswith(f"Today {wrongly:.0%} of")
    pack = text_of(html(found, template="validation"))
    assert re.search("No clear impact ratio under four-fifths.{0,20}Not so for group “B”", pack)


@pytest.mark.parametrize(
    ("spoilt", "settings"), [({"bias": 1}, {"explore": "group"}), ({"slope": 0.3}, {"by": "group"})]
)
def test_nobody_is_told_to_trust_a_model_less_for_a_protected_group(spoilt, settings):
    frame = applicants(group("A", 3000), group("B", 2000, **spoilt))
    assert (
        "Trust the model less"
        in summarise(review(frame, protected=(), favourable=None, **settings)).advice[1]
    )
    todo = summarise(review(frame, **settings)).advice[1]
    assert "Trust" not in todo and "errors by group reviewed" in todo


def test_a_ratio_just_under_four_fifths_is_not_rounded_up_to_it():
    def cells(name, passed):
        rows = {"group": name, "y": [True, False] * 2, "s": [0.1, 0.1, 0.9, 0.9]}
        return pl.DataFrame(rows | {"n": [passed] * 2 + [20_000 - passed] * 2})

    assert (
        "0.7999"
        in said(review(applicants(cells("A", 10_000), cells("B", 7999)), count="n"), "adverse_impact")[0]
    )
    assert not said(review(applicants(cells("A", 10_000), cells("B", 8000)), count="n"), "adverse_impact")


def test_after_a_change_of_scale_the_finding_says_which_days_it_is_about():
    frame = applicants(group("A", 6000), group("B", 3000, shift=1.2)).sample(fraction=1, shuffle=True, seed=0)
    week = pl.int_range(pl.len()) % 12
    late = pl.when(week >= 7).then(pl.col("s") / 3).otherwise("s")
    frame = frame.with_columns(s=late, day=pl.lit(date(2026, 1, 5)) + pl.duration(weeks=week))
    found = review(
        frame.with_columns(y=pl.col("y") & ((week < 7) | (pl.int_range(pl.len()) % 5 < 2))),
        time="day",
        cost="fp=1,fn=6",
    )
    assert found.advice.since
    assert found.advised_parity["n"].sum() == found.advice.advised.cases < len(frame)
    assert "since 23 February 2026" in said(found, "adverse_impact")[0]


def gates(frame=None, gate=None, **settings):
    found = review(frame, gate={"metric": "impact_ratio", "min": 0.8} | (gate or {}), **settings)
    return [(check.by, check.segment, check.met) for check in check_gates(found)], said(found, "gate_failed")


def test_a_gate_checks_each_group_of_each_protected_column():
    frame = applicants().with_columns(age=20 + pl.int_range(pl.len()) % 50)
    both = {"protected": ["group=A", "age:40"]}
    checks, (text,) = gates(frame, **both)
    assert checks == [("group", "B", False), ("group", None, True), ("age", None, True)]
    assert text.startswith("The impact ratio in group “B” is 0.5")
    assert gates(frame, {"by": "age"}, **both, by="age:30")[0] == [("age:40", None, True)]


def test_a_gate_fails_without_decisions_and_does_not_apply_to_one_group():
    assert gates(ALIKE.with_columns(pl.col("s") * 900))[0] == [("group", None, False)]
    assert gates(group("A", 500))[0] == [("group", None, None)]


@pytest.mark.parametrize(
    ("gate", "settings", "words"),
    [
        ({}, {"protected": ()}, "needs groups"),
        ({"min": 80}, {}, "four-fifths as 0.8"),
        ({"max_drop": 0.1}, {}, "min, max, by and model alone"),
        ({"by": "y"}, {}, "isn't a protected column"),
    ],
)
def test_a_gate_that_cannot_work_is_refused(gate, settings, words):
    with pytest.raises(InputError, match=words):
        gates(gate=gate, **settings)


CASES = {
    "advised": (applicants(), {"cost": "fp=1,fn=6"}, "Ratio if advised"),
    "alike": (ALIKE, {}, "No large gap was found"),
    "labels": (
        applicants().with_columns(pl.col("s") >= 0.5),
        {"score": None, "predicted": "s"},
        "Flags that are right",
    ),
    "no cut-off": (ALIKE.with_columns(pl.col("s") * 900), {}, "no decision yet"),
    "flag all": (
        applicants().with_columns(pl.col("s").shuffle(0)),
        {"cost": "fp=1,fn=90"},
        "would treat all cases alike",
    ),
    "one group": (group("A", 300), {}, "too small or too few"),
    "many": (ALIKE.with_columns(group=pl.int_range(pl.len()) % 30), {}, "Protected groups, at each"),
    "absent": (
        applicants(),
        {"protected": "group=A", "where": {"group": ["B", "C"]}},
        "was set as the reference",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_section_is_in_the_report_and_the_validation_pack(case):
    frame, settings, words = CASES[case]
    found = review(frame, **settings)
    page = text_of(html(found, template="validation", sections="fairness"))
    assert words in page
    assert "no legal verdict" in page
    assert "No clear impact ratio under four-fifths" in page
    assert not LEAKS.search(page)
    assert "fairness" in Report(found).sections


def test_the_chart_has_both_decisions():
    found = review(cost="fp=1,fn=6")
    drawn = found.chart("parity").to_json()
    assert all(
        f"{ratio:.2f}" in drawn
        for table in (found.parity, found.advised_parity)
        for ratio in table["impact_ratio"]
    )
