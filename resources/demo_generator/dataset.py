"""Writes the demo's files: pictures, COCO truth, COCO results and the table of conditions."""

import csv
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .belt import HEIGHT, WIDTH
from .catalogue import CLASSES, category_id
from .detectors import DETECTORS
from .scene import make_scene

SEED = 1
PICTURES = 40
DESCRIPTION = "Synthetic demo: rendered parts on a sorting belt. The pictures and their labels are generated."

Record = dict[str, Any]


def write_demo(folder: Path, pictures: int = PICTURES) -> None:
    images = _write_scenes(folder, pictures)
    for detector in DETECTORS:
        results = [
            {
                "image_id": number,
                "category_id": found.category_id,
                "bbox": found.box,
                "score": round(found.score, 4),
                "segmentation": found.polygons,
            }
            for number, path in enumerate(images, start=1)
            for found in detector.detect(path.read_bytes())
        ]
        _write_json(folder / f"{detector.name}-detector.json", results)


def _write_scenes(folder: Path, pictures: int) -> list[Path]:
    """Write the pictures, their truth and their conditions, and return the pictures' paths."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    paths = [folder / "images" / f"belt_{number:03}.jpg" for number in range(1, pictures + 1)]
    images: list[Record] = []
    annotations: list[Record] = []
    conditions: list[Record] = []
    for number, path in enumerate(paths, start=1):
        scene = make_scene(SEED, number)
        path.write_bytes(scene.jpeg)
        images.append({"id": number, "file_name": path.name, "width": WIDTH, "height": HEIGHT})
        conditions.append({"image": path.name, **asdict(scene.conditions)})
        for label in scene.labels:
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": number,
                    "category_id": label.category_id,
                    "bbox": label.box,
                    "area": int(label.mask.sum()),
                    "iscrowd": int(label.crowd),
                    "segmentation": label.polygons,
                }
            )
    truth = {
        "info": {"description": DESCRIPTION},
        "categories": [{"id": category_id(kind), "name": kind.name} for kind in CLASSES],
        "images": images,
        "annotations": annotations,
    }
    _write_json(folder / "truth.json", truth)
    _write_csv(folder / "conditions.csv", conditions)
    return paths


def _write_json(path: Path, content: object) -> None:
    """Write compact JSON with one record to a line."""
    text = json.dumps(content, separators=(",", ":")).replace("},{", "},\n{")
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def _write_csv(path: Path, rows: list[Record]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
