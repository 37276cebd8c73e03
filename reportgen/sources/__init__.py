"""Any input to frames with fixed column names and types. Users' column names stop here.

Three steps stand apart, so that an engine can run them without holding the rows:

1. `opening.open_source` gives a LazyFrame with the user's columns.
2. `layouts.find_roles` says which column is what.
3. `mappings.settle` turns each text column's distinct values into classes, models and segments.
"""

from reportgen.sources.loading import load
from reportgen.sources.table import Table

__all__ = ["Table", "load"]
