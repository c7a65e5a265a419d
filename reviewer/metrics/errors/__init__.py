"""Why the errors happen, where they gather, and what they cost."""
