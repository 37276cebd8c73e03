"""Stated limits. Each is well above real use, so passing one points to a mistake in the settings."""

from reportgen.errors import InputError

MODELS = 100
CLASSES = 100
ANSWERS = 20_000  # In a column of predicted labels, those that are no class included.
SEGMENTS = 20_000  # In one breakdown, crossed or not.
FOLLOWED_SEGMENTS = 200  # In a breakdown whose segments are checked from day to day.
EXPLORED = 100  # Columns, which make 4,950 pairs.
IN_MEMORY_ROWS = 30_000_000  # However wide, so many are read into memory if there is room.


class TooManyValuesError(InputError):
    role = ""  # The fixed name of the column.


def too_many(column: str, role: str) -> InputError:
    """The refusal for a column with too many different values. `role` is a fixed column's name."""
    limit, things, mistake = {
        "actual": (CLASSES, "classes", "a score or an id. --actual takes the true class"),
        "model": (MODELS, "models", "an id or a score. --model takes the column that names the model"),
        "by": (SEGMENTS, "segments", f"an id or a measurement. For a measurement, write {column}:bands"),
    }.get(role.partition("_")[0], (CLASSES, "classes", "a score. Pass it to --score, not --predicted"))
    error = TooManyValuesError(
        f"Column {column!r} has more than {limit:,} different values, and the limit is {limit:,} {things}. "
        f"It looks like {mistake}."
    )
    error.role = role
    return error


def most_spellings(role: str) -> int:
    """The distinct values that a column may hold before its spellings are merged."""
    return ANSWERS if role.startswith("predicted") else 3 * limit_for(role)


def limit_for(role: str) -> int:
    limits = {"model": MODELS, "by": SEGMENTS, "fold": SEGMENTS, "repeat": SEGMENTS}
    return limits.get(role.partition("_")[0], CLASSES)
