"""The audit of a whole dataset. `audit.py` is the way in, and a `Part` is what lies behind a number."""
