import polars as pl
import pytest

from reportgen.wording.summary import summarise
from tests.streams import in_regions, in_west, side_by_side, spoil, stream, watch, week

DAY, IS_WEST = pl.col("t"), pl.col("region") == "West"
IS_LATE, MOST = week(9) <= DAY, pl.int_range(pl.len()) % 21 > 0


def drops(frame):
    return watch(frame, by="region").episodes.filter(code="volume_drop").select("segment", "first_day").rows()


@pytest.mark.parametrize(
    ("frame", "segment"),
    [
        (in_regions().filter(~(IS_LATE & IS_WEST)), "West"),
        (in_regions().filter(~(IS_LATE & IS_WEST & MOST)), "West"),
        (spoil(in_regions(), 9, s=in_west(None)), "West"),
        (in_regions().filter(~(IS_LATE & IS_WEST)).with_columns(DAY.dt.truncate("1w")), "West"),
        (in_regions().filter(~(IS_LATE & MOST)), None),
        (spoil(in_regions(), 9, y=None).filter(~(IS_LATE & MOST)), None),
    ],
    ids=["stopped", "a trickle", "unscored", "weekly batches", "the whole", "the whole, pending"],
)
def test_cases_that_stop_are_dated(frame, segment):
    assert drops(frame) == [(segment, week(9))]


def test_page_one_tells_of_it_and_does_not_blame_the_scores():
    frame = side_by_side(West=stream(1, base=0.5).filter(~IS_LATE), North=stream(2, base=0.05))
    found = watch(spoil(frame, 9, y=None), by="region")
    page = summarise(found)
    assert found.advice.action != "fix_scores" and "pass the checks" not in page.latest
    assert page.worth_knowing[0].text == (
        "During the days from 8 March to 28 March 2027, the model assessed no cases for region “West”, "
        "where about 6,000 would be usual. Unless that was expected, check whether a feed has broken."
    )


@pytest.mark.parametrize(
    "frame",
    [
        in_regions().filter((week(11) > DAY) | ((week(11) == DAY) & ~MOST)),
        in_regions().filter(
            (DAY.dt.weekday() < 6) | ~(IS_WEST | MOST), (week(11) > DAY) | (week(11) == DAY) & ~MOST
        ),
        in_regions()
        .with_columns(t=pl.when(IS_WEST).then(DAY.dt.truncate("1mo")).otherwise(DAY))
        .filter(week(0) <= DAY),
        in_regions().with_columns(region=DAY.dt.month()),
        in_regions().filter(~(IS_WEST & DAY.is_between(week(8), week(11 + 4 / 7)))),
    ],
    ids=["a partial week", "a quiet weekend", "a monthly batch", "cohorts", "back again"],
)
def test_ordinary_gaps_are_no_news(frame):
    assert not drops(frame)
