"""Tags for the user's own causes, on boxes and images."""
