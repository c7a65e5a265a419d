"""What the window shows, as a frozen snapshot, and the store that changes it."""
