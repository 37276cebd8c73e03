"""Messages and progress, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def say(text: str) -> None:
    """Control characters from users' data could drive the terminal, so they are spelt out."""
    shown = "".join(c if c.isprintable() or c in "\n\t\u00a0" else ascii(c)[1:-1] for c in text)
    print(shown, file=sys.stderr)


@contextmanager
def status(text: str) -> Iterator[None]:
    """Show a spinner and the time taken, on a terminal only."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(text, total=None)
        with _following(lambda step: progress.update(task, description=f"{text}. {step}")):
            yield


@contextmanager
def _following(show: Callable[[str], None]) -> Iterator[None]:
    """Pass on the steps that a large-data engine logs."""
    import logging

    class Steps(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage())

    logger, handler = logging.getLogger("reportgen.progress"), Steps()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
