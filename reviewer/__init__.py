"""Detection Reviewer."""
