"""Predictions from a fitted classifier, by scikit-learn's conventions and without importing it."""

from typing import Any

import numpy as np
import polars as pl

from reportgen.api.notebook.arrays import as_columns, is_pandas
from reportgen.errors import InputError, listing
from reportgen.sources.columns import packed
from reportgen.sources.columns.names import fold

_AGREEMENT = 0.9


def name_of(estimator: Any) -> str:
    """Its class's name, or that of the classifier in a pipeline or a search."""
    if hasattr(estimator, "steps"):
        return name_of(estimator.steps[-1][1])
    best = getattr(estimator, "best_estimator_", None)
    return type(estimator).__name__ if best is None else name_of(best)


class Classifier:
    def __init__(self, estimator: Any, source: Any, actual: str | None, what: str) -> None:
        """`actual` names the source's column of true classes, if it has one."""
        if not hasattr(estimator, "classes_"):
            raise InputError(
                f"{what} has no classes_, so it isn't a fitted classifier. Fit it first, or pass its "
                "predictions as an array."
            )
        if len(estimator.classes_) < 2 or np.ndim(estimator.classes_[0]):
            raise InputError(f"{what} must be fitted on one column that holds two or more classes.")
        if source is None:
            raise InputError(f"{what} needs cases to predict. Pass them first, as in evaluate(X_test, ...).")
        self._estimator, self._what = estimator, what
        self._features = self._features_in(source, actual)

    def labels(self) -> pl.Series:
        return as_columns(self._call("predict"), self._what)[0]

    def predictions(self) -> packed.Parts:
        classes = np.asarray(self._estimator.classes_)
        if hasattr(self._estimator, "predict_proba"):
            kind, scores = packed.BY_CLASS, self._call("predict_proba")
        elif hasattr(self._estimator, "decision_function"):
            kind, scores = packed.MARGINS, self._call("decision_function")
            if scores.size == len(scores):  # With two classes it is the second one's.
                scores = np.column_stack([-scores, scores])
            elif not self._follow_classes(scores, classes):
                return {packed.PREDICTED: self.labels()}
        else:
            return {packed.PREDICTED: self.labels()}
        if scores.shape[1:] != classes.shape:
            raise InputError(
                f"{self._what} has {len(classes)} classes, but gave scores of shape {scores.shape}."
            )
        return {kind: packed.by_class(map(str, classes), map(pl.Series, scores.T))}

    def _follow_classes(self, margins: Any, classes: Any) -> bool:
        """One-against-one margins have a column for each pair of classes, and three classes make three."""
        if margins.shape[1] != len(classes):
            return False
        return bool(np.mean(classes[margins.argmax(axis=1)] == self._call("predict")) >= _AGREEMENT)

    def _call(self, method: str) -> Any:
        try:
            return np.asarray(getattr(self._estimator, method)(self._features))
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"{self._what} can't predict these cases: {error}") from error

    def _features_in(self, source: Any, actual: str | None) -> Any:
        """Only the columns that it was fitted on, in that order."""
        if not hasattr(source, "columns"):
            return source
        columns = list(source.columns)
        if hasattr(self._estimator, "feature_names_in_"):
            names = list(map(str, self._estimator.feature_names_in_))
            if lacking := [name for name in names if name not in columns]:
                raise InputError(
                    f"{self._what} was fitted on columns that the frame lacks: {listing(lacking)}."
                )
            return source[names]
        features = source[[name for name in columns if not actual or fold(str(name)) != fold(actual)]]
        if (fitted := getattr(self._estimator, "n_features_in_", None)) is None:
            return features
        if fitted != features.shape[1]:
            raise InputError(
                f"{self._what} was fitted on {fitted} columns with no names, so it isn't clear which of the "
                f"frame's {features.shape[1]} they are. Pass just those as the source, "
                "and the rest as Series."
            )
        has_names = not is_pandas(features) or all(isinstance(name, str) for name in features.columns)
        return features.to_numpy() if has_names else features
