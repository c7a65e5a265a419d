"""One picture with very many boxes, in arrangements that each defeat some simple search for overlaps."""

import numpy as np

from reviewer.core.dataset import Dataset, Images, Objects, Predictions


def _boxes(x, y, width, height):
    return np.column_stack(np.broadcast_arrays(x, y, width, height)).astype(float)


def _grid(count, rng):
    down, across = np.divmod(np.arange(count), int(count**0.5))
    return _boxes(across * 30, down * 30, 20, 20)


def _row(count, rng):
    return _boxes(np.arange(count) * 30, 0, 20, 20)


def _column(count, rng):
    """Lines of text."""
    return _boxes(rng.uniform(0, 20, count), np.arange(count) * 14, rng.uniform(400, 600, count), 12)


def _cross(count, rng):
    along = (np.arange(count) // 2 - count // 4) * 30
    level = np.arange(count) % 2
    return _boxes(along * level + count * 8, along * (1 - level) + count * 8, 20, 20)


def _corner(count, rng):
    """An L."""
    along, level = np.arange(count) // 2 * 30, np.arange(count) % 2
    return _boxes(along * level, along * (1 - level), 20, 20)


def _rules(count, rng):
    """The lines of a table, where every level one crosses every upright one."""
    along, level, side = np.arange(count) // 2 * 8, np.arange(count) % 2, count * 4
    return _boxes(along * (1 - level), along * level, np.where(level, side, 4), np.where(level, 4, side))


def _mixed(count, rng):
    """Widths and heights from 2 to 512, apart from one another."""
    return _boxes(*rng.uniform(0, count**0.5 * 100, (2, count)), *2 ** rng.uniform(1, 9, (2, count)))


def _huge(count, rng):
    """A grid, with one box in 500 that covers much of it."""
    boxes, side = _grid(count, rng), count**0.5 * 30
    boxes[::500] = (rng.uniform(0, 0.5, (len(boxes[::500]), 4)) + np.array([0, 0, 0.25, 0.25])) * side
    return boxes


def _chain(count, rng):
    """Each box overlaps its neighbours, so each match waits for the one before."""
    return _boxes(np.arange(count) * 4, 0, 20, 20)


def _wide_crowd(count, rng):
    boxes = _grid(count, rng)
    boxes[0, 2:] = boxes[:, :2].max(axis=0) + 20
    return boxes


ARRANGEMENTS = {
    "grid": _grid,
    "row": _row,
    "column": _column,
    "cross": _cross,
    "corner": _corner,
    "rules": _rules,
    "mixed": _mixed,
    "huge": _huge,
    "crowd": _wide_crowd,
    "chain": _chain,
    "heap": _grid,  # with all the predictions on two spots, of which one is an object
}


def one_picture(objects, predictions, scores, crowd=False, labels=(0, 0)):
    """From (n, 4) boxes. `labels` are those of the objects and of the predictions."""

    def columns(boxes, label):
        return np.zeros(len(boxes), np.int32), np.zeros(len(boxes), np.int32) + label, boxes

    never, both = np.zeros(len(objects), bool), np.vstack([objects, predictions])
    size = np.ceil((both[:, :2] + both[:, 2:]).max(axis=0, keepdims=True))
    return Dataset(
        Images(["full.jpg"], [None], size, np.zeros(1, bool)),
        ["thing", "other"],
        Objects(*columns(objects, labels[0]), objects[:, 2] * objects[:, 3], never | crowd, never),
        Predictions(*columns(predictions, labels[1]), scores),
    )


def arranged(name, count, seed=0):
    """`count` objects, and as many predictions: most fit well, some loosely, and some have another class."""
    rng = np.random.default_rng(seed)
    objects = ARRANGEMENTS[name](count, rng)
    found = objects.copy()
    if name == "heap":
        found[:] = objects[0]
        found[count // 2 :, :2] = objects[-1, :2] + 100
    slip = rng.uniform(0, 1, (count, 4)) * rng.choice([0.1, 0.1, 0.1, 0.5], (count, 1))
    found += slip * found[:, [2, 3, 2, 3]]
    scores = np.linspace(1, 0.05, count) if name in ("chain", "heap") else rng.uniform(0.05, 1, count)
    crowd = (np.arange(count) == 0) & (name == "crowd")
    return one_picture(objects, found, scores, crowd, (0, (rng.random(count) < 0.05).astype(np.int32)))


def piled(count, apart=0.0):
    """`count` objects on one spot, and as many predictions, a share `apart` of their width to the right."""
    rng = np.random.default_rng(0)
    objects, found = np.array([0, 0, 100, 100]) + rng.uniform(0, 1, (2, count, 4))
    return one_picture(objects, found + np.array([100 * apart, 0, 0, 0]), rng.uniform(0.05, 1, count))
