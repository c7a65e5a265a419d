"""Matching and metrics. Imports NumPy and `core` alone."""
