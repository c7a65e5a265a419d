"""Handing images on: to CVAT or Label Studio, as crops, or as a list of files."""

HANDOFF_FORMATS = {
    "cvat": "An import for CVAT",
    "label-studio": "An import for Label Studio",
    "crops": "Crops, in folders by class",
    "crops-by-reason": "Crops, in folders by reason",
    "list": "A list of files",
}
WITH_PREDICTIONS = ("cvat", "label-studio", "crops-by-reason")  # so they take only the split that has those
