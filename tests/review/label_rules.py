"""What other tools demand of the labels that we write."""

import json
from xml.etree import ElementTree

import numpy as np


def yolo_boxes(path, classes, keypoints=(0, 0)):
    """A label file's rows as class, centre and size, if it meets the rules of Ultralytics 8.4.

    One row that does not makes it skip the image. `keypoints` is the data.yaml's `kpt_shape`.
    """
    rows = [np.array(line.split(), np.float32) for line in path.read_text().splitlines() if line.strip()]
    widths = {len(row) for row in rows}
    if keypoints[0]:
        assert widths <= {5 + keypoints[0] * keypoints[1]}
    else:
        assert widths <= {5} or all(width >= 7 and width % 2 for width in widths)
    boxes = []
    for row in rows:
        box, points = row[1:5], row[5:].reshape(-1, keypoints[1] or 2)[:, :2]
        if len(row) > 5 and not keypoints[0]:
            low, high = row[1:].reshape(-1, 2).min(axis=0), row[1:].reshape(-1, 2).max(axis=0)
            box, points = np.concatenate([(low + high) / 2, high - low]), points[:0]
        assert row[0] in range(classes)
        assert all(-0.01 <= number <= 1.01 for number in [*box, *points.ravel()])
        assert min(box[2:]) >= 0
        boxes.append([row[0], *box])
    return boxes


def coco_scores(path, reference, *kinds):
    """AP50 of each kind, when pycocotools scores a truth's own labels against it."""
    truth = reference("pycocotools.coco").COCO(path)
    scores = []
    for kind in kinds:
        field = "segmentation" if kind == "segm" else kind
        found = [
            {
                "image_id": each["image_id"],
                "category_id": each["category_id"],
                field: truth.annToRLE(each) if kind == "segm" else each[field],
                "score": 1,
            }
            for each in json.loads(path.read_text("ascii"))["annotations"]
            if not each["iscrowd"] and (kind != "keypoints" or each["num_keypoints"])
        ]
        evaluation = reference("pycocotools.cocoeval").COCOeval(truth, truth.loadRes(found), kind)
        if kind == "keypoints":
            evaluation.params.kpt_oks_sigmas = np.full(len(found[0]["keypoints"]) // 3, 0.1)
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
        scores.append(round(evaluation.stats[1], 9))
    return scores


def dota_objects(path):
    """Corners, class and flag, by the devkit's rules: it parts a row at each space, and skips short ones."""
    rows = [line.strip().split(" ") for line in path.read_text("utf-8").splitlines()]
    assert all(len(row) <= 10 for row in rows)  # a longer one has no flag, which ends its evaluation
    return [
        (np.array(row[:8], float).reshape(4, 2), row[8], int(row[9]) if row[9:] else 0)
        for row in rows
        if len(row) >= 9
    ]


def voc_boxes(path, number=int):
    """Many loaders call `int` on the text."""
    return [
        [
            item.findtext("name"),
            *(number(item.findtext(f"bndbox/{tag}")) for tag in ("xmin", "ymin", "xmax", "ymax")),
        ]
        for item in ElementTree.parse(path).findall("object")
    ]
