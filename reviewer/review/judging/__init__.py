"""What a verdict means, and what a set of verdicts does to a dataset."""
