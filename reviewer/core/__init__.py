"""The data every other package shares. Imports NumPy alone."""
