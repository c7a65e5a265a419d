"""Which objects an anchor-based detector can learn.

`rule` gives anchors to objects. `sets` describes a detector's anchors, and `grid` finds those near an object
without laying out the rest. `coverage` applies the rule to a dataset, `targets` turns the result into what a
detector is trained on, and `suggest` looks for better shapes.
"""
