"""Which database an address names. Telling takes none of the databases' readers."""

import re

POSTGRES = r"postgres(ql)?(\+\w+)?://"


def is_postgres(location: str) -> bool:
    return bool(re.match(POSTGRES, location))


def file_of(location: str, dialect: str) -> str:
    """The path in an address such as `sqlite:///scores.db`. Any other location is returned as it is."""
    return re.sub(rf"^{dialect}(\+\w+)?:///?", "", location)
