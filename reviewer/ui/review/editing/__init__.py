"""Adjusting a label on the canvas, or drawing a new one. The `editor` hands the mouse and keys to a `tool`."""
