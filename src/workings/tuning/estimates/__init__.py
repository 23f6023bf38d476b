"""Honest estimates: folds, held-out scores, their intervals, and nested tuning."""
