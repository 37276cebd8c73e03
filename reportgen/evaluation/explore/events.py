"""What calls for a look at the explored columns."""

from typing import Literal

Measure = Literal["scores", "skill", "base_rate"]

SCORES_MOVED = "scores_moved"  # No episode tells of it, as with a modest move among pending rows.
# Each code of an episode, the gravest first, with what moves in it.
MEASURES: dict[str, Measure] = {
    **dict.fromkeys(("scores_missing", "scores_stuck", "scores_rescaled", "hard_labels"), "scores"),
    **dict.fromkeys(("stuck_segment", "rescaled_segment"), "scores"),
    **dict.fromkeys(("inverted_score", "inverted_segment", "period_drop", "decline"), "skill"),
    **dict.fromkeys(("mix_change", "recovered"), "skill"),
    "base_rate_shift": "base_rate",
    **dict.fromkeys(("score_shift", SCORES_MOVED), "scores"),
}
