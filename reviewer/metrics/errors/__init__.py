"""Why the errors happen, and what they cost."""
