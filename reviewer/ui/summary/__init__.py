"""The Summary page: why the model is weak, in a few sentences."""
