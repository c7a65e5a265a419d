"""Datasets whose frames always have the same names, and whose content follows a seed."""

import numpy as np
from PIL import Image

from tests.formats.scene import write

FRAMES = 6


def save_set(folder, seed=0, names=("car", "van"), scale=1, pictures=True, split="val", form="yolo"):
    """Six frames with a label of each class. The model finds them all, and one more in each frame."""
    rng, size = np.random.default_rng(seed), (round(200 * scale), round(100 * scale))
    images, labels, found = [], [], []
    for frame in range(FRAMES):
        name = f"frame{frame}"
        pixels = Image.fromarray(rng.integers(256, size=(10, 20, 3), dtype=np.uint8))
        if pictures:
            (folder / "images" / split).mkdir(parents=True, exist_ok=True)
            pixels.resize(size).save(folder / f"images/{split}/{name}.png")
        boxes = [
            np.array([65 * nth + rng.uniform(0, 25), *rng.uniform(10, 35, 3)]).round(2) for nth in range(3)
        ]
        centred = [np.concatenate([box[:2] + box[2:] / 2, box[2:]]) / (200, 100, 200, 100) for box in boxes]
        rows = [f"{nth % 2} {' '.join(map(str, box))}" for nth, box in enumerate(centred)]
        write(folder / f"labels/{split}/{name}.txt", "\n".join(rows[:2]))
        write(folder / f"model/{name}.txt", "\n".join(f"{row} 0.9" for row in rows))
        images.append({"id": frame, "file_name": f"{name}.png", "width": size[0], "height": size[1]})
        records = [
            {"image_id": frame, "category_id": nth % 2 + 1, "bbox": (box * scale).tolist()}
            for nth, box in enumerate(boxes)
        ]
        labels += records[:2]
        found += [each | {"score": 0.9} for each in records]
    if form == "yolo":
        return write(
            folder / "data.yaml", f"val: images/{split}\nnames: [{', '.join(names)}]"
        ), folder / "model"
    categories = [{"id": key, "name": name} for key, name in enumerate(names, 1)]
    truth = {"images": images, "annotations": labels, "categories": categories}
    return write(folder / "truth.json", truth), write(folder / "found.json", found)
