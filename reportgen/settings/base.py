"""What every group of settings shares: strictness, and the spellings a flag or a file may use."""

import os
import re
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

T = TypeVar("T")


def pairs(value: Any, cut: Callable[[str, str], tuple[str, str, str]] = str.partition) -> Any:
    """Read a flag's `a=1,b=2` as a table. A comma splits only where another `key=` follows."""
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        value = ",".join(value)
    if not isinstance(value, str):
        return value
    table: dict[str, str] = {}
    for item in re.split(r",(?=[^,=]+=)", value):
        key, equals, text = (part.strip() for part in cut(item, "="))
        if not equals:
            raise ValueError("write it as name=value, with commas between pairs")
        if key in table:
            raise ValueError(f"{key!r} is given twice")
        table[key] = text
    return table


def several(value: Any) -> Any:
    """Let one value stand for a list of one."""
    return value if isinstance(value, list | tuple) else (value,)


def _label(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def beside_job(value: Any, info: ValidationInfo) -> Any:
    """Resolve a job file's path against that file. Flags, addresses and `-` stay as they are."""
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    job = info.context or {}
    if not isinstance(value, str) or not job or info.field_name in job["overridden"]:
        return value
    return value if value == "-" or "://" in value else str(job["folder"] / value)


Many = Annotated[tuple[T, ...], BeforeValidator(several)]
Label = Annotated[str, BeforeValidator(_label)]
Location = Annotated[str, BeforeValidator(beside_job)]


def setting(default: Any, meaning: str, *, flag: str = "", short: str | None = None, **field: Any) -> Any:
    """A pydantic field, with `...` for no default. With `flag`, its value's name in the help, it is one."""
    shape: dict[str, Any] | None = {"metavar": flag, "short": short} if flag else None
    return Field(default, description=meaning, json_schema_extra=shape, **field)


def switch(meaning: str) -> Any:
    """A flag that takes no value, and is off unless given."""
    return setting(False, meaning, flag="TEXT")


class Group(BaseModel):
    """Frozen settings that refuse unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)


class Table(Group):
    """A table in a job file, which a flag writes as `a=1,b=2`."""

    @model_validator(mode="before")
    @classmethod
    def _from_flag(cls, value: Any) -> Any:
        return pairs(value)
