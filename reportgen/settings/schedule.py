"""What a scheduled run covers and checks."""

from datetime import date

from pydantic import Field

from reportgen.settings.base import Group, flag


class ScheduleSettings(Group):
    as_of: date | None = Field(
        None, description="The report's date. Default: today.", json_schema_extra=flag("DATE")
    )
