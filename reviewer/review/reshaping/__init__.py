"""The shape that a correction gives a label. Data with boxes alone never imports these modules."""
