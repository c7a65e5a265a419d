"""What goes wrong with masks, rotated boxes and keypoints, whether they or their boxes are matched.

`ShapeMeasures` measures a pair once, when it is first asked about. `ShapeErrors` applies an operating point.
"""
