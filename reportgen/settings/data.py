"""Where the predictions are, and which column is what."""

import codecs
from contextlib import suppress
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, model_validator

from reportgen.settings.base import Group, Label, Location, Many, pairs, setting
from reportgen.settings.filters import Where

EVERY_COLUMN = "all"  # As a value of `explore`.


def _commas(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError("name a text encoding, such as cp1252 or utf-16") from None
    return codecs.lookup(name).name


def _zone(name: str) -> str:
    # The system also has files such as `localtime` and `posix/UTC`, which Polars doesn't know.
    with suppress(KeyError, ValueError, OSError):
        if name == "UTC" or (name[:1].isupper() and ZoneInfo(name)):
            return name
    raise ValueError("name a zone such as Europe/Paris or America/New_York")


class DataSettings(Group):
    source: Many[Location] = setting((), "The predictions: files, globs, a folder or an address.")
    actual: str | None = setting(None, "The true class.", flag="COL")
    score: Many[str] = setting(
        (),
        "Higher means more likely positive. Repeat it for models side by side; NAME=COL names one.",
        flag="COL",
    )
    predicted: Many[str] = setting(
        (), "Predicted classes. Repeatable likewise; a NAME pairs them with a score.", flag="COL"
    )
    model: str | None = setting(None, "Names the model, where models are stacked in rows.", flag="COL")
    id: str | None = setting(None, "Identifies a case, to pair models and join outcomes.", flag="COL")
    split: str | None = setting(
        None,
        "Marks training, validation and test rows. The report is on the test rows. Default: a column that "
        "plainly does; none declines it.",
        flag="COL",
    )
    fold: str | None = setting(None, "The fold of cross-validation. Likewise found, or none.", flag="COL")
    repeat: str | None = setting(
        None,
        "The repeat of cross-validation, so that each case counts once. Likewise found, or none.",
        flag="COL",
    )
    cluster: str | None = setting(
        None,
        "Rows that share this aren't independent: a customer, a patient, a household. Likewise found, or "
        "none.",
        flag="COL",
    )
    positive: Label | None = setting(None, "The class of interest.", flag="LABEL")
    by: Many[str] = setting(
        (),
        "A segment column. Repeat it for separate breakdowns; a*b crosses two. age:25,40,60 cuts it into "
        "bands, age:bands picks the edges, and code:values declines them.",
        flag="COL",
    )
    explore: Many[str] = setting(
        (),
        "Columns in which to search for blind spots and, with --time, for what changed: A,B,C or all. The "
        "report may print their values.",
        flag="COLS",
    )
    protected: Many[str] = setting(
        (),
        "A column of groups for a fairness review, written as for by. Repeatable; race=White names the group "
        "to compare with. Default: the best treated.",
        flag="COL",
    )
    favourable: Literal["flagged", "passed"] | None = setting(
        None, "With protected: the decision that a person would want.", flag="flagged|passed"
    )
    where: Where = setting(
        {}, "Report on these rows alone. Repeatable; region=West,North lists values.", flag="COL=VALUE"
    )
    count: str | None = setting(None, "Each row stands for this many cases.", flag="COL")
    weight: str | None = setting(None, "Sampling weights.", flag="COL")
    time: str | None = setting(None, "When each case was scored.", flag="COL")
    time_zone: Annotated[str, AfterValidator(_zone)] = setting(
        "UTC",
        "The zone in which times that carry one are read. With a window, a delay or max_age, the default is "
        "this machine's.",
        flag="ZONE",
    )
    classes: Annotated[tuple[Label, ...], BeforeValidator(_commas)] = setting(
        (), "The classes, in display order.", flag="A,B,C"
    )
    class_score: Annotated[dict[str, str], BeforeValidator(pairs)] = setting(
        {}, "The column that holds a class's score.", flag="CLASS=COL"
    )
    unlabelled: Many[Label] = setting(
        (), "A true class that means “not known”, such as -1 or ?. Repeatable.", flag="VALUE"
    )
    relabel: Annotated[dict[str, Label], BeforeValidator(pairs)] = setting(
        {},
        "Renames labels, in the true and the predicted columns. COL:OLD=NEW does so in one.",
        flag="OLD=NEW",
    )
    score_is: Literal["positive", "confidence"] | None = setting(
        None,
        "What the score measures, where that is in doubt: the positive class, or confidence in the predicted "
        "label.",
        flag="positive|confidence",
    )
    sheet: Label | None = setting(None, "The Excel sheet to read.", flag="NAME")
    table: str | None = setting(None, "The database table to read.", flag="NAME")
    query: str | None = setting(None, "A query to read from the database.", flag="SQL")
    outcomes: Many[Location] = setting(
        (), "Another source that holds --actual, joined on --id.", flag="SOURCE"
    )
    outcomes_table: Label | None = setting(None, "The table or sheet that holds the outcomes.", flag="NAME")
    outcomes_query: str | None = setting(None, "A query that gives the outcomes.", flag="SQL")
    missing_outcome: Literal["unknown", "negative"] = setting(
        "unknown",
        "What a row with no outcome is. With negative, the outcomes list only the events, and need no "
        "--actual.",
        flag="unknown|negative",
    )
    encoding: Annotated[str, AfterValidator(_encoding)] = setting(
        "utf-8", "How text files are encoded.", flag="NAME"
    )
    decimal: Literal[".", ","] | None = setting(
        None, "The decimal mark, where a number such as 1,234 could be read two ways.", flag="MARK"
    )
    date_format: str | None = setting(
        None, "How dates are written, such as %d/%m/%Y, where that is ambiguous.", flag="FORMAT"
    )

    @model_validator(mode="after")
    def _says_what_is_favourable(self) -> Self:
        if self.protected and not self.favourable:
            raise ValueError(
                "--protected needs the decision that a person would want. Add --favourable flagged, as for "
                "an offer or an interview, or --favourable passed, as for a loan or a fraud check"
            )
        return self

    @property
    def joins_outcomes(self) -> bool:
        return bool(self.outcomes or self.outcomes_table or self.outcomes_query)

    @property
    def lists_events(self) -> bool:
        """The outcomes are a list of the positives' ids."""
        return self.joins_outcomes and self.missing_outcome == "negative" and not self.actual

    @property
    def actual_column(self) -> str | None:
        """`actual`, or the column that is made from a list of events."""
        return "outcome" if self.lists_events else self.actual
