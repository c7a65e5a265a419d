"""How a dataset's files were read and paired, in words, for the user to check."""

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.wording import counted, examples

_EXAMPLES = 6


def load_lines(data: Dataset, every_class: bool = False) -> list[str]:
    read, images = data.load_info, len(data.images)
    with_objects = np.bincount(data.objects.label, minlength=len(data.classes)) > 0
    classes = counted(int(with_objects.sum()), "class", "classes")
    truth = f"{counted(len(data.objects), 'object')} of {classes} in {counted(images, 'image')}"
    lines = [f"Truth: {read.gt_format or 'arrays'}. {truth}."]
    if read.unlabelled:
        lines = [f"Unlabelled: {counted(images, 'picture')}."]
    if read.pred_format or len(data.predictions):
        paired = f"{len(data.predictions):,} on {(data.predictions_by_image.counts > 0).sum():,}"
        lines.append(f"Predictions: {read.pred_format or 'arrays'}. {paired} of those images.")
    lines.append(f"Pictures: {sum(path is not None for path in data.images.paths):,} of {images:,} found.")
    if read.unpaired_images:
        lines.append(f"Images that only the predictions name: {examples(read.unpaired_images, _EXAMPLES)}.")
    if read.class_pairs:
        true = {name for name, used in zip(data.classes, with_objects, strict=True) if used}
        pairs = [
            (name if written == name else f"{written} → {name}")
            + ("" if name in true or read.unlabelled else " (no objects)")
            if name
            else f"{written} (dropped)"
            for written, name in read.class_pairs
        ]
        lines.append(f"Predicted classes: {examples(pairs, len(pairs) if every_class else _EXAMPLES)}.")
    return lines
