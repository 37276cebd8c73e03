import polars as pl
import pytest

from reportgen.errors import InputError
from tests.engines.agreement import assert_same, in_memory
from tests.real_tables import again, as_caret, bootstrapped, cases, cross_validated, monthly, parts
from tests.samples import predictions
from tests.sources.helpers import ROLES

COST = "fp=10,fn=60"


def test_a_filter_keeps_the_same_rows(engine):
    frame = predictions().with_columns(shop=pl.when(pl.col("id") % 3 > 0).then(pl.col("id") % 3))
    settings = {"actual": "y", "score": "a", "where": ["region=West,North", "shop=1,(missing)"]}
    found = engine.evaluate(frame, **settings)
    assert_same(found, in_memory(frame, **settings))
    kept = frame.filter(pl.col("region").is_in(["West", "North"]), pl.col("shop").ne_missing(2))
    assert found.data["rows_used"] == len(kept)


REPEATED = cross_validated()
TABLES = {
    "split": (parts(train=cases(500), valid=cases(600, 1), test=cases(700, 2)), ROLES),
    "repeats": (parts("m", a=REPEATED, b=again(REPEATED, 7)), {**ROLES, "model": "m", "id": "case"}),
    "repeats with no id": (REPEATED.drop("case"), ROLES),
    "caret": (as_caret(cross_validated(200, 2), k=[5.0, 51.0]), {"actual": "obs", "score": "yes"}),
    "bootstrap": (bootstrapped(), {"actual": "obs", "score": "yes"}),
    "customers": (monthly(name="customer_id"), ROLES),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_tables_structure_is_read_as_in_memory(engine, name):
    frame, settings = TABLES[name]
    found, expected = (
        engine.evaluate(frame, **settings, cost=COST),
        in_memory(frame, **settings, cost=COST),
    )
    assert found.description.notes == expected.description.notes != ()
    assert found.description.clusters == expected.description.clusters
    assert_same(found, expected)


def test_duplicates_are_refused(engine):
    with pytest.raises(InputError, match=r"id '3' in column 'customer'.*cluster="):
        engine.evaluate(pl.concat([monthly(), monthly()[3]]), **ROLES, id="customer", time="day")


def test_a_training_log_is_refused(engine):
    log = pl.concat(cases(200).with_columns(step=step) for step in (500, 1_000))
    with pytest.raises(InputError, match="training log"):
        engine.evaluate(log, **ROLES)


def test_outcomes_are_joined_on_id_and_time(engine):
    frame = monthly().with_columns(y=(pl.col("y") + pl.col("day").dt.month()) % 2)
    outcomes = frame.select("customer", pl.col("day").dt.strftime("%d %b %Y"), "y").reverse()
    settings = {**ROLES, "id": "customer", "time": "day"}
    found = engine.evaluate(frame.drop("y"), outcomes, **settings)
    assert found.description.clusters == 200
    assert_same(found, in_memory(frame, **settings))
