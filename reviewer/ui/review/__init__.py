"""Reviewing in the window: `commands` act, `session` keeps what they say, and the rest shows it."""
