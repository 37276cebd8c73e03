import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from reportgen import evaluate
from reportgen.errors import InputError
from tests.advice.stories import scores
from tests.real_tables import cross_validated
from tests.samples import value
from tests.sources.helpers import ROLES, read

CASES = scores(300).with_row_index("sample_id")
LOG = pl.concat(
    CASES.with_columns(epoch=epoch, s=pl.col("s") * epoch / 4 + pl.col("s").shuffle(epoch) * (1 - epoch / 4))
    for epoch in range(1, 5)
)
BARE, EPOCH = LOG.drop("sample_id"), pl.col("epoch")
OTHERS = scores(1_200, seed=1)
FOLDED = LOG.with_columns(fold=pl.col("sample_id") % 3)


@pytest.mark.parametrize("name", ["epoch", "step", "checkpoint", "iteration", "step_id", "Epoch No"])
@pytest.mark.parametrize(("frame", "settings"), [(BARE, {}), (LOG, {}), (LOG, {"id": "sample_id"})])
def test_a_training_log_is_refused_with_its_column(name, frame, settings):
    with pytest.raises(InputError, match=f"Column '{name}' seems to hold the same cases"):
        read(frame.rename({"epoch": name}), **ROLES, **settings)


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        (BARE.sample(fraction=1, shuffle=True, seed=0), {}),
        (BARE.head(1_000), {}),
        (BARE.with_row_index("id"), {}),
        (BARE, {"where": {"epoch": ["3", "4"]}}),
        (BARE.with_columns(epoch=pl.format("ckpt-{}", EPOCH)), {}),
        (FOLDED.filter(pl.col("fold") + 2 >= EPOCH), {}),
        (FOLDED.rename({"epoch": "iteration"}), {}),
        (LOG.with_columns(split=pl.Series(["train", "test"] * 600)), {}),
        (LOG.with_columns(day=pl.date(2026, 1, pl.col("sample_id") % 28 + 1)), {"time": "day"}),
        (pl.concat([BARE.with_columns(seed=1), BARE.with_columns(seed=2)]), {}),
        (pl.concat([BARE.with_columns(m=1), BARE.head(600).with_columns(m=2)]), {"model": "m"}),
    ],
)
def test_so_is_one_in_another_shape(frame, settings):
    with pytest.raises(InputError, match="training log"):
        read(frame, **ROLES, **settings)


def test_each_flag_that_the_message_names_works():
    last = LOG.filter(epoch=4)
    kept = evaluate(LOG, **ROLES, where={"epoch": "4"})
    assert value(kept, "auc") == pytest.approx(roc_auc_score(last["y"], last["s"]))
    assert evaluate(LOG, **ROLES, model="epoch").models == ["1", "2", "3", "4"]
    assert value(evaluate(LOG, **ROLES, repeat="epoch"), "n") == pytest.approx(300)
    assert value(evaluate(LOG, **ROLES, repeat="none"), "n") == 1_200


@pytest.mark.parametrize(
    ("frame", "settings"),
    [
        (OTHERS.with_columns(epoch=pl.int_range(1_200) + 1_767_225_600), {}),
        (OTHERS.with_columns(step=pl.int_range(1_200) // 100), {}),
        (OTHERS.with_columns(step=np.random.default_rng(0).geometric(0.1, 1_200)), {}),
        (OTHERS.with_columns(epoch=7), {}),
        (OTHERS.with_columns(epoch=pl.lit(None, pl.Int64)), {}),
        (OTHERS.with_columns(step=pl.col("y").cast(pl.Int8)), {}),
        (LOG.filter(pl.col("sample_id") < 300 / EPOCH).rename({"epoch": "step"}), {}),
        (BARE.with_columns(step=pl.Series(["cart", "address", "pay", "done"]).gather(LOG["epoch"] - 1))
         .drop("epoch"), {}),
        (BARE.rename({"epoch": "step"}).with_row_index("order_id"), {}),
        (BARE.with_columns(day=pl.date(2026, EPOCH, 1)), {"time": "day"}),
        (BARE.with_columns(epoch=EPOCH * 86_400 + 1_767_225_600), {}),
        (BARE.with_columns(step=EPOCH * 500), {"model": "epoch"}),
    ],
)  # fmt: skip
def test_a_column_that_only_has_the_name_is_left_alone(frame, settings):
    assert evaluate(frame, **ROLES, **settings).description.rows_used in (len(frame), 300)


@pytest.mark.parametrize("engine", ["memory", "streaming"])
def test_a_true_class_in_several_columns_can_be_surveyed(engine):
    def evaluated(frame):
        classes = {"true_a": "y", "true_b": ~pl.col("y"), "prob_a": "s", "prob_b": 1 - pl.col("s")}
        return evaluate(frame.select(pl.exclude("y", "s"), **classes), positive="a", engine=engine)

    parted = OTHERS.with_columns(step=pl.int_range(1_200) // 100, split=pl.Series(["train", "test"] * 600))
    assert value(evaluated(parted), "positives") == parted.filter(split="test")["y"].sum()
    with pytest.raises(InputError, match="training log"):
        evaluated(BARE)


def test_iterations_that_deal_the_folds_anew_are_repeats():
    frame = cross_validated().rename({"repeat": "iteration"})
    assert value(evaluate(frame, **ROLES, id="case"), "n") == pytest.approx(600)
