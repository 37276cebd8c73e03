import polars as pl
import pytest

import reportgen
from tests.advice.stories import found
from tests.snapshots.cases import evaluated


@pytest.mark.parametrize(
    ("top", "said"), [(54, "find 55 positive cases with 54 flags"), (55, "No cut-off lets")]
)
def test_a_list_with_just_enough_room_for_the_recall_is_not_called_impossible(top, said):
    rows = pl.int_range(400, eager=True)
    frame = pl.DataFrame({"y": (rows < 200) & (rows % 2 == 0), "s": 1 - rows / 400})
    evaluation = reportgen.evaluate(frame, actual="y", score="s", top=top, min_recall=0.55)
    assert said in found(evaluation, "limit_out_of_reach")[0].text


def test_a_thousand_is_in_the_reports_number_format():
    evaluation = evaluated("stacked_unpaired").presented({"number_format": "1.234,5"})
    assert found(evaluation, "unpaired")[0].text.endswith("per 1.000.")
