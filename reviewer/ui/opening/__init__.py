"""Choosing files and loading them."""
