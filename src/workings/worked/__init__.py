"""Worked solutions: the arithmetic behind a fit, a prediction or a split, and a checker."""
