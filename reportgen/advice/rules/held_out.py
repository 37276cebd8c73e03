"""What the training rows and the folds show beside the held-out figures."""

from collections.abc import Iterator

from reportgen.advice.finding import Finding, for_each_model, rule
from reportgen.evaluation.figures.held_out import main_figure
from reportgen.evaluation.results import Results

# Nearly every model does a little better on its training rows.
_LARGE_GAP = {"auc": 0.05, "kappa": 0.1}
_SHORTFALL = 0.005  # In AUC. Less than this may come from noise in the folds' base rates.


@for_each_model
def training_gap(results: Results, model: str) -> Iterator[Finding]:
    if not (test := results.test("better_in_training", model)):
        return
    if test["clear"] and test["value"] - test["reference"] >= _LARGE_GAP[test["metric"]]:
        yield Finding("overfit", "warning", model, test, interest=8)
    else:
        yield Finding("training_gap", "note", model, test)


@rule
def doubtful_rows(results: Results) -> Iterator[Finding]:
    for note in results.description.notes:
        if note.code in ("training_rows", "cluster_gaps", "validation_rebalanced", "validation_unlike_test"):
            yield Finding(note.code, "warning", facts={"note": note}, interest=9)


@for_each_model
def fold_spread(results: Results, model: str) -> Iterator[Finding]:
    metric, folds = main_figure(results.whole(model)), results.folds.filter(model=model)
    if len(values := folds[metric].drop_nulls()) > 1:
        facts = {"metric": metric, "n": len(values), "low": values.min(), "high": values.max()}
        facts["has_folds"] = not folds["fold"].has_nulls()
        # Every fold outranks the whole where the folds' models score on different scales.
        facts["is_pooled_lower"] = metric == "auc" and results.whole(model)["auc"] + _SHORTFALL < min(values)
        yield Finding("fold_spread", "note", model, facts, interest=3)
