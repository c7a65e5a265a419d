"""Notes and errors in the window's terms."""

import re

from reviewer.core.wording import Option, Sentence, as_flag
from reviewer.metrics.choices import GEOMETRIES

# The fields of the Open dialog, by the keyword that each stands for.
FIELDS = {
    "images": "Pictures",
    "names": "Class names",
    "pred_names": "Predicted class names",
    "class_map": "Class map",
    "split": "Split",
    "gt_format": "Truth format",
    "pred_format": "Prediction format",
    "gt_columns": "Truth columns",
    "pred_columns": "Prediction columns",
    "encoding": "Encoding",
    "only_predicted": "Only images with predictions",
    "tile": "Tiles",
    "model_size": "Input size",
    "model_resize": "Resizing",
    "model_pixels": "Pixels",
    "model_output": "Output",
    "train_size": "Training size",  # on the Dataset page
}
_EXPORT_FIELDS = {"pictures": "Picture files", "renumber": "Renumber the classes"}


def _as_field(option: Option) -> str:
    if option.keyword == "geometry":  # which has a button for each
        return f"“{GEOMETRIES[option.value]}” under Metrics" if option.value else "the choice of geometry"
    title = (FIELDS | _EXPORT_FIELDS).get(option.keyword)
    return f"“{title}” {option.value}".rstrip() if title else as_flag(option)


def worded(message: Sentence | Exception) -> str:
    return message.worded(_as_field) if isinstance(message, Sentence) else str(message)


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the names in a message as they are."""
    return text[:1].upper() + text[1:]


def without_hash(image: str) -> str:
    """An image's name without what Roboflow adds to it, which would crowd out the real name."""
    return re.sub(r"(_[a-zA-Z]+)?\.rf\.[0-9a-f]{32}\.", ".", image)
