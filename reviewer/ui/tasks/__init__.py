"""The window's end of work that runs in the background."""
