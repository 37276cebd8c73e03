import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.special import expit, logit, softmax
from statsmodels.stats.proportion import proportion_confint

from benchmarks.explored import Design
from reportgen.errors import InputError
from reportgen.wording.summary import summarise
from tests.explored import PLANTED, customers, explored, in_planted, one_blind_spot, two_blind_spots

IS_PLANTED = (pl.col("plan") == "flex") & (pl.col("channel") == "door")


def named(frame, **settings):
    return explored(frame, **settings).blind_spots.select("segment", "kind").rows()


def test_a_sound_model_has_none_even_where_cases_are_hard():
    def said(c):
        return np.where(in_planted(c), 0.1 * c["said"], c["said"])

    found = explored(customers(true=said, said=said))
    assert found.blind_spots.is_empty()
    assert found.test("blind_spots", "s")["value"] > 500
    assert ("blind_spots", "passed") in [(check.code, check.status) for check in found.advice.checks]


@pytest.mark.parametrize(("shift", "kind"), [(1.2, "more_positives"), (-1.5, "fewer_positives")])
def test_a_planted_group_is_named_once_with_its_own_counts(shift, kind):
    frame = one_blind_spot(shift=shift)
    (spot,) = explored(frame).blind_spots.rows(named=True)
    own = frame.filter(IS_PLANTED)
    assert (spot["segment"], spot["kind"], spot["n"], spot["observed"]) == (
        PLANTED,
        kind,
        len(own),
        own["y"].sum(),
    )
    # Over all the rows, a score stands for a ninth of the way to the group's own chance.
    true = expit(logit(own["s"].to_numpy()) + shift).sum()
    assert spot["expected"] == pytest.approx(own["s"].sum() * 8 / 9 + true / 9, rel=0.06)


def test_two_causes_are_both_named_and_random_scores_are_overconfident():
    frame = two_blind_spots()
    spots = explored(frame).blind_spots
    assert set(spots.select("segment", "kind").rows()) == {
        (PLANTED, "more_positives"),
        ("age: 60 and over", "overconfident"),
    }
    own = frame.filter(pl.col("age") >= 60)
    upper = own.filter(pl.col("s") > pl.median("s"))["y"].sum()
    assert spots.filter(kind="overconfident")["observed_upper"].item() == pytest.approx(upper, abs=2)


def test_a_large_group_is_named_by_one_column_and_casts_no_doubt_on_the_rest():
    frame = customers(40_000, true=lambda c: c["said"] + 1.5 * (c["plan"] == "green"))
    assert named(frame) == [("plan: green", "more_positives")]


def test_neighbouring_bands_are_named_as_one():
    frame = customers(20_000, true=lambda c: c["said"] + 1.0 * ((c["age"] >= 30) & (c["age"] < 50)))
    assert named(frame) == [("age: 30 to 49", "more_positives")]


def test_missing_values_are_a_group():
    frame = one_blind_spot().with_columns(age=pl.when(~IS_PLANTED).then("age"))
    assert named(frame, explore="age") == [("age: (missing)", "more_positives")]


def test_a_clear_but_slight_gap_is_none_nor_is_a_lucky_part_of_it():
    frame = customers(150_000, true=lambda c: c["said"] + 0.4 * (c["plan"] == "green"))
    assert named(frame) == []


@pytest.mark.parametrize("written", [pl.col("s") ** 3, 600 + 50 * (pl.col("s") / (1 - pl.col("s"))).log()])
def test_the_scale_of_the_scores_makes_no_blind_spot_and_hides_none(written):
    assert named(customers().with_columns(s=written)) == []
    assert named(one_blind_spot().with_columns(s=written)) == [(PLANTED, "more_positives")]


def test_counts_are_repeated_rows_and_the_unit_of_weights_changes_nothing():
    frame = (
        one_blind_spot(3_000, shift=1.6)
        .with_columns(pl.col("s").round(1))
        .select("y", "s", "plan", "channel")
    )
    plain = explored(frame).blind_spots
    assert len(plain) == 1
    assert_frame_equal(explored(frame.group_by(frame.columns).len(), count="len").blind_spots, plain)
    weighted = explored(frame.with_columns(w=100.0), weight="w").blind_spots
    assert weighted["observed"].item() == 100 * plain["observed"].item()
    assert weighted["effective_n"].item() == pytest.approx(plain["n"].item(), rel=0.1)


def test_copies_of_a_case_count_once_in_clusters_and_in_repeats():
    def copied(frame):
        return pl.concat(frame.with_row_index("case").with_columns(copy=n) for n in range(8)).drop("t")

    sound = copied(customers(2_500))
    assert named(sound, explore="plan,channel,age")
    flawed = one_blind_spot(5_000, shift=1.4)
    for settings in ({"cluster": "case"}, {"id": "case", "repeat": "copy"}):
        assert named(sound, **settings) == []
        (spot,) = explored(copied(flawed), **settings).blind_spots.rows(named=True)
        assert spot["segment"] == PLANTED
        assert spot["effective_n"] == pytest.approx(len(flawed.filter(IS_PLANTED)), rel=0.3)


def test_clusters_that_share_their_luck_and_their_columns_make_none():
    design, random = Design(10_000, 6, clusters=100), np.random.default_rng(0)
    frame = design.rows(random)
    assert named(frame.drop("household"))
    assert named(frame, cluster="household") == []


def test_only_the_test_rows_are_searched():
    parts = [
        one_blind_spot().with_columns(split=pl.lit("train")),
        customers(seed=3).with_columns(split=pl.lit("test")),
    ]
    found = explored(pl.concat(parts))
    assert found.blind_spots.is_empty()
    assert "split" not in [column.name for column in found.description.explored]


def test_pending_rows_are_not_searched():
    is_young = (pl.col("t") >= pl.date(2026, 8, 1)) & IS_PLANTED
    frame = customers(12_000).with_columns(y=pl.when(is_young).then(1).otherwise("y"))
    assert named(frame, time="t", outcome_delay="61 days", as_of="2026-10-01") == []


def test_after_a_fall_the_rows_that_describe_today_are_searched():
    frame = customers(20_000, true=lambda c: np.where(c["is_late"] & (c["plan"] == "green"), -1, c["said"]))
    found = explored(frame, time="t")
    assert found.advice.action == "retrain"
    today = frame.filter(pl.col("t") >= found.advice.since, plan="green")
    assert found.blind_spots.select("segment", "kind", "n").row(0) == (
        "plan: green",
        "overconfident",
        len(today),
    )


def test_data_that_fails_a_check_is_not_searched():
    found = explored(one_blind_spot().with_columns(s=1 - pl.col("s")))
    assert found.advice.action == "fix_scores"
    assert found.blind_spots.is_empty() and not found.test("blind_spots", "s")


def test_each_model_has_its_own_side_by_side_or_stacked():
    frame = one_blind_spot().with_columns(wise=1 / (1 + (1 / pl.col("s") - 1) * (-1.2 * IS_PLANTED).exp()))
    beside = explored(frame, score=["s", "wise"]).blind_spots
    assert beside.select("model", "segment").rows() == [("s", PLANTED)]
    stacked = frame.with_row_index("id").unpivot(
        ["s", "wise"], index=["id", "y", "plan", "channel", "age", "income"]
    )
    assert_frame_equal(explored(stacked, score="value", model="variable", id="id").blind_spots, beside)


def test_many_classes_are_taken_against_the_rest_and_a_cause_is_told_once():
    frame, random = customers(9_000), np.random.default_rng(0)
    said = random.normal(size=(len(frame), 3))
    frame = frame.drop("s").with_columns(**dict(zip("abc", softmax(said, axis=1).T, strict=True)))
    for shift, expected in ((0, []), (1.5, [("b", PLANTED, "more_positives")])):
        true = said + np.outer(frame.select(IS_PLANTED), [0, shift, 0])
        actual = np.array(list("abc"))[(true + random.gumbel(size=said.shape)).argmax(axis=1)]
        found = explored(frame.with_columns(y=actual), score=[], class_score={name: name for name in "abc"})
        assert found.blind_spots.select("class", "segment", "kind").rows() == expected


@pytest.mark.parametrize("miss", [50, "value"])
def test_the_price_is_what_the_true_chances_would_save(miss):
    frame = one_blind_spot(60_000).with_columns(value=pl.col("age") * 1.0 + 5)
    own = frame.filter(IS_PLANTED)
    said, stake = own["s"].to_numpy(), own["value"].to_numpy() if miss == "value" else miss
    true = expit(logit(said) + 1.2)
    usual = (8 * said + true) / 9

    def cost(chances):
        return np.where(chances * stake > (1 - chances) * 10, (1 - true) * 10, true * stake).sum()

    worth = explored(frame, explore="plan,channel", cost={"fp": 10, "fn": miss}).blind_spots["worth"].item()
    assert worth == pytest.approx(cost(usual) - cost(true), rel=0.2)


def test_a_list_or_a_limit_leaves_it_unpriced():
    assert explored(one_blind_spot(), cost="fp=1,fn=5", top=500).blind_spots["worth"].to_list() == [None]


def test_labels_alone_are_refused_and_two_scores_are_not_searched():
    frame = one_blind_spot().with_columns(s=(pl.col("s") > 0.5).cast(int))
    with pytest.raises(InputError, match="`explore=` needs scores"):
        explored(frame, score=[], predicted="s")
    assert explored(frame).advice.checks[-1].status == "not_checked"


@pytest.mark.parametrize(
    ("share", "loss", "settings", "is_headline"),
    [
        (0.006, 1, {"cost": "fp=1,fn=1"}, False),
        (0.006, 1, {"threshold": 0.3}, False),
        (0.006, 1, {"cost": "fp=1,fn=1", "explore": (), "by": "plan"}, False),
        (0.006, 40, {"cost": "fp=loss,fn=loss"}, True),
        (0.06, 1, {"cost": "fp=1,fn=1"}, True),
    ],
)
def test_a_flaw_heads_the_page_only_with_a_share_of_the_cases_or_of_the_harm(
    share, loss, settings, is_headline
):
    frame = customers(
        40_000,
        change=lambda c: c | {"plan": np.where(c["luck"] < share, "old", c["plan"])},
        true=lambda c: np.where(c["plan"] == "old", -0.8, c["said"]),
    ).with_columns(loss=pl.when(plan="old").then(loss).otherwise(1))
    frame = frame.drop("t") if "loss" in settings.get("cost", "") else frame.drop("t", "loss")
    found = explored(frame, **settings)
    page = summarise(found)
    assert found.advice.action == "keep"
    assert page.headline.startswith("Keep the model as it is") != is_headline
    assert "“old”" in page.worth_knowing[0].text and "“old”" in page.advice[1]


def test_a_spot_has_wilson_s_intervals_for_itself_and_its_halves():
    for spot in explored(two_blind_spots()).blind_spots.rows(named=True):
        upper = spot["observed_upper"]
        parts = {"": (spot["observed"], 1), "_upper": (upper, 0.5), "_lower": (spot["observed"] - upper, 0.5)}
        for part, (positives, share) in parts.items():
            size = spot["effective_n"] * share
            ends = proportion_confint(positives / (spot["n"] * share) * size, size, method="wilson")
            assert (spot[f"low{part}"], spot[f"high{part}"]) == pytest.approx(ends)


@pytest.mark.parametrize("settings", [{"weight": "w"}, {"cluster": "home"}])
def test_every_run_gives_the_same_digits(settings):
    frame = one_blind_spot().with_columns(w=1 + pl.col("s"), home=pl.int_range(pl.len()) // 2)
    frame = pl.concat(frame.iter_slices(1_000), rechunk=False)
    first, second = (explored(frame, cost="fp=1.1,fn=5.3", **settings).blind_spots for _ in range(2))
    assert len(first) and first.equals(second)
