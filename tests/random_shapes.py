"""Random COCO files of masks, rotated boxes and keypoints, and what pycocotools makes of them."""

import contextlib
import copy
import io
import json

import numpy as np
import shapely.affinity
from pycocotools import mask as coco
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import reviewer


def _outline(rng, x, y, width, height, wobble):
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    radii = 0.5 + wobble * rng.uniform(-1, 1, 9)
    points = np.column_stack([x + width * radii * np.cos(angles), y + height * radii * np.sin(angles)])
    return points.round(2).ravel().tolist()


def _rle(polygons, image):
    rle = coco.merge(coco.frPyObjects(polygons, image["height"], image["width"]))
    return rle | {"counts": rle["counts"].decode()}


def _plain(rle):
    changes = np.flatnonzero(np.diff(coco.decode(rle).ravel("F").astype(int), prepend=0))
    return rle | {"counts": np.diff(changes, prepend=0, append=np.prod(rle["size"])).tolist()}


def _mask(rng, image, place, is_truth, crowd):
    polygons = [_outline(rng, *place[:4], 0.15)]
    if rng.random() < 0.2:
        polygons.append(_outline(rng, place[0] + place[2] / 2, *place[1:4], 0.3))
    rle = _rle(polygons, image)
    if not is_truth:
        return {"segmentation": rle}
    written = _plain(rle) if crowd else rle if rng.random() < 0.2 else polygons
    return {"segmentation": written, "area": float(coco.area(rle))}


def _rotated(rng, image, place, is_truth, crowd):
    x, y, width, height, angle = place
    box = shapely.affinity.rotate(
        shapely.box(x - width / 2, y - height / 4, x + width / 2, y + height / 4), angle * 90
    )
    corners = np.array(box.exterior.coords[:4]) + rng.normal(0, min(width, height) / 40, (4, 2))
    return {"poly": corners.ravel().tolist()} | ({"area": shapely.Polygon(corners).area} if is_truth else {})


def _keypoints(rng, image, place, is_truth, crowd):
    x, y, width, height, _ = place
    points = [x, y] + np.column_stack([np.sin(np.arange(17)) * width, np.cos(np.arange(17)) * height]) / 2
    if not is_truth:
        points += rng.normal(0, width * rng.uniform(0, 0.06), (17, 2))
        return {"keypoints": np.column_stack([points, rng.random(17)]).ravel().tolist()}
    seen = rng.integers(3, size=17) * (not crowd and rng.random() < 0.85)
    triples = np.column_stack([points * (seen > 0)[:, None], seen]).ravel().tolist()
    return {"keypoints": triples, "num_keypoints": int((seen > 0).sum()), "area": width * height * 0.6}


def scene(geometry, seed, with_boxes=True, most_predictions=5):
    """A truth and results. A result's bbox is loose, so it need not hold its shape."""
    rng, make = (
        np.random.default_rng(seed),
        {"mask": _mask, "rotated": _rotated, "keypoints": _keypoints}[geometry],
    )
    sizes = rng.integers(150, 260, (6, 2)).tolist()
    images = [
        {"id": n + 1, "file_name": f"{n}.jpg", "width": w, "height": h} for n, (w, h) in enumerate(sizes)
    ]
    annotations, results = [], []
    for image in images:
        for _ in range(rng.integers(7)):
            side, crowd = rng.choice([15, 45, 140]), int(rng.random() < 0.15)
            place = np.array([*rng.uniform(20, 140, 2), *rng.uniform(0.7, 1.3, 2) * side, rng.uniform(-1, 1)])
            key = {"image_id": image["id"], "category_id": int(rng.integers(1, 3))}
            box = {"bbox": [*(place[:2] - place[2:4] / 2).tolist(), *place[2:4].tolist()]}
            shape = make(rng, image, place, True, crowd)
            annotations.append(key | box | shape | {"id": len(annotations) + 1, "iscrowd": crowd})
            for _ in range(rng.integers(most_predictions)):
                near = place + rng.normal(0, rng.uniform(0, 0.08), 5) * [side, side, side, side, 1]
                box = (
                    {"bbox": np.abs(rng.normal([*near[:2], side, side], side / 4)).tolist()}
                    if with_boxes
                    else {}
                )
                other = {"category_id": 3 - key["category_id"]} if rng.random() < 0.15 else {}
                results.append(
                    key | other | box | make(rng, image, near, False, 0) | {"score": round(rng.random(), 2)}
                )
    categories = [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}]
    return {"info": {}, "images": images, "annotations": annotations, "categories": categories}, results


def load(folder, truth, results, **options):
    for name, content in ("gt.json", truth), ("dt.json", results):
        (folder / name).write_text(json.dumps(content), encoding="utf-8")
    return reviewer.load(folder / "gt.json", folder / "dt.json", **{"pred_format": "as-stated"} | options)


class _RotatedEval(COCOeval):
    def computeIoU(self, image, category):
        found = sorted(self._dts[image, category], key=lambda each: -each["score"])[: self.params.maxDets[-1]]
        true = self._gts[image, category]
        return (
            np.array([[rotated_iou(one, other) for other in true] for one in found]) if found and true else []
        )


def rotated_iou(result, annotation):
    one, other = (shapely.Polygon(np.reshape(each["poly"], (4, 2))) for each in (result, annotation))
    shared = one.intersection(other).area
    return shared / (one.area if annotation["iscrowd"] else one.area + other.area - shared)


def pycocotools(geometry, truth, results, **params):
    """For rotated boxes, pycocotools' matching of shapely's IoUs."""
    with contextlib.redirect_stdout(io.StringIO()):
        reference = COCO()
        reference.dataset = copy.deepcopy(truth)
        reference.createIndex()
        kind = {"mask": "segm", "keypoints": "keypoints"}.get(geometry, "bbox")
        run = (_RotatedEval if geometry == "rotated" else COCOeval)(
            reference, reference.loadRes(copy.deepcopy(results)), kind
        )
        vars(run.params).update(params)
        run.evaluate()
        run.accumulate()
        run.summarize()
    return run
