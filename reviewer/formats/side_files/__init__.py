"""Small files that go with a dataset: class names, facts about images, and thresholds."""
