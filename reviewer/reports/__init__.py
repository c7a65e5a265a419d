"""Rows and sentences, shared by the window, the terminal, CSV and HTML."""
