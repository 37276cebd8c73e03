"""A job file, checked for all that an unattended run needs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.errors import InputError, suggestion
from reportgen.jobs.audiences import Readers, folded, readers_of, recipient_key
from reportgen.settings import Settings, is_job_file, load_settings
from reportgen.settings.mail import split_address

PLACEHOLDERS = ("verdict", "title", "audience", "date")


@dataclass(frozen=True)
class Job:
    path: Path
    settings: Settings  # With `as_of` fixed, so that a run across midnight has one date.
    readers: tuple[Readers, ...]
    dry_run: bool
    resend: bool | frozenset[str]  # To everyone, to nobody, or to these recipients.
    is_backdated: bool  # A past date was asked for.

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def record(self) -> Path:
        return record_path(self.path, self.settings)

    @property
    def report_settings(self) -> Settings:
        """All that a report may know. No template can print another audience or the mail server."""
        private = ("audience", "smtp", "record", "subject", "output")
        return self.settings.model_copy(update={key: Settings.model_fields[key].default for key in private})

    @property
    def reads_by_date(self) -> bool:
        """Each date has data of its own, and not a fresher copy of the same."""
        settings = self.settings
        return any("{date}" in (text or "") for text in (*settings.source, settings.query, settings.table))

    def outputs(self, readers: Readers) -> list[Path]:
        patterns = self.settings.output or (str(self.path.with_name(f"{self.name}-{{date}}.pdf")),)
        return list(dict.fromkeys(readers.path(self.settings.dated(pattern)) for pattern in patterns))

    def resends_to(self, recipient: str) -> bool:
        return self.resend if isinstance(self.resend, bool) else recipient in self.resend

    def check(self) -> None:
        self._check_mail()
        self._check_files()

    def _check_mail(self) -> None:
        if self.settings.audience and not self.settings.smtp:
            raise InputError(f"{self.path} has audiences but no mail server. Add an [smtp] table.")
        for owner in self.settings.owner if self.settings.smtp else ():
            try:
                split_address(owner)
            except ValueError as error:
                raise InputError(f"{self.path}: Can't use owner {owner!r}: {error}.") from None
        for name in re.findall(r"\{(\w+)\}", self.settings.subject or ""):
            if name not in PLACEHOLDERS:
                raise InputError(f"The subject can't take {{{name}}}. {suggestion(name, PLACEHOLDERS)}")

    def _check_files(self) -> None:
        owners: dict[str, Readers] = {}
        for readers in self.readers:
            for path in self.outputs(readers):
                first = owners.setdefault(folded(str(path.resolve())), readers)
                if first.filter != readers.filter:
                    raise InputError(
                        f"The audiences {first.name!r} and {readers.name!r} would both write {path}. "
                        "Give one another name, or put {audience} in each output."
                    )


def record_path(job: Path, settings: Settings) -> Path:
    return Path(settings.record) if settings.record else job.with_suffix(".record.sqlite")


def dry_run_folder(job: Path) -> Path:
    return job.with_suffix(".dry-run")


def job_path(job: str | os.PathLike[str]) -> Path:
    if not is_job_file(job):
        raise InputError(f"{job} isn't a job file, whose name ends in .toml. `reportgen init` writes one.")
    return Path(job)


def load_job(path: Path, dry_run: bool, resend: bool | str | Sequence[str], keywords: dict[str, Any]) -> Job:
    settings = load_settings(path, **keywords)
    as_of, today = settings.report_date, settings.model_copy(update={"as_of": None}).report_date
    readers = tuple(readers_of(settings.audience))
    return Job(
        path,
        settings.model_copy(update={"as_of": as_of}),
        readers,
        dry_run,
        resend
        if isinstance(resend, bool)
        else _named([resend] if isinstance(resend, str) else resend, readers),
        is_backdated=as_of < today,
    )


def _named(addresses: Sequence[str], everyone: Sequence[Readers]) -> frozenset[str]:
    known = [recipient for readers in everyone for recipient in readers.recipients]
    for address in addresses:
        if not _is_one_of(address, known):
            raise InputError(f"Can't resend to {address!r}: no audience has it. {suggestion(address, known)}")
    return frozenset(map(recipient_key, addresses))


def _is_one_of(address: str, known: Sequence[str]) -> bool:
    try:
        return recipient_key(address) in known
    except ValueError:
        return False
