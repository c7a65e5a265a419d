"""Keeping verdicts: the review file, where a truth's own is found, and files of verdicts to read."""
