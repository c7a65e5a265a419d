"""The fields that outlines, masks, rotated boxes and poses add to COCO's records, as a list for each.

Every object has a form of its own, which a prediction copies less well the looser it is.
"""

import numpy as np

JOINTS = 17


def _forms(rng, objects, predictions, numbers):
    """So many numbers for each object, from -1 to 1, and for each prediction."""
    true = rng.uniform(-1, 1, (len(objects.image), numbers))
    error = rng.normal(0, predictions.looseness[:, None], (len(predictions.image), numbers))
    return true, true[predictions.source] + error


def _in_box(side, points):
    """From (n, points, 2) that run from -1 to 1 across each box."""
    return side.xywh[:, None, :2] + (points + 1) / 2 * side.xywh[:, None, 2:]


def _blobs(side, form):
    """Flat polygons with twice as many vertices as the form has numbers."""
    dents = np.abs(form).clip(0, 1)
    dents = np.stack([dents, (dents + np.roll(dents, -1, axis=1)) / 2], axis=2).reshape(len(form), -1)
    rim = (1 - 0.25 * dents) * np.exp(2j * np.pi * np.arange(dents.shape[1]) / dents.shape[1])
    return _in_box(side, np.stack([rim.real, rim.imag], axis=2)).round(2).reshape(len(form), -1).tolist()


def outlines(rng, recipe, objects, predictions, crowd):
    """The truth has polygons, as COCO's does, and the detector only boxes."""
    form = rng.uniform(-1, 1, (len(objects.image), 13))
    return {"segmentation": [[blob] for blob in _blobs(objects, form)]}, {}


def masks(rng, recipe, objects, predictions, crowd):
    from pycocotools import mask

    size = list(recipe.frame[::-1])
    true, found = map(_blobs, (objects, predictions), _forms(rng, objects, predictions, 12))
    filled, stated = mask.frPyObjects(true, *size), [[blob] for blob in true]
    for row in np.flatnonzero(crowd):  # COCO gives a crowd as plain run lengths
        changes = np.flatnonzero(np.diff(mask.decode(filled[row]).T.ravel(), prepend=0))
        stated[row] = {"counts": np.diff(changes, prepend=0, append=np.prod(size)).tolist(), "size": size}
    packed = [{"size": size, "counts": each["counts"].decode()} for each in mask.frPyObjects(found, *size)]
    return {"segmentation": stated, "area": [int(mask.area(each)) for each in filled]}, {
        "segmentation": packed
    }


def rotated(rng, recipe, objects, predictions, crowd):
    def fields(side, form):
        turn = np.exp(1j * np.pi / 2 * form[:, 0])
        centre, (length, width) = _in_box(side, np.zeros(2))[:, 0], (side.xywh[:, 2:] * [1.4, 0.65]).T
        corners = np.array([length + 1j * width, length - 1j * width]) / 2 * turn
        reach = np.column_stack([np.abs(corners.real).max(axis=0), np.abs(corners.imag).max(axis=0)])
        return {
            "obb": np.column_stack([centre, length, width, np.angle(turn)]).round(4).tolist(),
            "bbox": np.hstack([centre - reach, 2 * reach]).round(3).tolist(),
        }

    true, found = map(fields, (objects, predictions), _forms(rng, objects, predictions, 1))
    return true | {"area": [round(obb[2] * obb[3], 2) for obb in true["obb"]]}, found


def keypoints(rng, recipe, objects, predictions, crowd):
    def triples(side, form, visibility):
        points = _in_box(side, 0.9 * form.reshape(-1, JOINTS, 2)).round(2) * (visibility > 0)
        return np.concatenate([points, visibility], axis=2).reshape(len(form), -1).tolist()

    true, found = _forms(rng, objects, predictions, 2 * JOINTS)
    visibility = np.digitize(rng.random((len(true), JOINTS, 1)), [0.25, 0.35])
    visibility[rng.random(len(true)) < 1 / 7] = 0  # people too small to have been labelled
    labelled = np.count_nonzero(visibility, axis=(1, 2)).tolist()
    return (
        {"keypoints": triples(objects, true, visibility), "num_keypoints": labelled},
        {"keypoints": triples(predictions, found, np.ones((len(found), JOINTS, 1)))},
    )
