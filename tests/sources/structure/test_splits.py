import polars as pl
import pytest

from reportgen import evaluate
from tests.real_tables import cases, parts
from tests.sources.helpers import ROLES, read, refusal, said


def table(column, *values):
    """The nth value is on n times ten rows."""
    labels = [value for n, value in enumerate(values, 1) for _ in range(10 * n)]
    return cases(len(labels)).with_columns(pl.Series(column, labels))


@pytest.mark.parametrize(
    ("column", "values", "rows"),
    [
        ("split", ("train", "test"), 20),
        ("Partition", ("Holdout", "Training", "Validation"), 10),
        ("data_set", ("TRAIN", "val"), 20),
        ("dataSplit", ("dev", "test"), 20),
        ("sample", ("in-sample", "out_of_time"), 20),
        ("fold", ("train", "held out"), 20),
        ("is_train", (False, True), 10),
        ("is_training", (1, 0), 20),
    ],
)
def test_a_split_is_recognised_by_its_name_and_values(column, values, rows):
    found = read(table(column, *values), **ROLES)
    assert found.description.rows_used == rows
    assert f"“{column}” marks the" in said(found)[0]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("split", ("control", "test")),
        ("stage", ("dev", "test", "prod")),
        ("mode", ("train", "bus", "car")),
        ("vehicle", ("train", "test")),
        ("split", (0, 1)),
        ("is_test", (True, False)),
        ("split", ("test",)),
    ],
)
def test_a_column_that_may_be_something_else_is_left_alone(column, values):
    frame = table(column, *values)
    found = read(frame, **ROLES).description
    assert (found.rows_used, found.notes) == (len(frame), ())


def test_a_named_split_may_have_any_name_or_be_a_yes_or_no():
    assert read(table("vehicle", "train", "test"), **ROLES, split="vehicle").description.rows_used == 20
    assert read(table("is_test", True, False), **ROLES, split="is_test").description.rows_used == 10


@pytest.mark.parametrize("column", ["not_train", "non_test", "train_test"])
def test_a_yes_or_no_whose_name_leaves_doubt_is_no_split(column):
    assert f"--where {column}=VALUE" in refusal(table(column, True, False), **ROLES, split=column)


def test_doubt_about_the_held_out_rows_is_refused():
    assert "'calib'" in refusal(table("split", "train", "calib", "test"), **ROLES)
    assert "'other'" in refusal(table("split", "train", "other"), **ROLES)
    assert "--where part=VALUE" in refusal(table("part", "A", "B"), **ROLES, split="part")
    assert "no test or validation" in refusal(table("split", "train"), **ROLES, split="split")
    assert "'set', 'split'" in refusal(table("split", "train", "test").with_columns(set="split"), **ROLES)
    assert "--split and --by" in refusal(table("split", "train", "test"), **ROLES, split="split", by="split")


def test_rows_that_are_only_scored_raise_no_doubt_about_the_split():
    frame = table("split", "train", "test", "live")
    frame = frame.with_columns(y=pl.when(pl.col("split") != "live").then("y"))
    assert read(frame, **ROLES).description.rows_used == 20
    assert "'live'" in refusal(frame, **ROLES, missing_outcome="negative")


def test_rows_outside_every_part_are_left_out_and_the_note_says_so():
    found = read(table("split", "train", "test", None), **ROLES)
    assert found.description.rows_used == 20 and "no value in that column" in said(found)[0]


@pytest.mark.parametrize(
    ("settings", "rows", "warns"),
    [({"split": "none"}, 500, False), ({"by": "split"}, 500, True), ({"where": "split=train"}, 300, True)],
)
def test_a_job_that_asks_for_training_rows_gets_them(settings, rows, warns):
    found = evaluate(parts(train=cases(300), test=cases(200, 1)), **ROLES, **settings)
    assert found.data["rows_used"] == rows
    assert ("training_rows" in found.findings["code"]) == warns


def test_a_reader_that_fetches_only_some_columns_fetches_the_split():
    frame = parts(train=cases(300), test=cases(200, 1)).to_pandas()
    assert read(frame, **ROLES).description.rows_used == 200


def test_stacked_models_stay_paired_where_ids_start_again_in_each_part():
    frame = parts(train=cases(300).with_row_index("id"), test=cases(200, 1).with_row_index("id"))
    found = read(parts("m", a=frame, b=frame), **ROLES, model="m", id="id").description
    assert (found.paired, found.rows_used, found.cluster_name) == (True, 400, None)
