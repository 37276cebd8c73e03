"""The `data` object of the result tables."""

from typing import Any

from reportgen.evaluation.results import Results


def data_object(results: Results) -> dict[str, Any]:
    description = results.description
    data = {
        "rows_read": description.rows_read,
        "rows_used": description.rows_used,
        "excluded": dict(description.excluded),
        "positive": description.positive,
    }
    if results.engine is None:
        return data
    return data | {"engine": results.engine, "auc_bound": results.auc_bounds["auc_bound"].max()}
