"""Reviewing a project's labels."""
