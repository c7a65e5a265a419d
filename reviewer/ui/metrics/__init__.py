"""The live figures: overall, by class, and as curves."""
