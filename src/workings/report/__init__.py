"""The jobs that end in a report: fit a model, search its grid, score it, or compare several."""
