"""Reviewing the labels. `api.review` puts these parts together, and nothing here uses Qt.

An `Entry` (verdicts.py) says something about a box or an image. `recognition` finds that box in a dataset,
`judging` works out what the entries do to the labels, `reshaping` what they do to their shapes, and `storage`
keeps them. `suspects` says where to look first, and `export` writes the corrected labels.
"""
