import polars as pl
import pytest

from reportgen.wording.summary import summarise
from tests.document.pages import LEAKS, html, text_of
from tests.explored import customers, explored, in_planted, one_blind_spot, two_blind_spots


def test_page_one_has_the_dearest_with_its_price_and_the_same_advice():
    settings = {"cost": "fp=10,fn=50", "currency": "$", "words": "cases=customers,positives=churners"}
    found = explored(frame := two_blind_spots(), **settings)
    spot, page = found.blind_spots.row(0, named=True), summarise(found)
    assert spot["worth"] == found.blind_spots["worth"].max()
    aside = page.worth_knowing[0].text
    assert f"{spot['n']:,.0f} customers with {spot['column']} “{spot['value']}”" in aside
    assert "Mending it would gain about $" in aside and aside.endswith("It has one more blind spot.")
    plain = explored(frame, explore=[], **settings)
    assert (found.advice.action, found.advice.advised) == (plain.advice.action, plain.advice.advised)
    assert page.advice[1].startswith(summarise(plain).advice[1])


def test_a_model_that_is_kept_is_not_called_fine_as_it_is():
    found = explored(one_blind_spot(), cost="fp=10,fn=10", threshold=0.44, cases_per_year=80_000)
    page = summarise(found)
    assert (found.advice.action, page.headline) == (
        "keep",
        "Keep the model for now: it has a blind spot to mend",
    )
    assert "a year" in page.worth_knowing[0].text


def test_a_large_one_that_costs_next_to_nothing_stays_out_of_the_headline():
    found = explored(one_blind_spot(50_000, shift=0.6), cost="fp=10,fn=300", threshold=0.032)
    page, spot = summarise(found), found.blind_spots.row(0, named=True)
    assert spot["n"] > 5_000 and spot["worth"] < 0.005 * found.advice.today.cost
    assert page.headline.startswith("Keep the model as it is")
    assert "blind spot" in page.worth_knowing[0].text


@pytest.mark.parametrize(
    "leak",
    [
        pl.col("y"),
        (pl.col("y") == 1) ^ (pl.int_range(pl.len()) % 12 == 0),
        (pl.col("y") - pl.col("s")).abs(),
    ],
)
def test_a_column_that_gives_the_outcome_away_is_doubted_and_not_priced(leak):
    page = summarise(explored(customers(4_000).with_columns(later=leak), cost="fp=10,fn=10"))
    assert "known before the outcome was." in page.worth_knowing[0].text
    assert "would gain" not in page.worth_knowing[0].text
    assert page.headline == "Keep the model for now: it may have a blind spot"
    assert "leaks into later" in page.advice[1] and "Trust" not in page.advice[1]


def test_an_all_clear_names_its_model_and_does_not_cover_todays():
    def true(c):
        return c["said"] + 1.5 * in_planted(c)

    frame = customers(true=true, said=true).with_columns(
        old=customers(said=lambda c: c["said"] - c["other"])["s"]
    )
    page = summarise(explored(frame, score=["old", "s"], champion="old", cost="fp=1,fn=3"))
    line = "A search of 4 columns found no blind spot in s. old has at least one."
    assert line in [check.text for check in page.checks]


@pytest.mark.parametrize("seed", range(4))
def test_of_two_halves_the_one_whose_probabilities_are_wrong_is_named(seed):
    frame = customers(4_000, seed, lambda c: c["said"] + (c["age"] >= 45) * (-1) ** seed)
    found = explored(frame.with_columns(is_older=pl.col("age") >= 45), explore="is_older")
    assert found.blind_spots["value"].to_list() == ["true"]


def test_the_section_says_when_no_column_was_left_to_explore():
    found = explored(customers(2_000).select("y", "s", "t"))
    assert "None of the columns could be explored." in text_of(html(found, sections="blind_spots"))


def test_the_section_has_each_spot_and_what_was_left_out_and_users_text_stays_text():
    frame = two_blind_spots().with_columns(
        pl.col("plan").replace("flex", "<b>{x}"), income=pl.col("age") * 1e3
    )
    found = explored(frame.drop("age"), number_format="1.234,5")
    page = html(found, sections="blind_spots")
    assert "<b>{x}" not in page
    for words in (
        "has 2 blind spots",
        "plan “<b>{x}” and channel “door”",
        "“60.000 and over”",
        "as dates: t.",
    ):
        assert words in text_of(page)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows, "No blind spot was found"),
        (lambda rows: rows.head(120), "No group of the explored columns is large enough"),
        (lambda rows: rows.with_columns(s=1 - pl.col("s")), "has to wait for sound and sufficient data"),
        (lambda rows: rows.with_columns(pl.col("s").round()), "needs more than two different scores"),
    ],
)
def test_the_section_tells_none_found_from_not_searched(change, words):
    text = text_of(html(explored(change(customers(2_000)), explore="plan,channel"), sections="blind_spots"))
    assert words in text and not LEAKS.search(text)
