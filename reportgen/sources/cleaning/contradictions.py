"""Refuses a model's class scores where they contradict each other or its predicted labels."""

from reportgen.errors import InputError
from reportgen.sources.cleaning.classes import Classes
from reportgen.sources.cleaning.profile import Profile, Ranges
from reportgen.sources.columns.roles import ModelRoles


def check_complementary(profile: Profile, m: int, model: ModelRoles) -> None:
    """Of two classes' scores only one is read, which is right if the other mirrors it."""
    scores = f"score_{m}_0", f"score_{m}_1"
    both = [profile.low(score).is_not_null() for score in scores if profile.missing(score)]
    if not (ends := [end for score in scores for end in profile.range(score, *both)]):
        return
    low, high, other_low, other_high = ends
    totals = (low + other_high, high + other_low)
    expected = 1 if min(ends) >= 0 and max(ends) <= 1 else totals[0]
    if any(abs(total - expected) > 0.011 * max(abs(expected), 1) for total in totals):
        first, second = (field.name for field in model.class_scores.values())
        raise InputError(
            f"The scores in {first!r} and {second!r} don't add up to 1, so neither alone ranks the cases. "
            "Turn them into probabilities (for logits, with softmax), or give --score the one to use."
        )


def check_order(profile: Profile, m: int, model: ModelRoles, classes: Classes) -> None:
    """Class scores that were saved under each other's names give a wrong AUC, and blame the model."""
    places = [classes.index(label, f"predicted_{m}") for label in model.class_scores]
    if not model.predicted or len(set(places)) < len(places):  # One class is set against the rest.
        return

    def swaps(rows: Profile) -> list[tuple[int, int | None]]:
        by_score = [rows.ranges_by(f"predicted_{m}", f"score_{m}_{n}") for n in range(len(places))]
        models = (dict(zip(places, one, strict=True)) for one in zip(*by_score, strict=False))
        return [swap for scores in models if (swap := _swapped(scores))]

    if not (found := swaps(profile.sample()) and swaps(profile)):  # A sample nearly always clears it.
        return
    said, other = found[0]
    label, column = list(model.class_scores.items())[places.index(other)]
    raise InputError(
        f"Where column {model.predicted.name!r} says {classes.names[said]!r}, the score for {label!r} (in "
        f"{column.name!r}) is the high one, so the class scores seem to be in the wrong order. Say which "
        "column is each class's with --class-score CLASS=COL, or give --predicted alone."
    )


def _swapped(scores: dict[int | None, Ranges]) -> tuple[int, int | None] | None:
    """A predicted class and the other one whose score goes with it, if each label goes with one score.

    Costs or a cut-off can put the same score on top under several labels, but can't swap them.
    """
    said = [c for c in scores if c is not None and all(c in ranges for ranges in scores.values())]
    if len(scores) == len(said) == 2 and all(scores[c][c][1] < scores[c][1 - c][0] for c in said):
        return said[0], said[1]
    tops = {c: max(scores, key=lambda other: (scores[other][c], other == c)) for c in said}
    beaten = [
        c for c in said if all(top > own for top, own in zip(scores[tops[c]][c], scores[c][c], strict=True))
    ]
    is_one_each = len(set(tops.values())) == len(tops) > 1
    return (beaten[0], tops[beaten[0]]) if is_one_each and len(beaten) > 1 else None
