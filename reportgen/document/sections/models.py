"""The models against each other, and on rows that they didn't learn from."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from reportgen.document import tables
from reportgen.document.blocks import Block, Cell, Chart, Charts, Heading, Paragraph, Table, sentences
from reportgen.document.report import MOST_MODELS, Report
from reportgen.document.sections import section
from reportgen.document.tables.columns import Column, build, cut_for_paper, figure, model_name, more_models
from reportgen.evaluation.figures.held_out import main_figure
from reportgen.evaluation.tables import Row, rows
from reportgen.messages import N_
from reportgen.wording import notes
from reportgen.wording.statement import Statement


@section(N_("Models compared"), lambda report: report.models[1:])
def models(report: Report) -> Iterator[Block]:
    """The gaps between the models, and whether they are more than noise."""
    w, others = report.words, [model for model in report.models if model != report.lead]
    found = report.found(
        "switch_model", "keep_model", "cannot_tell_yet", "best_model", "no_clear_best", model=None
    )
    yield Heading(found[0].headline if found else w.say("The models side by side"), "headline")
    yield report.points(
        found + report.found("unpaired", "different_cases", "partial_coverage", "reversal", model=None)
    )
    yield Paragraph(report.since or report.caveat)
    # A chart that puts the models in order would suggest a winner where the data shows none.
    names = ["models"] if report.tells_apart("auc" if report.ranks else "accuracy") else []
    names += [] if others[3:] else ["differences"]
    yield Charts([Chart(name, lines=len(others), is_recent=bool(report.advice.since)) for name in names])
    yield cut_for_paper(tables.scoreboard(report), len(report.models), partial(tables.scoreboard, report))
    title = N_("{Model} against each of the others") if others[1:] else N_("{Model} against {other}")
    yield Heading(w.say(title, model=w.name(report.lead), other=w.name(others[0])))
    yield tables.comparisons(report)


def _findings(report: Report) -> list[Statement]:
    return report.found("overfit", model=None) + report.found("training_gap", "fold_spread")


@section(N_("Training and testing"), _findings)
def held_out(report: Report) -> Iterator[Block]:
    """Training rows beside held-out ones, and the spread over the folds of cross-validation."""
    w, found = report.words, _findings(report)
    yield Heading(found[0].headline, "headline")
    told = [note for note in report.results.description.notes if note.code in ("split", "resampling")]
    yield Paragraph(sentences(*notes.sentences(w, told)))
    yield report.points(found[found[0].code == "fold_spread" :])
    for table_of in (partial(_splits, report), partial(_folds, report)):
        yield cut_for_paper(table_of(MOST_MODELS), len(report.models), table_of)


def _splits(report: Report, most: int) -> Table:
    w, metric = report.words, main_figure(report.lead_figures)
    found = {(row["model"], row["split"]): row for row in rows(report.results.splits)}
    cell = figure(report, metric, note=lambda row: f"({w.cases(row['n'])})")

    def column(part: str) -> Column:
        return lambda row: cell(found.get((row["model"], part), Row()))

    columns = {w.say("Model"): model_name(report)} | {w.say(t): column(key) for key, t in notes.PARTS.items()}
    shown = [Row(model=model) for model in report.leaders(most) if found]
    note = w.say("{Metric} on each part of the data.", metric=w.metric(metric).name)
    return build(shown, columns, note, more_models(report, len(report.leaders(most))))


def _folds(report: Report, most: int) -> Table:
    w, metric, models = report.words, main_figure(report.lead_figures), report.leaders(most)
    values, folds = pl.col(metric), report.results.folds.group_by("model")
    spreads = folds.agg(low=values.min(), middle=values.median(), high=values.max())

    def column(key: str) -> Column:
        return lambda row: Cell(w.figure(metric, row[key]), value=row[key])

    shown = [
        Row(row, whole=report.results.whole(m)[metric]) for m in models for row in rows(spreads, model=m)
    ]
    titles = {"whole": N_("All rows"), "low": N_("Lowest"), "middle": N_("Median"), "high": N_("Highest")}
    columns = {w.say("Model"): model_name(report)} | {w.say(t): column(key) for key, t in titles.items()}
    note = w.say("{Metric} over all the rows, and in single folds or repeats.", metric=w.metric(metric).name)
    return build(shown, columns, note, more_models(report, len(models)))
