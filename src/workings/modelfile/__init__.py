"""Fitted models as one versioned file of plain arrays and JSON; see docs/model-files.md."""
