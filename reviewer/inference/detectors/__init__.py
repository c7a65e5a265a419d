"""The kinds of model. Each is a `Detector`, and imports its library only when it is opened."""
