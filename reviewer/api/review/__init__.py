"""Reviewing a project's labels, for Python and the window alike.

`session` is what a user calls. `history` keeps it in step with its file, `changes` turns verdicts into
entries, `queue` has the suspects, and `applied` gives the figures and exports.
"""
