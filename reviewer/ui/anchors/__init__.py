"""The Anchors panel: its views of the dataset, its settings, and what it draws on the picture."""
