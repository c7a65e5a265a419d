"""The picture with its boxes: viewport, overlay and picking."""
