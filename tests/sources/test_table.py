"""Models compared like for like, selections, and outcomes that arrive later."""

from datetime import date

import polars as pl
import pytest

from reportgen.errors import InputError
from tests.sources.helpers import CUSTOMER_ROLES, ROLES, column, content, customers, load, read, refusal

STACKED = {**ROLES, "model": "m", "id": "id"}


def stacked(*rows, extra=()):
    return pl.DataFrame(list(rows), schema=["m", "id", "y", "s", *extra], orient="row")


def test_side_by_side_a_row_that_one_model_lacks_is_left_out_for_all():
    frame = pl.DataFrame({"y": [1, 0, None, 1], "a": [0.9, None, None, 0.8], "b": [7.0, 2.0, 1.0, None]})
    found = read(frame, actual="y", score=["a", "b"])
    assert [rows["score"].to_list() for rows in found.rows.values()] == [[0.9], [7.0]]
    told = found.description
    assert (told.paired, told.rows_used, told.excluded) == (
        True,
        1,
        {"missing outcome": 1, "missing score": 2},
    )
    assert [model.is_probability for model in told.models] == [True, False]


def test_a_model_with_no_score_at_all_is_refused_by_name():
    frame = pl.DataFrame({"y": [1, 0], "a": [0.9, 0.1], "b": [None, None]})
    assert "'b'" in refusal(frame, actual="y", score=["a", "b"])


def test_one_score_and_one_label_are_one_model():
    (model,) = read(pl.DataFrame({"y": [1], "s": [0.2], "p": [1]}), **ROLES, predicted="p").description.models
    assert (model.name, model.has_score, model.has_predicted) == ("s", True, True)


@pytest.mark.parametrize("seed", range(5))
def test_stacked_models_with_the_same_ids_are_the_models_side_by_side(seed):
    wide = customers(seed).select(id="customer", y="churned", a="score", b=pl.col("score").reverse())
    long = wide.unpivot(["a", "b"], index=["id", "y"], variable_name="m", value_name="s")
    found = read(long.sample(fraction=1, shuffle=True, seed=seed), **STACKED)
    expected = read(wide, actual="y", score=["a", "b"])
    assert found.description.paired
    assert all(found.rows[name].equals(expected.rows[name]) for name in "ab")
    assert found.description.rows_used == 2 * expected.description.rows_used


def test_stacked_models_are_unpaired_without_ids_or_with_different_ones():
    frame = stacked(("a", 1, 1, 0.9), ("a", 2, 0, 0.1), ("b", 1, 1, 0.8), ("b", 3, 0, None))
    for found in (read(frame, **STACKED), read(frame, **ROLES, model="m")):
        assert (found.description.paired, [len(rows) for rows in found.rows.values()]) == (False, [2, 1])


def test_cases_that_weigh_differently_under_two_models_are_not_paired():
    frame = stacked(("a", 1, 1, 0.9, 1), ("b", 1, 1, 0.8, 2), extra=["w"])
    assert not read(frame, **STACKED, weight="w").description.paired


def test_an_id_that_is_scored_in_each_period_pairs_by_id_and_day():
    rows = [(m, 1, y, 0.4, day) for m in "ab" for y, day in ((0, "2026-01-01"), (1, "2026-02-01"))]
    assert read(stacked(*rows, extra=["t"]), **STACKED, time="t").description.paired
    assert "more than one row" in refusal(stacked(*rows, extra=["t"]), **STACKED)


def test_an_id_with_two_outcomes_is_refused():
    frame = stacked(("a", 7, 1, 0.9), ("a", 8, 1, 0.9), ("b", 7, 0, 0.8))
    assert "'7' has the outcome '1' for 'a' but '0' for 'b'" in refusal(frame, **STACKED)


def test_a_selection_is_the_table_of_its_rows_alone():
    frame = customers(rows=300)
    window = date(2026, 1, 10), date(2026, 2, 20)
    table = load(frame, ["region"], **CUSTOMER_ROLES)
    found = table.select({"region": ["na"]}, window)
    alone = read(frame.filter(pl.col("region") == "NA", pl.col("day").is_between(*window)), **CUSTOMER_ROLES)
    assert content(found) == content(alone)
    assert found.rows["score"].schema == alone.rows["score"].schema
    assert (found.description.filters, found.description.provenance()) == ({"region": ("NA",)}, [])
    assert table.last_day() == frame["day"].max()


def test_a_selection_keeps_the_classes_and_drops_a_model_with_no_rows_there():
    frame = stacked(("a", 1, 0, 0.4, "W"), ("a", 2, 1, 7.0, "E"), ("b", 2, 1, 0.8, "E"), extra=["g"])
    told = load(frame, ["g"], **STACKED).select({"g": ["W"]}).description
    assert ([(m.name, m.is_probability) for m in told.models], told.positive) == ([("a", False)], "1")


def test_a_model_that_scored_nothing_in_a_window_leaves_the_others_their_rows():
    frame = pl.DataFrame({"y": 1, "t": ["2026-01-01", "2026-02-01"], "old": 0.9, "new": [None, 0.8]})
    found = load(frame, actual="y", score=["old", "new"], time="t").select(window=(date(2026, 1, 1),) * 2)
    assert (list(found.rows), found.description.rows_used) == (["old"], 1)
    assert found.description.absent == ("new",)


def test_a_selection_with_no_match_is_an_error_that_names_no_other_segment():
    table = load(customers(), ["region"], **CUSTOMER_ROLES)
    with pytest.raises(InputError, match="no rows where 'region' is 'North'") as caught:
        table.select({"region": ["North"]})
    assert "Paulo" not in str(caught.value)
    with pytest.raises(InputError, match="no rows where"):
        table.select({"region": []})
    with pytest.raises(InputError, match="Its last day is 2026-03"):
        table.select(window=(date(2027, 1, 1), date(2027, 1, 7)))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([7, 8, 9], ["9", " 7"]),
        (["007", "008", "009"], [9, 7]),
        (["7", "8", "9"], [9.0, 7.0]),
        (["07", "7", "9"], ["9", "07"]),
    ],
)
def test_outcomes_match_however_each_side_stores_its_ids(ours, theirs, tmp_path):
    pl.DataFrame({"ID": theirs, "y": [0, 1], "g": ["b", "a"]}).write_parquet(tmp_path / "later.parquet")
    frame = pl.DataFrame({"id": ours, "s": [0.7, 0.8, 0.9], "y": None})
    found = read(frame, **ROLES, id="id", by="g", outcomes=tmp_path / "later.parquet")
    assert (found.rows["s"].rows(), found.description.excluded) == (
        [(1, 0.7, "a"), (0, 0.9, "b")],
        {"no outcome yet": 1},
    )


def test_outcomes_join_to_stacked_models_and_messy_files(save):
    predictions = save("m,id,s\na,1,.9\n\nb,1,.8\na,2,.1\nb,2,.2\n")
    outcomes = save("Outcomes\nid;y\n1;yes\n;\n2;no\n3;no\n", "later.csv")
    table = load(predictions, **STACKED, outcomes=outcomes)
    found = table.select()
    assert (found.description.paired, found.description.rows_read, column(found, "actual")) == (
        True,
        4,
        [1, 0],
    )
    assert table.files == (predictions, outcomes)


@pytest.mark.parametrize(
    ("predictions", "outcomes", "words"),
    [
        ("1,.9\n", "1,1\n2,0\n1,1\n", "later.csv, row 4: the id '1' in column 'id' is a duplicate"),
        ("1,.9\n1.0,.8\n", "1,1\n", "input.csv, row 3: the id '1.0'"),
        ("1,.9\n,.8\n", "1,1\n", "row 3: column 'id' has no value"),
        ("A1,.9\n", "1,1\n", "No id in input.csv (such as 'A1')"),
    ],
)
def test_a_join_that_would_miscount_is_refused(predictions, outcomes, words, save):
    later = save(f"id,y\n{outcomes}", "later.csv")
    assert words in refusal(save(f"id,s\n{predictions}"), **ROLES, id="id", outcomes=later)


def test_ids_that_a_float_has_rounded_are_refused(save):
    frame = pl.DataFrame({"id": [float(2**53 + 1)], "s": [0.9]})
    assert "last digits are lost" in refusal(frame, **ROLES, id="id", outcomes=save(f"id,y\n{2**53},1\n"))
