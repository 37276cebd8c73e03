import polars as pl
import pytest

import reportgen
from reportgen.document import tables
from reportgen.document.blocks import Table
from reportgen.document.report import Report
from tests.applicants import review
from tests.samples import predictions
from tests.streams import spoil, stream, watch


def standard_checks(evaluation):
    *_, table = (block for block in Report(evaluation).outline.section("checks") if isinstance(block, Table))
    return {demand.text: (result.text, evidence.text) for demand, result, evidence in table.rows}


@pytest.mark.parametrize("spoilt", [pl.lit(0.0), pl.col("s") / 10])
def test_a_model_whose_scores_are_broken_passes_no_check_of_them(spoilt):
    checks = standard_checks(watch(spoil(stream(weeks=8), 6, s=spoilt), cost="fp=1,fn=9"))
    assert checks.pop("Enough cases to judge")[0] == "Passed"
    assert checks.pop("No fault in the data")[0] == "Failed"
    assert "Passed" not in [result for result, _ in checks.values()]


@pytest.mark.parametrize(("threshold", "expected"), [(0.1, "Failed"), (0.999, "Passed")])
def test_the_limit_is_checked_even_where_flagging_nobody_costs_least(threshold, expected):
    frame = pl.DataFrame(
        {"y": [False, False, True] * 100, "a": [0.9, 0.05, 0.5] * 50 + [0.05, 0.05, 0.5] * 50}
    )
    found = reportgen.evaluate(
        frame, actual="y", score="a", threshold=threshold, max_false_positive_rate=0.1, cost="fp=1000,fn=1"
    )
    assert "limit_costs_more" in found.findings["code"]
    result, evidence = standard_checks(found)["Respects the limit"]
    assert (result, "breaks it" in evidence) == (expected, expected == "Failed")


def test_earlier_rows_pass_no_check_of_the_costs_after_a_fall():
    found = watch(stream(auc=[0.85] * 8 + [0.52] * 4), cost="fp=1,fn=4")
    assert found.advice.since and standard_checks(found)["Can do better than no model"][0] != "Passed"


def test_the_record_has_the_settings_that_change_labels_and_groups():
    frame = pl.DataFrame({"y": ["ill", "sick", "well", "?"] * 30, "s": [0.9, 0.7, 0.2, 0.5] * 30})
    given = {"positive": "ill", "relabel": {"sick": "ill"}, "unlabelled": "?"}
    relabelled = reportgen.evaluate(frame, actual="y", score="s", **given)
    assert set(given) <= set(dict(tables.settings(Report(relabelled))))
    assert {"protected", "favourable"} <= set(dict(tables.settings(Report(review()))))


def test_the_appendix_holds_breakdowns_whose_long_names_shorten_alike():
    first, second = (f"customer_segment_at_the_time_{part}_of_the_monthly_scoring" for part in "ab")
    frame = predictions().with_columns(
        pl.col("region").alias(first), ("Far " + pl.col("region")).alias(second)
    )
    found = reportgen.evaluate(frame, actual="y", score="a", by=[first, second], template="validation")
    listed = [block for block in Report(found).outline.section("appendix") if isinstance(block, Table)]
    own = [table for table in listed if table.caption.startswith("By customer")]
    assert len({table.caption for table in own}) == 2
    assert {"West", "Far West"} <= {cell.text for table in own for row in table.rows for cell in row}
