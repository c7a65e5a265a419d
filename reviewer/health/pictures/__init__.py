"""The pictures themselves: `measures` reads each one once, and `duplicates` compares what that kept."""
