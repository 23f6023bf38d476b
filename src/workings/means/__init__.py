"""The nearest-means classifier."""
