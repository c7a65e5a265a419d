"""COCO's JSON: a dataset, and a list of results."""
