"""What is wrong with a dataset, and why a model is weak on it."""
