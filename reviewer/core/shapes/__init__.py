"""What an object or a prediction is besides its upright box: a rotated box, a mask, keypoints.

`table.Shapes` holds them as columns beside a table of boxes, and `shape.Shape` is one row of it.
Coordinates are those of the boxes. A pixel's top left corner has whole numbers, and y points down.
"""
