"""Turning a shape into the kind that a format can hold."""
