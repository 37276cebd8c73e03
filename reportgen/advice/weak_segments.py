"""The segments in which a model is weak, on all the rows or on those that describe today."""

from reportgen.advice.data_checks import OF_A_SEGMENT
from reportgen.advice.sizes import is_minor
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, rows


def weak_rows(results: Results) -> list[Row]:
    """Of `shifts`. Earlier rows can hide one that has weakened of late, whose row then has a `since`."""
    found: dict[tuple[str, str, str], Row] = {}
    for own, since in (results, None), (results.recent, results.advice.since):
        for row in rows(own.shifts, Scope(EACH, EACH), alarm=True) if own else ():
            facts = Row(row, since=since, is_minor=_is_minor(own or results, row))
            found.setdefault((row["model"], row["by"], row["segment"]), facts)
    # Where the scores were stuck or ran backwards, that is the finding.
    broken = {
        (row["model"], row["by"], row["segment"])
        for row in rows(results.episodes)
        if row["code"] in OF_A_SEGMENT
    }
    return [row for keys, row in found.items() if keys not in broken]


def _is_minor(results: Results, weak: Row) -> bool:
    """It can do no more harm than its share of the cases, of the rarer class or of today's cost."""
    model, whole = weak["model"], results.whole(weak["model"])
    (own,) = rows(results.figures, Scope.of(weak), model=model)
    shares = [own["n"] / whole["n"]]
    if results.is_binary:
        negatives = (own["n"] - own["positives"]) / (whole["n"] - whole["positives"])
        shares += [own["positives"] / whole["positives"], negatives]
    if total := results.cost(model, results.scenario, "current")["cost"]:
        costs = rows(results.costs, Scope.of(weak), model=model, scenario=results.scenario, policy="current")
        shares += [abs(row["cost"] / total) for row in costs]
    return is_minor(shares[0], max(shares))
