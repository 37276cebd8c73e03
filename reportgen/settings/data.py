"""Where the predictions are, and which column is what."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from reportgen.settings.base import Group, Label, Location, Many, flag, pairs


def _commas(value: Any) -> Any:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


class DataSettings(Group):
    source: Many[Location] = Field((), description="The predictions: files, globs, a folder or an address.")
    actual: str | None = Field(None, description="The true class.", json_schema_extra=flag("COL"))
    score: Many[str] = Field(
        (),
        description="Higher means more likely positive. Repeat it for models side by side.",
        json_schema_extra=flag("COL"),
    )
    predicted: Many[str] = Field(
        (), description="Predicted classes. Repeatable likewise.", json_schema_extra=flag("COL")
    )
    model: str | None = Field(
        None, description="Names the model, where models are stacked in rows.", json_schema_extra=flag("COL")
    )
    id: str | None = Field(
        None,
        description="Identifies a case, to pair models and join outcomes.",
        json_schema_extra=flag("COL"),
    )
    positive: Label | None = Field(
        None, description="The class of interest.", json_schema_extra=flag("LABEL")
    )
    by: Many[str] = Field(
        (),
        description="A segment column. Repeat it for separate breakdowns; a*b crosses two.",
        json_schema_extra=flag("COL"),
    )
    count: str | None = Field(
        None, description="Each row stands for this many cases.", json_schema_extra=flag("COL")
    )
    weight: str | None = Field(None, description="Sampling weights.", json_schema_extra=flag("COL"))
    time: str | None = Field(None, description="When each case was scored.", json_schema_extra=flag("COL"))
    time_zone: str = Field(
        "UTC", description="The zone in which times that carry one are read.", json_schema_extra=flag("ZONE")
    )
    classes: Annotated[tuple[Label, ...], BeforeValidator(_commas)] = Field(
        (), description="The classes, in display order.", json_schema_extra=flag("A,B,C")
    )
    class_score: Annotated[dict[str, str], BeforeValidator(pairs)] = Field(
        {}, description="The column that holds a class's score.", json_schema_extra=flag("CLASS=COL")
    )
