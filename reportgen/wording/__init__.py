"""How figures are written, and the reader's own nouns. Pages, charts and mail all use the same."""

# mypy: implicit-reexport
# ruff: noqa: F401
from reportgen.wording.numbers import DASH, Numbers
from reportgen.wording.text import Name, capital, clean, shorten
from reportgen.wording.voice import Wording, short_names
