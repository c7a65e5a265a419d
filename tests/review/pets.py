"""One small dataset with a label fault of each kind, as a `Dataset` and as COCO files.

At IoU 0.5 and confidence 0.25 it has 2 TP, 4 FP and 4 FN.
"""

import json

from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.review import Review
from reviewer.review.verdicts import Entry
from tests.builders import dataset, det, obj

IMAGES, CLASSES, SIZE = ["a.jpg", "b.jpg"], ["cat", "dog"], (800, 400)
RIGHT, MISNAMED, LOOSE, PHANTOM, TWIN, OTHER_TWIN = range(6)
OBJECTS = [
    obj((0, 0, 100, 100)),
    obj((200, 0, 100, 100)),  # a dog
    obj((400, 0, 100, 250)),  # too tall
    obj((600, 0, 100, 100), image=1, label=1),  # nothing is there
    obj((0, 0, 100, 100), image=1, label=1),
    obj((0, 0, 100, 100), image=1, label=1),
]
ON_RIGHT, ON_MISNAMED, ON_LOOSE, UNLABELLED, ON_TWINS, FALSE = range(6)
PREDICTIONS = [
    det((0, 0, 100, 100), 0.95),
    det((200, 0, 100, 90), 0.9, label=1),
    det((400, 0, 100, 100), 0.8),
    det((200, 200, 100, 100), 0.85, image=1),
    det((0, 0, 100, 100), 0.7, image=1, label=1),
    det((400, 200, 50, 50), 0.3, image=1, label=1),
]


def pets(objects=OBJECTS, predictions=PREDICTIONS):
    return dataset(objects, predictions, IMAGES, CLASSES)


def on(data, is_object, row, verdict, **fields):
    return Entry(Review(data).lookup.box_key(is_object, row), verdict, **fields)


def every_fix(data):
    """With these there are 5 TP, 1 FP and no FN."""
    return [
        on(data, True, MISNAMED, "wrong_class", fixed_class="dog"),
        on(data, True, LOOSE, "bad_box", fixed_box=(400.0, 0.0, 100.0, 100.0)),
        on(data, True, PHANTOM, "not_an_object"),
        on(data, True, TWIN, "not_an_object"),
        on(data, False, UNLABELLED, "missing_label"),
        on(data, False, FALSE, "model_error", note="a shadow"),
    ]


def fixed(data, entries):
    return corrected(Review(data).updated(entries))


def counts(point):
    return point.tp, point.fp, point.fn


def write_coco(folder, objects=OBJECTS):
    """Ids are not positions, and each annotation has an area and an attribute of its own."""

    def record(box):
        return {"image_id": 10 + box["image"], "category_id": 7 + box["label"], "bbox": box["xywh"]}

    extras = {"iscrowd": 0, "segmentation": [], "attributes": {"collar": "red"}}
    truth = {
        "info": {"year": 2001},
        "images": [
            {"id": 10 + i, "file_name": name, "width": 800, "height": 400} for i, name in enumerate(IMAGES)
        ],
        "categories": [{"id": 7 + i, "name": name} for i, name in enumerate(CLASSES)],
        "annotations": [
            record(box) | {"id": 100 + i, "area": box["area"] / 2} | extras for i, box in enumerate(objects)
        ],
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "gt.json").write_text(json.dumps(truth))
    (folder / "dt.json").write_text(
        json.dumps([record(box) | {"score": box["score"]} for box in PREDICTIONS])
    )
    return folder / "gt.json", folder / "dt.json"
