"""Reviewing labels without predictions, and labelling pictures that have none."""
