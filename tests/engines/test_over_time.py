from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from reportgen.errors import InputError
from tests.streams import in_regions, in_west, spoil, stream, watch, week


def test_faults_and_a_change_of_mix_are_found_as_in_memory(engine, binned):
    sizes = np.array([200] * 6 + [800] * 6)
    easy = stream(1, size=1000 - sizes, auc=0.92).with_columns(kind=pl.lit("easy"))
    frame = pl.concat([easy, stream(2, size=sizes, auc=0.68).with_columns(kind=pl.lit("hard"))])
    frame = spoil(spoil(frame, 2, 2 + 3 / 7, s=None), 11, s=pl.col("s") / 10, y=None)
    found = engine.evaluate(frame, actual="y", score="s", time="t", every="week", by="kind")
    assert found.episodes["code"].to_list() == ["scores_missing", "scores_rescaled", "mix_change"]
    assert_frame_equal(found.episodes, watch(frame, by="kind").episodes, abs_tol=1e-4)


def test_a_segment_that_lost_every_row_is_named_as_in_memory(engine):
    place = pl.int_range(pl.len()) % 25
    frame = stream(size=200).with_columns(region=pl.when(place > 0).then(place % 2).otherwise(9))
    frame = frame.with_columns(s=pl.when(pl.col("region") != 9).then("s"))
    for found in (
        engine.evaluate(frame, actual="y", score="s", time="t", by="region"),
        watch(frame, by="region"),
    ):
        told = found.findings.filter(code="rows_excluded").row(0, named=True)
        assert told["severity"] == "warning"
        assert told["text"].endswith("missing score. No row is left for region “9”. Find out why.")


def test_outcomes_for_one_side_alone_are_found_as_in_memory(engine):
    frame = stream(size=200).with_columns(y=pl.when(pl.col("s") < 0.3).then("y"))
    found = engine.evaluate(frame, actual="y", score="s", threshold=0.3)
    assert found.episodes.select("code", "metric", "before", "during").rows() == [
        ("outcomes_one_sided", "flagged", 1, 0)
    ]


def test_segments_are_followed_from_day_to_day_as_in_memory(engine, binned):
    score, region = pl.col("s"), pl.col("region")
    frame = spoil(in_regions(), 3, 6, s=in_west(score / 10)).filter(
        (region != "East") | (pl.col("t") < week(9))
    )
    frame = spoil(frame, 11, s=pl.when(region == "North").then(0).otherwise(score), y=None)
    frame = frame.with_columns(
        n=pl.int_range(pl.len()) % 5, s=pl.when(pl.int_range(pl.len()) % 50 > 0).then(score)
    )
    found = engine.evaluate(frame, actual="y", score="s", time="t", every="week", by="region", count="n")
    expected = watch(frame, by="region", count="n")
    assert found.episodes.drop_nulls("segment").select("code", "segment").rows() == [
        ("stuck_segment", "North"), ("rescaled_segment", "West"), ("volume_drop", "East")
    ]  # fmt: skip
    assert_frame_equal(found.episodes, expected.episodes, abs_tol=1e-4)
    assert_frame_equal(found.segment_activity, expected.segment_activity)


def test_a_code_among_the_scores_and_a_thinned_class_are_found_as_in_memory(engine, binned):
    place = pl.int_range(pl.len())
    score = pl.when(place % 20 == 0).then(-999.0).when((pl.col("y") == 0) | (place % 3 > 0)).then("s")
    frame = stream(size=400).with_columns(s=score)
    found, expected = engine.evaluate(frame, actual="y", score="s", time="t", every="week"), watch(frame)
    assert found.description.thinned_class == pytest.approx(expected.description.thinned_class)
    assert_frame_equal(*(one.episodes.filter(code="coded_scores") for one in (found, expected)))
    assert "coded_scores" in found.findings["code"]
    stray = frame.with_columns(t=pl.when(place == 1).then(date(1970, 1, 1)).otherwise("t"))
    with pytest.raises(InputError, match="1970-01-01"):
        engine.evaluate(stray, actual="y", score="s", time="t")


def test_a_default_score_and_mixed_scales_are_found_as_in_memory(engine, binned):
    place, score = pl.int_range(pl.len()), pl.col("s")
    frame = stream(size=500).with_columns(region=place % 3)
    frame = frame.with_columns(
        filled=pl.when(place % 5 > 0).then(score).otherwise(0),
        mixed=pl.when(pl.col("region") > 0).then(score).otherwise(score * 100),
    )
    found = engine.evaluate(frame, actual="y", score=["filled", "mixed"], by="region").episodes
    assert found.select("code", "segment").rows() == [("coded_scores", None), ("mixed_scales", "0")]
    assert found["share_during"][0] == pytest.approx(0.2, abs=0.001)
