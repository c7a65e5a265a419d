"""Adjusting a label on the canvas, or drawing a new one. Each part of a label has its `tool`."""
