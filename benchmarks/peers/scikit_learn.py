"""What a data scientist would write: figures for each model, and for each model and segment, as JSON."""

import json
import sys

import pandas as pd
from sklearn import metrics


def figures(rows):
    actual, score = rows["actual"].to_numpy(), rows["score"].to_numpy()
    predicted = (score >= 0.5).astype(actual.dtype)
    tn, fp, fn, tp = metrics.confusion_matrix(actual, predicted, labels=[0, 1]).ravel().tolist()
    return {
        "tn": tn,
        "fp": fp,
        "fn": fn,
        "tp": tp,
        "kappa": metrics.cohen_kappa_score(actual, predicted),
        "auc": metrics.roc_auc_score(actual, score),
        "average_precision": metrics.average_precision_score(actual, score),
        "brier": metrics.brier_score_loss(actual, score),
        "log_loss": metrics.log_loss(actual, score),
    }


frame = pd.read_parquet(sys.argv[1])
results = [[model, None, figures(rows)] for model, rows in frame.groupby("model")]
results += [[*keys, figures(rows)] for keys, rows in frame.groupby(["model", "segment"])]
json.dump(results, sys.stdout)
