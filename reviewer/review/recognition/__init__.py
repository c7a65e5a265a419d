"""Finding a verdict's box in a dataset, and telling whether the verdict was given on this very data."""
