"""Folds, scores, the grid search and resampling. Nothing here but `recipes` names a model."""
