"""A small YOLO dataset with faults that can be counted by hand.

train: t0 (cat, dog), t1 (cat), t2 (cat, and a dog of 1 pixel), and a dark t3 with no objects.
val:   v0, which is t0 without its dog, v1 (cat), v2 (cat, cat), and a label file with no picture.
The model finds the cats of v0 and v1, and neither of v2's.
"""

import numpy as np
from PIL import Image

from reviewer.core.setup import Setup
from reviewer.core.source import Source

CAT, OTHER_CAT, DOG = "0 0.25 0.25 0.3 0.3", "0 0.75 0.25 0.3 0.3", "1 0.75 0.75 0.3 0.3"
LABELS = {
    "train": {"t0": [CAT, DOG], "t1": [CAT], "t2": [CAT, "1 0.5 0.5 0.002 0.002"], "t3": []},
    "val": {"v0": [CAT], "v1": [CAT], "v2": [CAT, OTHER_CAT], "lost": [CAT]},
}
_SEEDS = {"t0": 0, "t1": 1, "t2": 2, "t3": 3, "v0": 0, "v1": 4, "v2": 5}


def _picture(name):
    blocks = np.random.default_rng(_SEEDS[name]).integers(
        0, 8 if name == "t3" else 256, (12, 16, 3), np.uint8
    )
    return Image.fromarray(blocks).resize((320, 240), Image.Resampling.NEAREST)


def two_splits(folder):
    for split, images in LABELS.items():
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True)
        for name, lines in images.items():
            (folder / "labels" / split / f"{name}.txt").write_text("\n".join(lines), "utf-8")
            if name in _SEEDS:
                _picture(name).save(folder / "images" / split / f"{name}.png")
    (folder / "data.yaml").write_text("train: images/train\nval: images/val\nnames: [cat, dog]\n", "utf-8")
    (folder / "found").mkdir()
    for name in ("v0", "v1"):
        (folder / "found" / f"{name}.txt").write_text(f"{CAT} 0.9", "utf-8")
    return Setup((Source(folder / "data.yaml", folder / "found"),))
