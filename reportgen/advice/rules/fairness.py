"""Where protected groups are treated differently, today or under the advice."""

from collections.abc import Iterable, Iterator

import polars as pl

from reportgen.advice.data_checks import spoiled
from reportgen.advice.finding import Finding, for_the_lead, rule
from reportgen.advice.sizes import is_wide
from reportgen.evaluation.advice import Check, Status
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, pick, rows
from reportgen.settings.bands import SLACK
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.statistics import FOUR_FIFTHS

_MOVED = 0.02  # A ratio that the advice changes by less than this stays about the same.
_IS_GROUP = pl.col("segment") != MISSING_SEGMENT

Groups = dict[tuple[str, str], Row]


def groups_of(table: pl.DataFrame) -> Groups:
    """The rows of a table of parity by column and group, each with its reference's row as `against`."""
    found = {(row["by"], row["segment"]): row for row in rows(table)}
    return {key: Row(row, against=found[row["by"], row["reference"]]) for key, row in found.items()}


def _today(results: Results, is_pending: bool = False) -> Groups:
    table = results.pending_parity if is_pending else results.parity
    return groups_of(pick(table, model=results.advice.today.model))


def _in_force(results: Results) -> Groups:
    """Under the decision that the advice leaves in force."""
    return groups_of(results.advised_parity) if results.advice.advised else _today(results.current)


def _effect(today: Row, advised: Row) -> str | None:
    """What the advice does to a group's ratio, on the same rows."""
    if advised["impact_ratio"] is None:
        return None
    if advised["adverse"] and not today["adverse"]:
        return "causes" if today["impact_ratio"] is None or _is_lower(advised, today) else "keeps"
    return "lowers" if _is_lower(advised, today) else "raises" if _is_lower(today, advised) else "keeps"


def _is_lower(one: Row, other: Row) -> bool:
    return other["impact_ratio"] is not None and one["impact_ratio"] <= other["impact_ratio"] - _MOVED


@rule
def adverse_impact(results: Results) -> list[Finding]:
    """One for each group: first those that the advice would do worse by, and then the lowest ratios."""
    if not results.settings.protected:
        return []
    tables = (
        _today(results.current),
        groups_of(results.advised_parity),
        _today(results, is_pending=True),
        _today(results),
    )
    found = []
    for key in dict.fromkeys(key for table in reversed(tables) for key in table):
        now, then, pending, ever = (table.get(key, Row()) for table in tables)
        if lead := next((row for row in (now, then, pending, ever) if row["adverse"]), None):
            effect = _effect(now, then)
            lead = then if then["adverse"] and effect in ("causes", "lowers") else lead
            facts = {"row": lead, "today": now, "advised": then, "effect": effect, "is_advised": lead is then}
            facts |= {"is_recent": bool(results.recent) and lead is not ever, "is_pending": lead is pending}
            found.append(Finding("adverse_impact", "warning", lead["model"], facts, *key, interest=9))
    return sorted(found, key=lambda f: (not f.facts["is_advised"], f.facts["row"]["impact_ratio"]))


def unsettled(groups: Iterable[Row]) -> list[Row]:
    """The ratios that stand in the way of an all-clear, the lowest first.

    A group that is too small to judge, or has no value, is among them only if its whole interval is low.
    """

    def is_low(row: Row) -> bool:
        end = "high" if row["too_few"] or row["segment"] == MISSING_SEGMENT else "impact_ratio"
        return row[end] is not None and row[end] < FOUR_FIFTHS - SLACK

    return sorted(filter(is_low, groups), key=lambda row: row["impact_ratio"])


def check(results: Results) -> Check:
    """Of the decision that the advice leaves in force. A low ratio that could be noise hasn't passed."""
    advised = results.advice.advised
    if advised and advised.model is None:
        return Check("fairness", "passed", {"is_uniform": True})
    groups = _in_force(results)
    others = [row for row in groups.values() if row["segment"] not in (row["reference"], MISSING_SEGMENT)]
    judged = [row for row in others if not row["too_few"] and row["impact_ratio"] is not None]
    # A gap that has opened since the last outcomes came in is in none of the rows that the advice rests on.
    opened = [row for row in _today(results, is_pending=True).values() if row["adverse"]]
    low = unsettled([*groups.values(), *opened])
    status: Status = "passed" if judged and not low else "not_checked"
    facts = {"low": low, "judged": judged, "has_decision": bool(groups)}
    return Check("fairness", "failed" if any(row["adverse"] for row in low) else status, facts)


@rule
def unequal_errors(results: Results) -> Iterator[Finding]:
    """In the decision that the advice leaves in force: the widest gap in each kind of error."""
    if not results.settings.protected:
        return
    groups, is_advised = _in_force(results), results.advice.advised is not None
    for by in results.description.protected:
        for metric in ("false_positive_rate", "false_negative_rate"):
            own = (row for row in groups.values() if row["by"] == by and row["segment"] != MISSING_SEGMENT)
            clear = (row for row in own if row[f"{metric}_gap_clear"])
            wide = [row for row in clear if is_wide(row[metric], row["against"][metric])]
            if wide and not spoiled(results, wide[0]["model"]):
                row = max(wide, key=lambda row: abs(row[f"{metric}_gap"]))
                facts = {"row": row, "metric": metric, "is_advised": is_advised}
                yield Finding("unequal_errors", "note", row["model"], facts, by, row["segment"], interest=4)


@for_the_lead
def group_miscalibrated(results: Results, model: str) -> Iterator[Finding]:
    table = results.current.group_calibration
    off = rows(table, pl.col("kind").is_not_null(), _IS_GROUP, model=model)
    for row in sorted(off, key=lambda row: row["p_value"]) if off and not spoiled(results, model) else ():
        yield Finding("group_miscalibrated", "warning", model, row, row["by"], row["segment"], interest=5)
