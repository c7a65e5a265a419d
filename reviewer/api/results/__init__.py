"""What each command returns. The window shows and exports the same objects."""
