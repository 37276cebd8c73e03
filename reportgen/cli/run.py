"""The `run` command."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from reportgen.cli.flags import with_settings
from reportgen.errors import InputError

JobFile = Annotated[Path, typer.Argument(metavar="JOB.toml", help="The job file.")]


@contextmanager
def _plain_log() -> Iterator[None]:
    """One dated line for each step, on stderr, and never a progress bar."""
    handler, logger = logging.StreamHandler(sys.stderr), logging.getLogger("reportgen")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@with_settings
def run(
    job: JobFile,
    dry_run: Annotated[
        bool,
        typer.Option(
            "--dry-run", help="Write the reports and messages to JOB.dry-run/. Send and record nothing."
        ),
    ] = False,
    resend: Annotated[
        bool, typer.Option("--resend", help="Send to those who have had this report too.")
    ] = False,
    resend_to: Annotated[
        list[str] | None,
        typer.Option(metavar="ADDRESS", help="As --resend, for this recipient alone. Repeatable."),
    ] = None,
    **flags: Any,
) -> None:
    """Run a job: render, check the gates, record the run and send the mail."""
    from reportgen import charts

    if resend and resend_to:
        raise InputError("--resend is for everyone and --resend-to for some. Give one of them.")
    charts.warm_up()
    from reportgen.jobs import execute

    with _plain_log():
        outcome = execute(job, dry_run=dry_run, resend=resend_to or resend, **flags)
    for delivery in outcome.deliveries:
        typer.echo(str(delivery).encode())  # As UTF-8: a scheduler's locale may lack a minus sign.
    if outcome.error:
        raise outcome.error
    raise typer.Exit(outcome.exit_code)
