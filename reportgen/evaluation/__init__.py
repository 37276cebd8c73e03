"""Predictions to small tidy tables: figures by group, costs, comparisons and curves."""
