"""The short mail that tells a job's owner why it made no report."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError
from reportgen.jobs.job import Job
from reportgen.jobs.log import warn
from reportgen.jobs.mail.mime import addressed, compose, new_message_id
from reportgen.jobs.mail.transport import Envelope, send
from reportgen.jobs.outcome import Delivery
from reportgen.settings import Settings, load_settings
from reportgen.settings.load import read_job
from reportgen.settings.mail import split_address


def tell_owner(job: Job, cause: str) -> tuple[Delivery, ...]:
    settings, as_of, owners = job.settings, job.as_of, {}
    for owner in settings.owner:
        with suppress(ValueError):
            owners[split_address(owner)[1]] = owner
    if not (smtp := settings.smtp) or not owners:
        return ()
    notice = compose(
        f"Report failed: {settings.dated(settings.title or job.name)[:120]}, {as_of}",
        f"The job {job.path.name} couldn't make a report for {as_of}.\n\n{cause}\n\n"
        "Those whose report is missing were sent nothing in its place. Once the cause is put right, this "
        f"sends it to them and to nobody else:\n\n    reportgen run {job.path.name} --as-of {as_of}\n",
    )
    deliveries = {}

    def note(addresses: Sequence[str], status: str, detail: str) -> None:
        # No later run repeats a notice, so one that didn't go isn't owed.
        status = "not sent" if status == "owed" else status
        deliveries.update({a: Delivery("owner", a, status, as_of, notice.subject, detail) for a in addresses})

    message = addressed(notice, smtp, new_message_id(smtp), list(owners.values()))
    send(job, smtp, [Envelope(f"failure-notice-{as_of}", message, tuple(owners), note)])
    if not any(delivery.status in ("sent", "would send") for delivery in deliveries.values()):
        warn("The owner may not have been told.")
    return tuple(deliveries.values())


def salvage_settings(job: Path, as_of: object) -> Settings:
    """Enough of a job file that has a mistake in it to tell its owner, if those keys are sound."""
    with suppress(InputError):
        load_settings(job)
        return Settings()  # The mistake is in a flag, so whoever typed it is there to see.
    try:
        stored = read_job(job)
        keys = {key: stored[key] for key in ("owner", "smtp") if key in stored} | {"as_of": as_of}
        return Settings.model_validate(keys, context={"folder": job.parent, "overridden": ()})
    except ValueError:
        return Settings()
