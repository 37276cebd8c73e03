"""How the document reads and looks."""

from pydantic import Field

from reportgen.settings.base import Group, Location, Many, Table, flag


class Words(Table):
    """The reader's own nouns."""

    cases: str | None = Field(None, description="What the rows are, such as customers.")
    positives: str | None = Field(None, description="The positive cases, such as churners.")
    negatives: str | None = Field(None, description="The other cases, such as stayers.")


class PresentationSettings(Group):
    output: Many[Location] = Field(
        (),
        description="A file to write, repeatable. Its extension picks the format.",
        json_schema_extra=flag("FILE", "-o"),
    )
    title: str | None = Field(None, description="The report's title.", json_schema_extra=flag())
    words: Words = Field(
        default_factory=Words,
        description="The reader's own nouns.",
        json_schema_extra=flag("cases=customers,..."),
    )
    currency: str = Field("", description="Written with every cost.", json_schema_extra=flag("$"))
    template: str = Field(
        "standard",
        description="standard, brief, validation, or your own file.",
        json_schema_extra=flag("NAME_OR_FILE"),
    )
