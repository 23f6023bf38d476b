"""Timings beside the peers; see docs/benchmarks.md."""
