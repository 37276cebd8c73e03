"""Each output format, and writing files so that a failure leaves the earlier ones whole."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from reportgen import workers
from reportgen.document import office
from reportgen.errors import InputError, ReportgenError, listing
from reportgen.evaluation.results import Results
from reportgen.settings import Settings
from reportgen.workers import PAGES

if TYPE_CHECKING:
    from reportgen.document.report import Report
    from reportgen.document.writers.html import Draft

# Each writer is imported only when it is asked for.
EXPORTS = {
    ".json": "exports.tables:to_json",
    ".csv": "exports.tables:to_csv",
    ".md": "writers.markdown:to_markdown",
    ".xlsx": "exports.workbook:to_xlsx",
    ".docx": "office.word.document:to_docx",
    ".pptx": "office.slides.deck:to_pptx",
}


class Outputs:
    """One evaluation in any number of formats. The template runs and the charts are drawn only once."""

    def __init__(self, results: Results) -> None:
        self._results = results

    @cached_property
    def report(self) -> "Report":
        from reportgen.document.report import Report

        return Report(self._results)

    @cached_property
    def _draft(self) -> "Draft":
        from reportgen.document.writers.html import compose

        return compose(self.report)

    @cached_property
    def _pdf(self) -> Callable[[], bytes]:
        from reportgen.document.writers.pdf import start_pdf

        return start_pdf(self._draft)

    def start(self, suffixes: Iterable[str]) -> None:
        """Set going whatever a second process can make in the meantime."""
        if ".pdf" in map(str.lower, suffixes):
            _ = self._pdf

    def render(self, suffix: str) -> bytes:
        suffix = _known(suffix)
        if suffix in office.LIBRARIES:
            office.require(suffix)
        if suffix in EXPORTS:
            content: str | bytes = resolve_name(f"reportgen.document.{EXPORTS[suffix]}")(self._results)
            return content.encode() if isinstance(content, str) else content
        if suffix == ".pdf":
            return self._pdf()
        return self._draft.for_screen().encode()


def write(results: Results, paths: Iterable[str | os.PathLike[str]]) -> None:
    """Write every path in the format of its extension. No file is replaced until all are ready."""
    outputs, targets = Outputs(results), [Path(path) for path in paths]
    outputs.start(path.suffix for path in targets)
    made = {suffix: outputs.render(suffix) for suffix in dict.fromkeys(path.suffix for path in targets)}
    _replace({path: made[path.suffix] for path in targets})


def write_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file in one step, making its folder if need be."""
    _replace({Path(path): data})


def check_outputs(paths: Iterable[str | os.PathLike[str]], settings: Settings) -> None:
    """Before any long work, start these files' writers, and fail for whatever would stop them."""
    suffixes = set()
    for path in map(Path, paths):
        if path.is_dir():
            raise InputError(f"The output {path} is a folder. Name a file, such as {path / 'report.pdf'}.")
        suffixes.add(_known(path.suffix, path))
    workers.warm_up_for(suffixes)
    if suffixes & set(PAGES):
        from reportgen.document import branding
        from reportgen.document.writers import templating

        templating.load(settings)
        branding.check(settings)
    if editable := suffixes & set(office.LIBRARIES):
        office.check(editable, settings)
    if ".pdf" in suffixes:
        from reportgen.document.writers.pdf import check_pango, rehearse

        check_pango()
        rehearse(branding.Brand.of(settings).font, branding.font_faces(settings, ""))


def summary_html(results: Results) -> str:
    """Page one, to show inside a notebook."""
    from reportgen.document.writers.html import for_notebook

    return for_notebook(results)


def _known(suffix: str, path: Path | None = None) -> str:
    if suffix.lower() not in (*PAGES, *EXPORTS):
        formats = listing(known for known in (*PAGES, *EXPORTS) if known != ".htm")
        raise InputError(
            f"Can't tell what to write for {str(path or suffix)!r}. End its name in one of {formats}."
        )
    return suffix.lower()


def _replace(contents: Mapping[Path, bytes]) -> None:
    # Following a link keeps it a link, and a file beside the target can be renamed over it in one step.
    spares = {path: path.resolve().with_name(f".reportgen-{secrets.token_hex(8)}.tmp") for path in contents}
    try:
        for path, spare in spares.items():
            with _explained(path):
                _stage(spare, contents[path], path)
        for path, spare in spares.items():
            with _explained(path):
                spare.replace(path.resolve())
    finally:
        for spare in spares.values():
            with suppress(OSError):
                spare.unlink()


def _stage(spare: Path, data: bytes, target: Path) -> None:
    spare.parent.mkdir(parents=True, exist_ok=True)
    with spare.open("xb") as file:
        if target.exists():
            shutil.copymode(target, spare)  # A report that was kept private stays private.
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ReportgenError(
            f"Can't write {path}: {error.strerror}. Check the folder, and close the file if it is open."
        ) from None
