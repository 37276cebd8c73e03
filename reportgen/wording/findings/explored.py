"""What the explored columns show: blind spots, and what changed over time."""

from collections.abc import Iterable, Mapping
from typing import Any

from reportgen.advice.finding import Finding
from reportgen.evaluation.explore.events import MEASURES
from reportgen.messages import N_
from reportgen.settings.breakdowns import column_of
from reportgen.sources.parsing.segments import MISSING_SEGMENT
from reportgen.wording.dates import beginning, duration
from reportgen.wording.statement import Sentences, words
from reportgen.wording.text import Name, clean, sentences, shorten
from reportgen.wording.voice import Wording

_LITTLE, _NEARLY_ALL = 0.15, 0.85  # Of a change.
# While the change lasts, and once it has ended.
_MOVES = {
    "missing": (
        N_("Since {when}, {column} is missing for {during} of {cases}, against {before} before."),
        N_("During {when}, {column} was missing for {during} of {cases}, against {before} before."),
    ),
    "new_value": (
        N_("Since {when}, {column} has the new value {value}, for {during} of {cases}."),
        N_("During {when}, {column} had the new value {value}, for {during} of {cases}."),
    ),
    "shift": (
        N_("Since {when}, {column} is {value} for {during} of {cases}, against {before} before."),
        N_("During {when}, {column} was {value} for {during} of {cases}, against {before} before."),
    ),
}
# Where it explains little, some, and nearly all.
_EXPLAINS = {
    "skill": (
        N_("That accounts for little or none of the fall."),
        N_("That accounts for about {share} of the fall."),
        N_("That accounts for nearly all of the fall."),
    ),
    "base_rate": (
        N_("That accounts for little or none of the change in the share of {positives}."),
        N_("That accounts for about {share} of the change in the share of {positives}."),
        N_("That accounts for nearly all of the change in the share of {positives}."),
    ),
    "scores": (
        N_("{Model}’s predictions changed at the same time, but this accounts for little or none of that."),
        N_("{Model}’s predictions changed at the same time, and this accounts for about {share} of that."),
        N_("{Model}’s predictions changed at the same time, and this accounts for nearly all of that."),
    ),
}


def column_name(name: str) -> str:
    return Name(shorten(clean(name), 30))


def value_name(w: Wording, column: str, value: str) -> str:
    """In quotes. A band is in the report's language and number format."""
    own = next(one for one in w.results.description.explored if one.name == column)
    span = own.span(*own.run_of(value))
    return w.label(w.stretch(span) if span else value)


def condition(w: Wording, column: str, value: str) -> str:
    """`plan “Prepaid”`, `no income recorded`."""
    if value == MISSING_SEGMENT:
        return w.say("no {column} recorded", column=column_name(column))
    return Name(f"{column_name(column)} {value_name(w, column, value)}")


def group_name(w: Wording, spot: Mapping[str, Any]) -> str:
    """For a table or a chart."""
    if spot["class"] is None:
        return which(w, spot)
    return w.say("{group}: class {label}", group=which(w, spot), label=w.label(spot["class"]))


def which(w: Wording, spot: Mapping[str, Any]) -> str:
    """A row of `blind_spots`, as in "customers with..."."""
    ends = (spot["column"], spot["value"]), (spot["other_column"], spot["other_value"])
    return Name(w.listed(condition(w, column, value) for column, value in ends if column is not None))


@words("blind_spot")
def _blind_spot(w: Wording, f: Finding) -> Sentences:
    row = f.facts
    fields = {"which": which(w, row), "size": w.cases(row["n"])}

    def some(count: float) -> str:
        if row["class"] is None:
            return w.positives(count)
        return w.say("{n} of class {label}", n=w.count(count), label=w.label(row["class"]))

    if row["kind"] == "overconfident":
        lower = {
            key: w.count(round(row[key]) - round(row[f"{key}_upper"])) for key in ("expected", "observed")
        }
        fact = w.say(
            "{Model} has a blind spot among the {size} with {which}: its scores tell them apart less than "
            "they claim. They point to about {some} in the higher-scored half and {expected} in the lower, "
            "but there are about {upper} and {observed}.",
            some=some(round(row["expected_upper"])), upper=w.count(round(row["observed_upper"])),
            **lower, **fields,
        )  # fmt: skip
    else:
        fact = w.say(
            "{Model} has a blind spot among the {size} with {which}: its scores point to about {some}, but "
            "the true number is {observed}.",
            some=some(row["expected"]), observed=w.count(row["observed"]), **fields,
        )  # fmt: skip
    columns = [column for column in (row["column"], row["other_column"]) if column is not None]
    if row["may_leak"]:
        return Sentences(
            sentences(fact, w.say("It is real only if this was known before the outcome was.")),
            w.say("{Model} may have a blind spot among {cases} with {which}", **fields),
            w.say(
                "Find out whether the outcome leaks into {columns}. If it does, leave that out of the "
                "search; if not, mend the blind spot when {model} is next trained.",
                columns=w.listed(map(column_name, columns)), **fields,
            ),
        )  # fmt: skip
    action = w.say(
        "Trust {model} less for {cases} with {which}, and mend that when it is next trained.", **fields
    )
    return Sentences(
        sentences(fact, _price(w, f)),
        w.say("{Model} has a blind spot among {cases} with {which}", **fields),
        protected_review(w, columns) or action,
    )


def columns_in(by: str) -> list[str]:
    """`sex` and `age`, for the breakdown `sex*age:62`."""
    return [column_of(part) for part in by.split("*")]


def protected_review(w: Wording, columns: Iterable[str]) -> str:
    """To trust a model less for a protected group would be to decide by that group."""
    protected = {column for by in w.results.description.protected for column in columns_in(by)}
    if not (own := [column for column in columns if column in protected]):
        return ""
    return w.say(
        "Have {model}’s errors by {columns} reviewed, and don’t treat protected groups differently "
        "meanwhile.",
        columns=w.listed(map(column_name, own)),
    )


def _price(w: Wording, f: Finding) -> str:
    if (worth := f.facts["worth"]) is None:
        return ""
    if not worth:
        return w.say("Mending it would change no decision at the stated costs.")
    message = N_("Mending it would gain about {amount} on these {cases}, beyond the best cut-off.")
    if a_year := w.settings.cases_per_year:
        message = N_("Mending it would gain about {amount} a year, beyond the best cut-off.")
        worth = worth * a_year / w.results.current.whole(str(f.model))["n"]
    return w.say(message, amount=w.rough_money(worth))


@words("column_moved")
def _column_moved(w: Wording, f: Finding) -> Sentences:
    row, has_ended = f.facts, f.facts["last_day"] is not None
    during, before = w.shares(row["during"], row["before"])
    fields = {"column": column_name(row["column"]), "when": duration(w, f) if has_ended else beginning(w, f)}
    value = value_name(w, row["column"], row["value"])
    text = [w.say(_MOVES[row["kind"]][has_ended], value=value, during=during, before=before, **fields)]
    if (explained := row["explained"]) is not None:
        message = _EXPLAINS[MEASURES[row["event"]]][(explained >= _LITTLE) + (explained >= _NEARLY_ALL)]
        text.append(w.say(message, share=w.share(round(explained, 1))))
    action = w.say("First check how {column} is filled in, and repair it if it is broken.", **fields)
    return Sentences(" ".join(text), action=action if f.is_bad else "")
