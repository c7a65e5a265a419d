"""Choosing thresholds, and comparing models."""
