import sqlite3

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import reportgen
from reportgen.errors import InputError
from tests.explored import PLANTED, customers, explored, one_blind_spot

ROW = pl.int_range(pl.len())


def columns(frame, **settings):
    description = explored(frame, **settings).description
    return {column.name: column for column in description.explored}, description.unexplored


def test_all_skips_what_cannot_describe_a_group_and_says_why():
    frame = customers(3_000).with_columns(
        order_id=ROW // 2,
        serial=ROW * 7 + 100,
        remark=pl.format("called about bill {}", ROW),
        country=pl.lit("NO"),
        opened=pl.col("t").cast(pl.String),
        is_correct=(pl.col("s") > 0.5) == (pl.col("y") == 1),
        tags=pl.concat_list("plan"),
        loss=pl.col("y") * 100,
        w=1.0 + ROW % 3,
    )
    found, skipped = columns(frame, weight="w", cost="fp=1,fn=loss")
    assert list(found) == ["plan", "channel", "age", "income"]
    assert skipped == {
        **dict.fromkeys(("order_id", "serial"), "id"),
        **dict.fromkeys(("t", "opened"), "date"),
        "remark": "many_values", "country": "one_value", "is_correct": "outcome", "tags": "nested",
    }  # fmt: skip


def test_values_are_spelt_as_segments_are_and_rare_ones_share_a_level():
    frame = customers(3_000).with_columns(
        plan=pl.when(ROW % 10 == 0).then(pl.col("plan").str.to_uppercase() + " ").otherwise("plan"),
        zip_code=ROW % 80 + 10_000,
        children=(ROW % 3).cast(pl.Float64),
        coupon=pl.when(ROW % 2 == 0).then(True),
    )
    found, _ = columns(frame)
    assert found["plan"].values == ("fixed", "flex", "green")
    assert found["children"].values == ("0", "1", "2")
    assert len(found["coupon"].values) == 1
    assert (len(found["zip_code"].values), found["zip_code"].has_rarer) == (50, True)
    assert found["age"].banding.edges == (30, 40, 50, 60)


def test_names_may_be_listed_repeated_or_added_to_all():
    frame = customers(500).with_columns(value=pl.col("age") * 2.5).rename({"channel": "a,b"})
    assert list(columns(frame, explore=["Plan, age", "a,b", "plan"])[0]) == ["plan", "age", "a,b"]
    assert "value" in columns(frame, explore=["all", "value"], cost="fp=1,fn=value")[0]


def test_arrays_may_be_explored():
    frame = one_blind_spot()
    arrays = {name: frame[name].to_numpy() for name in ("plan", "channel")}
    found = reportgen.evaluate(actual=frame["y"].to_numpy(), score=frame["s"].to_numpy(), explore=arrays)
    assert found.blind_spots["segment"].to_list() == [PLANTED]


def test_every_format_gives_the_same_search(tmp_path):
    frame = (
        one_blind_spot(4_000, shift=1.6).drop("t").with_columns(income=pl.when(ROW % 9 > 0).then("income"))
    )
    expected = explored(frame)
    frame.write_csv(tmp_path / "de.csv", separator=";", decimal_comma=True, null_value="NA")
    with (tmp_path / "de.csv").open("a") as file:
        file.write(";;;;;\n")
    with sqlite3.connect(tmp_path / "rows.db") as database:
        frame.to_pandas().to_sql("rows", database, index=False)
    database.close()
    for source in (tmp_path / "de.csv", tmp_path / "rows.db", frame.to_pandas()):
        found = explored(source)
        assert found.description.explored == expected.description.explored
        assert found.data == expected.data
        assert_frame_equal(found.blind_spots, expected.blind_spots)


def test_a_filter_leaves_no_trace_of_other_rows():
    frame = customers(2_000).with_columns(
        channel=pl.when(plan="flex").then(pl.lit("secret")).otherwise("channel"),
        income=pl.when(plan="flex").then(1e9).otherwise("income"),
    )
    own = frame.filter(plan="green")
    assert columns(frame, where="plan=green") == columns(own)


@pytest.mark.parametrize(
    ("explore", "words"),
    [("plan,chanel", "no column 'chanel'.*'channel'"), ("y", "holds the outcome"), ("s", "or a prediction")],
)
def test_a_column_that_cannot_be_explored_is_refused(explore, words):
    with pytest.raises(InputError, match=words):
        explored(customers(200), explore=explore)


def test_too_many_columns_are_refused(monkeypatch):
    monkeypatch.setattr("reportgen.sources.limits.EXPLORED", 3)
    with pytest.raises(InputError, match="More than 3 columns"):
        explored(customers(200))


def test_a_table_with_nothing_to_explore_still_gives_a_report():
    found = explored(customers(200).select("y", "s").with_columns(empty=np.nan))
    assert found.description.explored == ()
    assert found.advice.checks[-1].status == "not_checked"


def test_all_prints_nobodys_name_or_address_unless_the_column_is_named():
    personal = {
        "CustomerName": pl.format("Person {}", ROW % 30),
        "last_name": pl.format("Family {}", ROW % 30),
        "handled_by": pl.format("agent{}@example.com", ROW % 2),
        "home_address": pl.format("{} High Street", ROW % 40),
        "patient_id": ROW % 25,
    }
    frame = customers(3_000).with_columns(
        **personal, product_name=pl.format("Tariff {}", ROW % 4), has_phone=ROW % 3 == 0
    )
    found, skipped = columns(frame, cluster="age")
    assert {name for name, why in skipped.items() if why == "personal"} == set(personal)
    assert {"product_name", "has_phone"} <= set(found)
    assert "handled_by" in columns(frame, cluster="age", explore=["all", "handled_by"])[0]


def cycled(*values):
    return pl.lit(pl.Series(values)).gather(ROW % len(values))


def test_all_knows_people_by_the_values_whatever_the_heading():
    people = [
        cycled("Anna Weber", "Tom Okafor", "Chidi Eze"),
        cycled("weber, anna", "okafor, tom"),
        cycled("MariaL", "PeterK", "ZoranM"),
        cycled("J. Novak", "K. Osei", "system"),
        cycled("Dr Osei", "none"),
        cycled(
            *(
                f"{first} {last}"
                for first in ("Chidi", "Zoran", "Aroha", "Teuku")
                for last in ("Eze", "Ng", "Oz", "Ra")
            )
        ),
        pl.format("+44 7700 9001{}", ROW % 30 + 10),
        pl.format("(212) 555-01{}", ROW % 30 + 10),
        2_125_550_101 + ROW % 12,
        pl.format("{} Mill Lane", ROW % 30),
        pl.format("Gartenstraße {}", ROW % 30),
        pl.format("192.0.2.{}", ROW % 30),
        pl.format("xq{}", ROW % 200),
    ]
    things = [
        cycled("Credit Card", "Bank Transfer", "Direct Debit"),
        cycled("New York", "San Jose", "Los Angeles", "Boston"),
        cycled("10000-49999", "50000-100000"),
        cycled("2.10.1.4", "2.11.0.1", "2026.01.05"),
        cycled(0.123456789012, 0.987654321098),
        1_700_000_001 + ROW % 500 * 977,
    ]
    added = {f"a{n}": one for n, one in enumerate(people)} | {f"t{n}": one for n, one in enumerate(things)}
    found, skipped = columns(customers(3_000).with_columns(**added))
    assert {name for name, why in skipped.items() if why == "personal"} == {n for n in added if n[0] == "a"}
    assert {name for name in added if name[0] == "t"} <= set(found)


def test_a_value_that_is_one_cluster_is_in_effect_one_person():
    frame = customers(3_000).with_columns(home=ROW % 40, tag=pl.format("xq{}", ROW % 40), side=ROW % 4)
    found, skipped = columns(frame, cluster="home")
    assert skipped["tag"] == "personal" and "side" in found
