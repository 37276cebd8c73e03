"""Evidently's classification preset saved as HTML. Prints the figures that it shares with reportgen."""

import json
import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

NAMES = {
    "Accuracy": "accuracy",
    "Precision": "precision",
    "Recall": "recall",
    "RocAuc": "auc",
    "LogLoss": "log_loss",
}

frame = pd.read_parquet(sys.argv[1], columns=["actual", "score"])
definition = DataDefinition(classification=[BinaryClassification(target="actual", prediction_probas="score")])
snapshot = Report([ClassificationPreset()]).run(Dataset.from_pandas(frame, data_definition=definition))
snapshot.save_html(sys.argv[2])
values = {metric["metric_name"].split("(")[0]: metric["value"] for metric in snapshot.dict()["metrics"]}
json.dump({ours: values[theirs] for theirs, ours in NAMES.items()}, sys.stdout)
