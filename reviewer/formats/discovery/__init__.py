"""From a path to the files that hold the labels, their format, and the pictures."""
