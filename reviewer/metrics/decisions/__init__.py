"""Choosing a confidence, and choosing between models."""
