"""Reviewing the labels. It uses no Qt.

An `Entry` says something about a `BoxKey`, and a `ReviewFile` keeps entries. A `Review` lays them over a
dataset, `corrected` gives the dataset that they describe, and `export` writes its truth. `suspects` says
where to look first.
"""
