"""Measure many models on many splits, sharing work, here or on a cluster."""
