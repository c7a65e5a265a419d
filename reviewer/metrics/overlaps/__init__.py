"""Which boxes overlap, without trying every pair. `search.find_overlaps` is the way in."""
