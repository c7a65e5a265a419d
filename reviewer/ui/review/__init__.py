"""Reviewing in the window: `commands` call `api.review` through `session`, and the rest shows it."""
