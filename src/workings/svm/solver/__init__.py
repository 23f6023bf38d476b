"""Solve the dual of a two-class problem. `smo` is the textbook algorithm; start there."""
