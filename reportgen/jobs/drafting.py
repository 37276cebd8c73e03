"""The data, read once, to each audience's files and mail."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from reportgen import api, document, workers
from reportgen.document.outputs import Outputs
from reportgen.document.report import Report
from reportgen.errors import InputError, ReportgenError
from reportgen.evaluation.results import Results
from reportgen.frozen import frozen
from reportgen.jobs import freshness
from reportgen.jobs.audiences import JobAudience
from reportgen.jobs.job import Job, dry_run_folder
from reportgen.jobs.log import log, warn
from reportgen.jobs.mail.mime import MailContent
from reportgen.jobs.mail.summary import summary_mail
from reportgen.jobs.outcome import Outcome
from reportgen.jobs.record.baseline import baseline
from reportgen.jobs.record.reports import ReportFigures
from reportgen.jobs.record.runs import ReportKey, RunRecord
from reportgen.messages import ENGLISH
from reportgen.wording.gates import gate_statements
from reportgen.wording.language import Language
from reportgen.wording.notes import sentences


@frozen
class AudienceDraft:
    key: ReportKey
    figures: ReportFigures
    mail: MailContent
    files: list[Path]
    failed_gates: list[str]


class _Started(NamedTuple):
    key: ReportKey
    outputs: Outputs
    readers: list[JobAudience]


def _read_ahead(reports: Iterator[_Started], most: int) -> Iterator[_Started]:
    waiting = deque(islice(reports, most))
    while waiting:
        yield waiting.popleft()
        waiting.extend(islice(reports, 1))


class Drafter:
    def __init__(self, job: Job, record: RunRecord) -> None:
        self._job, self._record = job, record
        self._failures: list[tuple[JobAudience, ReportgenError]] = []
        self.drafts: dict[JobAudience, AudienceDraft] = {}
        # Where the job stopped because the data is unchanged: the reports that still hold.
        self.unchanged: list[ReportKey] = []

    def draft_all(self) -> Outcome:
        try:
            evaluated = self._evaluate(self._open())
            database = self._record.database
            keys = [self._record.key(ReportFigures(database, *item)) for item in evaluated.items()]
            self._refuse_unchanged(keys)
        except ReportgenError as error:
            return Outcome(self._job.as_of, error=self._error(error))
        for note in dict.fromkeys(
            sentences(Language(), (n for found in evaluated.values() for n in found.description.notes))
        ):
            log(note)
        # Reports are started some way ahead, so that their PDFs are set while this process writes text.
        for report in _read_ahead(self._start(keys, evaluated.values()), 2 * workers.PDF_WRITERS):
            render = cache(report.outputs.render)
            for audience in report.readers:
                with self._failing_alone(audience):
                    self.drafts[audience] = self._draft(audience, report.key, report.outputs.report, render)
        files = dict.fromkeys(path for draft in self.drafts.values() for path in draft.files)
        gates = (who.labelled(text) for who, draft in self.drafts.items() for text in draft.failed_gates)
        return Outcome(self._job.as_of, tuple(files), tuple(dict.fromkeys(gates)), error=self._error())

    @contextmanager
    def _failing_alone(self, audience: JobAudience) -> Iterator[None]:
        """One audience's failure, such as a filter that matches no row, doesn't stop the others."""
        try:
            yield
        except ReportgenError as error:
            self._failures.append((audience, error))

    def _open(self) -> api.Dataset:
        job, settings = self._job, self._job.report_settings
        job.check_mail()
        job.check_files()
        paths = dict.fromkeys(str(path) for audience in job.audiences for path in job.outputs(audience))
        writing = settings.model_copy(update={"output": tuple(paths)})
        api.check_outputs(writing)
        columns = dict.fromkeys(column for audience in job.audiences for column in audience.settings.where)
        dataset = api.open_dataset(None, settings, filter_columns=tuple(columns))
        api.check_outputs(writing, dataset.files)
        freshness.check_source(job, dataset, self._record.first_seen)
        return dataset

    def _evaluate(self, dataset: api.Dataset) -> dict[str, Results]:
        """Each filter's results."""
        days = freshness.days_to_keep(self._job, dataset)
        evaluated: dict[str, Results] = {}
        for filter, audience in {audience.filter: audience for audience in self._job.audiences}.items():
            with self._failing_alone(audience):
                models, bands = self._record.reported_models(filter), self._record.bands(filter)
                results = dataset.evaluate(
                    audience.settings.where, days, reported_models=models, earlier_bands=bands
                )
                if warning := freshness.check_own_rows(self._job, results):
                    warn(audience.labelled(warning))
                for line in dataset.set_aside(results):
                    log(audience.labelled(line))
                evaluated[filter] = results
        return evaluated

    def _refuse_unchanged(self, keys: list[ReportKey]) -> None:
        """With no window to move on, the figures of an earlier day mean that the source wasn't refreshed."""
        if self._job.settings.window or self._job.resend:
            return
        old = {key.filter: key for key in keys if key.window_end < str(self._job.as_of)}
        # An audience that is new to the job has nothing to differ from, so it is no sign of new data.
        if old and all(key.filter in old or not self._record.earlier_windows(key) for key in keys):
            self.unchanged, since = list(old.values()), max(key.window_end for key in old.values())
            raise InputError(
                f"The data is unchanged since the run of {since}, so there is nothing new to report. "
                f"Check whatever refreshes it. To repeat that run, add --as-of {since}."
            )
        for audience in self._job.audiences:
            if key := old.get(audience.filter):
                warn(audience.labelled(f"These rows are unchanged since the run of {key.window_end}."))

    def _start(self, keys: Iterable[ReportKey], evaluated: Iterable[Results]) -> Iterator[_Started]:
        """A report for each filter and language."""
        for key, results in zip(keys, evaluated, strict=True):
            results = replace(results, previous=baseline(self._record, key, results))
            entitled = [audience for audience in self._job.audiences if audience.filter == key.filter]
            for language in dict.fromkeys(audience.language for audience in entitled):
                readers = [audience for audience in entitled if audience.language == language]
                outputs = Outputs(results.in_language(language))
                with suppress(ReportgenError):  # It comes again when each reader's files are asked for.
                    outputs.start(path.suffix for path in self._job.outputs(readers[0]))
                yield _Started(key, outputs, readers)

    def _draft(
        self, audience: JobAudience, key: ReportKey, report: Report, render: Callable[[str], bytes]
    ) -> AudienceDraft:
        results = report.results
        failed = [check.text for check in gate_statements(results.in_language(ENGLISH)) if not check.passed]
        paths = self._job.outputs(audience)
        if self._job.dry_run:
            paths = [dry_run_folder(self._job.path) / audience.file_name / path.name for path in paths]
        contents = {path: render(path.suffix) for path in paths}
        is_wanted = audience.wants_mail(bool(failed)) or self._record.has_alerted(key)
        mail = summary_mail(report, audience, self._job.subject(audience), contents, is_wanted)
        for path, content in contents.items():
            document.write_bytes(path, content)
            log(f"Wrote {path}.")
        for text in failed:
            warn(audience.labelled(f"Gate failed: {text}"))
        return AudienceDraft(
            key, ReportFigures(self._record.database, key.filter, results), mail, list(contents), failed
        )

    def _error(self, *of_the_job: ReportgenError) -> ReportgenError | None:
        """Every failure as one error. A cause that audiences share, with no report made, is the job's own."""
        errors = [*(error for _, error in self._failures), *of_the_job]
        uses = Counter(map(str, errors))
        lines = [
            str(error) if uses[str(error)] > 1 and not self.drafts else audience.labelled(str(error))
            for audience, error in self._failures
        ]
        kind = InputError if all(isinstance(error, InputError) for error in errors) else ReportgenError
        return kind("\n".join(dict.fromkeys([*lines, *map(str, of_the_job)]))) if errors else None
