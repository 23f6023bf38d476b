"""Nearest neighbours: metrics, exact searches and votes."""
