"""What the report's author can set to get further. These go to the terminal, never to the readers."""

from collections.abc import Iterator

import polars as pl

from reportgen.advice.data_checks import faults
from reportgen.evaluation.grouping import EACH, Scope
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import pick
from reportgen.sources.banding.columns import MOST_UNBANDED
from reportgen.sources.parsing.segments import MISSING_SEGMENT

_BY_CODE = {
    "possible_leak": "Once you have ruled out a leak, add --leak-checked.",
    "hard_labels": "Give the model's probabilities as --score, or name these decisions with --predicted.",
    "different_cases": "If the models scored the same cases, name the column that identifies a case with "
    "--id. "
    "If cases went to the models at random, add --randomised.",
}


def _delay(results: Results) -> str:
    first = min(results.episodes.filter(code="outcomes_incomplete")["first_day"])
    days = (results.settings.report_date - first).days
    return (
        f"If outcomes take {'longer' if results.settings.pending_from else 'time'} to arrive, say how long, "
        f"and the later rows will be pending. The shortfall begins on {first}"
        + (f', which would be --outcome-delay "{days} days".' if days > 0 else ", so give --outcome-delay.")
    )


def _unbanded(results: Results) -> Iterator[str]:
    for by in results.description.breakdowns:
        own = pick(results.figures, Scope(by, EACH), pl.col("segment") != MISSING_SEGMENT, model=results.lead)
        are_numbers = own["segment"].str.contains(r"^-?(0|[1-9]\d*)$").all()
        if len(own) > MOST_UNBANDED and are_numbers and own["too_few"].sum() > len(own) / 2:
            yield f"If {by!r} is a measurement and not a code, cut it into bands: --by {by}:bands."


def hints(results: Results) -> list[str]:
    advice, codes = results.advice, {fault.code for fault in faults(results)}
    if not (results.description.paired or results.settings.randomised):
        codes.add("different_cases")
    found = [hint for code, hint in _BY_CODE.items() if code in codes]
    if "outcomes_incomplete" in codes:
        found.append(_delay(results))
        if results.settings.pending_from and not results.settings.as_of:
            found.append("If this is an older extract, give the day on which it was made with --as-of.")
    if unasked := [f"--{name} none" for note in results.description.notes for name in note.unasked]:
        found.append(f"If a column was taken for what it isn't, decline it with {' or '.join(unasked)}.")
    found += _unbanded(results)
    for by in results.description.references.keys() & set(results.parity.filter(is_named=False)["by"]):
        found.append(f"No row has the reference group that --protected gives for {by!r}. Check its spelling.")
    if advice.action == "state_goal":
        found.append(
            "To get a cut-off, state a goal: --cost fp=10,fn=180, --top 500, "
            "--max-false-positive-rate 0.01 or "
            "--min-recall 0.9."
            if results.is_binary
            else "To judge the model on cost, add a [[cost]] matrix to the job file."
        )
    if advice.advised and advice.today.threshold is not None and results.settings.threshold is None:
        found.append(
            f"Today's cut-off was taken to be {advice.today.threshold:g}. If it is another, "
            f"give it with --threshold."
        )
    return found
