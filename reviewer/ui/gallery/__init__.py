"""Crops of many boxes at once."""
