"""Brightness, contrast and sharpness as ways to slice an evaluation."""

from reviewer.core.dataset import Dataset
from reviewer.health.pictures.measures import PictureMeasures
from reviewer.metrics.slices import Slicing, by_measure


def picture_slicing(title: str, data: Dataset, measures: PictureMeasures) -> Slicing:
    """`measures` has a row for each of the dataset's images."""
    if title == "brightness":
        apart = {"dark": measures.dark, "blown out": measures.blown_out}
        return by_measure(data, measures.brightness, ("dimmer", "middling", "brighter"), apart)
    if title == "contrast":
        return by_measure(data, measures.contrast, ("lower", "middling", "higher"), {})
    return by_measure(
        data, measures.sharpness, ("softer", "middling", "sharper"), {"blurred": measures.blurred}
    )
