"""The panels around the picture. Each speaks only to the store."""
