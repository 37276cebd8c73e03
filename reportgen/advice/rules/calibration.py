"""Whether the probabilities can be believed."""

from collections.abc import Iterator

from reportgen.advice.data_checks import spoiled
from reportgen.advice.finding import Finding, for_each_model
from reportgen.advice.sizes import is_wide
from reportgen.evaluation.results import Results
from reportgen.evaluation.tables import Row, rows


def _only_range(bins: list[Row]) -> tuple[float, float] | None:
    """The scores that are far off, if they are one stretch of at most half of the bins."""
    wide = [
        at for at, part in enumerate(bins) if part["off"] and is_wide(part["predicted"], part["observed"])
    ]
    is_confined = wide[-1] - wide[0] + 1 == len(wide) <= len(bins) / 2
    return (bins[wide[0]]["start"], bins[wide[-1]]["end"]) if is_confined else None


@for_each_model
def calibration(results: Results, model: str) -> Iterator[Finding]:
    """On the rows that describe today: earlier scores may have been off, and be right again."""
    if model not in (results := results.current).models:
        return
    row, judged = results.whole(model), rows(results.calibration, model=model, too_few=False)
    is_biased = results.test("mean_score_bias", model)["clear"]
    if row["too_few"] or not (judged or is_biased) or spoiled(results, model):
        return
    gaps = [(part["predicted"], part["observed"], False) for part in judged if part["off"]]
    gaps += [(row["mean_score"], row["base_rate"], True)] if is_biased else []
    if not gaps:
        if judged[1:]:  # One bin shows only that the scores are right on average.
            yield Finding("calibrated", "good", model)
        return
    said, happened, on_average = max(gaps, key=lambda gap: (is_wide(*gap[:2]), abs(gap[0] - gap[1])))
    facts = {"said": said, "happened": happened, "on_average": on_average}
    if not is_wide(said, happened):
        yield Finding("slightly_miscalibrated", "note", model, facts)
        return
    facts["range"] = None if is_biased and is_wide(*gaps[-1][:2]) else _only_range(judged)
    # Under a list or a limit, only the order of the scores matters.
    interest = 4 * (results.goal not in ("top", "limit"))
    yield Finding("miscalibrated", "note", model, facts, interest=interest)
