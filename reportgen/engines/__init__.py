"""The reduction from rows to score tables, for data that stays where it is.

It is written once, in narwhals, and Polars, DuckDB, PostgreSQL (through Ibis) or Spark runs it:

1. `survey` finds the distinct labels and the ranges, and maps the rows to fixed columns.
2. `census` counts the rows that a report uses, and `selection` filters them.
3. `tabulation` groups them by score, or by the bins of a `grid` that `precision` has split.
4. `reducer` hands those tables to the evaluation.

Only `choice` is imported for data that is read into memory.
"""
