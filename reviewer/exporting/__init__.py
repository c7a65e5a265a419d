"""Writing a dataset, or a part of it, for a trainer or a labelling tool."""
