"""Exporting a dataset that trains as it is. `planning.plan_dataset` is the way in.

Each format in `LABEL_FORMATS` has a module in `layouts`, which says where its labels and pictures go.
"""
