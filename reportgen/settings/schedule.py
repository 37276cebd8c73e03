"""What a scheduled run covers and checks, and who hears of it."""

import re
import time
from contextlib import suppress
from datetime import date, datetime, timedelta
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, model_validator

from reportgen.errors import InputError
from reportgen.settings.base import Location, Many, setting
from reportgen.settings.data import DataSettings
from reportgen.settings.gates import Gate
from reportgen.settings.mail import Audience, Smtp
from reportgen.settings.windows import day_before, days_in, readable, readable_delay

JOB_FILE_VERSION = 1


def _known_version(version: int) -> int:
    if version > JOB_FILE_VERSION:
        raise ValueError(f"this release reads job files up to version {JOB_FILE_VERSION}; upgrade reportgen")
    return version


def _duration(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) *(h|hours?|d|days?|w|weeks?)", str(value).strip().lower())
    if not found:
        raise ValueError('give a number and a unit, such as "36 hours", "2 days" or "1 week"')
    return timedelta(hours=float(found[1]) * {"h": 1, "d": 24, "w": 168}[found[2][0]])


def _machines_zone() -> str:
    if not (time.timezone or time.daylight):
        return "UTC"
    import tzlocal

    with suppress(LookupError, ValueError):
        if name := tzlocal.get_localzone_name():
            return ZoneInfo(name).key
    raise InputError('This machine\'s time zone has no known name. Set time_zone, as in "Australia/Sydney".')


class ScheduleSettings(DataSettings):
    version: Annotated[int, AfterValidator(_known_version)] = setting(
        JOB_FILE_VERSION, "The version of the job file's format.", ge=1
    )
    as_of: date | None = setting(None, "The report's date. Default: today.", flag="DATE", ge=date(1900, 1, 1))
    window: Annotated[str, AfterValidator(readable)] | None = setting(
        None,
        'The days of --time to report on, such as "last complete week" or "last 30 days". It ends before the '
        "report's date, less any --outcome-delay.",
        flag="TEXT",
    )
    outcome_delay: Annotated[str, BeforeValidator(readable_delay)] | None = setting(
        None,
        'How long an outcome takes, such as "60 days". Later rows are pending, whatever their outcome says. '
        'Default: those of the latest periods that lack outcomes; "none" declines.',
        flag="DELAY",
    )
    gate: Many[Gate] = setting(
        (),
        "A check that the model must pass, repeatable. A failed one leads the report.",
        flag="metric=auc,min=0.75",
    )
    max_age: Annotated[timedelta, BeforeValidator(_duration)] | None = setting(
        None, 'A job fails when its data is older than this, such as "2 days".'
    )
    owner: Many[str] = setting((), 'Who answers for the report and hears when a job fails: "Name <address>".')
    subject: str | None = setting(
        None, "The mail's subject. It takes {verdict}, {title}, {audience} and {date}."
    )
    record: Location | None = setting(None, "The record of runs and deliveries. Default: JOB.record.sqlite.")
    smtp: Smtp | None = setting(None, "The mail server.")
    audience: Many[Audience] = setting((), "Who gets the report, and from which rows.")

    @model_validator(mode="after")
    def _has_a_time_column(self) -> Self:
        if (self.window or self.pending_from) and not self.time:
            what = "A window" if self.window else "An outcome delay"
            raise ValueError(f"{what} needs the column that dates each row. Name it with time (--time)")
        return self

    @property
    def report_date(self) -> date:
        """`as_of`, or else today: in `time_zone` where one was named, or by this machine's clock."""
        zone = ZoneInfo(self.time_zone) if "time_zone" in self.model_fields_set else None
        return self.as_of or datetime.now(zone).date()

    def in_one_zone(self) -> Self:
        """Days that are counted back from the report's date are cut in the zone which gave that date."""
        counts_back = self.window or self.pending_from or self.max_age
        if "time_zone" in self.model_fields_set or not (counts_back and self.time):
            return self
        return self.model_copy(update={"time_zone": _machines_zone()})

    @property
    def pending_from(self) -> date | None:
        """The first day whose outcomes can't all be in, where a delay is stated."""
        delay = self.outcome_delay
        return day_before(delay, self.report_date) if delay and delay != "none" else None

    @property
    def window_days(self) -> tuple[date, date] | None:
        """The first and last day of the window."""
        return days_in(self.window, self.pending_from or self.report_date) if self.window else None

    def dated(self, text: str) -> str:
        """Put the report's date in place of `{date}`."""
        return text.replace("{date}", self.report_date.isoformat())
