"""COCO files of masks, rotated boxes and keypoints, small enough to work out by hand."""

import json
import math


def rectangle(x, y, width, height):
    return [[x, y, x + width, y, x + width, y + height, x, y + height]]


def saved_scene(folder, objects, predictions, **category):
    """The paths of a truth and its predictions, on one image and of one class."""
    folder.mkdir(exist_ok=True)
    place = {"image_id": 1, "category_id": 1}
    truth = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 1200, "height": 400}],
        "categories": [{"id": 1, "name": "thing", **category}],
        "annotations": [place | {"id": number} | each for number, each in enumerate(objects, 1)],
    }
    paths = folder / "truth.json", folder / "predictions.json"
    for path, content in zip(paths, (truth, [place | each for each in predictions]), strict=True):
        path.write_text(json.dumps(content), encoding="utf-8")
    return paths


def mask_records():
    """Three squares. Their predictions' boxes have IoU 1, 0.82 and 1, and their masks 1, 0.41 and 0.05."""
    objects = [{"bbox": [x, 0, 100, 100], "segmentation": rectangle(x, 0, 100, 100)} for x in (0, 200, 400)]
    predictions = [
        {"bbox": [x, 0, box, 100], "segmentation": rectangle(x, 0, mask, 100), "score": score}
        for x, box, mask, score in ((0, 100, 100, 0.9), (200, 82, 41, 0.8), (400, 100, 5, 0.7))
    ]
    return objects, predictions


def mask_files(folder):
    return saved_scene(folder, *mask_records())


def broken_mask_files(folder):
    """The second prediction's counts are too few for its size."""
    objects, predictions = mask_records()
    predictions[1]["segmentation"] = {"size": [400, 1200], "counts": [5, 5]}
    return saved_scene(folder, objects, predictions)


def turned(x, width, height, degrees):
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    corners = [(a * width / 2, b * height / 2) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return [value for a, b in corners for value in (x + a * cos - b * sin, 200 + a * sin + b * cos)]


def rotated_files(folder):
    """Turned by 3°, by 4° across the upright, and a square by 83°, which is 7°. The last two cross."""
    boxes = [
        (150, 200, 80, 30, 33),
        (400, 200, 80, 88, -88),
        (650, 100, 100, 10, 93),
        (950, 200, 20, 45, -45),
    ]
    objects = [{"segmentation": [turned(x, w, h, angle)]} for x, w, h, angle, _ in boxes]
    predictions = [{"poly": turned(x, w, h, angle), "score": 0.9} for x, w, h, _, angle in boxes]
    return saved_scene(folder, objects, predictions)


def pose_files(folder):
    """Four figures of a head, hands and feet, where a point 40 pixels off adds nothing to OKS.

    The first is exact, the second has its hands swapped (OKS 0.6), the third its hands and feet (0.2),
    and the fourth, whose head is not labelled, has both swapped too (0).
    """
    names = ["head", "left_hand", "right_hand", "left_foot", "right_foot"]
    places = [(50, 0), (0, 40), (100, 40), (0, 100), (100, 100)]
    orders = [(0, 1, 2, 3, 4), (0, 2, 1, 3, 4), (0, 2, 1, 4, 3), (0, 2, 1, 4, 3)]
    objects, predictions = [], []
    for number, order in enumerate(orders):
        points = [[300 * number + x, y, 2] for x, y in places]
        box = {"bbox": [300 * number, 0, 100, 100]}
        found = [value for point in order for value in points[point]]
        predictions.append(box | {"keypoints": found, "score": 0.9 - number / 10})
        points[0] = [0, 0, 0] if number == 3 else points[0]
        objects.append(box | {"keypoints": [value for point in points for value in point], "area": 100})
    return saved_scene(folder, objects, predictions, keypoints=names)
