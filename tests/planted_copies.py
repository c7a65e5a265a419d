"""Altered copies of photos, and how many of them a search for duplicates finds."""

from itertools import combinations

import cv2
import numpy as np

from reviewer.health.pictures.duplicates import find_duplicates
from reviewer.health.pictures.measures import measure_pictures

PHOTOS = ("padilla-voc100/images", "cartucho-map/images-optional", "coco-keypoints/images")


def read(path):
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)


def write(path, pixels, quality=90):
    options = [cv2.IMWRITE_JPEG_QUALITY, int(quality)] if path.suffix == ".jpg" else []
    path.write_bytes(cv2.imencode(path.suffix, pixels, options)[1])
    return path


def resize(pixels, random):
    scale = random.uniform(0.3, 1.3)
    size = (416, 416) if random.random() < 0.3 else [round(side * scale) for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=int(random.choice([cv2.INTER_AREA, cv2.INTER_LINEAR])))


def mirror(pixels, random):
    return cv2.flip(pixels, int(random.random() < 0.8))


def relight(pixels, random):
    levels, amount = np.arange(256.0), random.uniform(-1, 1)
    tones = [levels * (1 + amount / 2), levels + 50 * amount, 255 * (levels / 255) ** 1.6**amount]
    return cv2.LUT(pixels, tones[random.integers(3)].clip(0, 255).round().astype(np.uint8))


def altered(pixels, random):
    for change in resize, mirror, relight:
        if random.random() < 0.6:
            pixels = change(pixels, random)
    return pixels


def augmented(pixels, random, angle=20):
    """As Roboflow does it: stretched, perhaps mirrored, turned, cropped, sheared and relit."""
    turn = cv2.getRotationMatrix2D((208, 208), random.uniform(-angle, angle), random.uniform(1, 1.25))
    turn += random.uniform(-1, 1, (2, 3)) * [[0, 0.05, 15], [0.05, 0, 15]]
    pixels = cv2.resize(pixels, (416, 416), interpolation=cv2.INTER_AREA)[:, :: random.choice([1, -1])]
    return relight(cv2.warpAffine(pixels, turn, (416, 416)), random)


def groups_of(paths):
    return find_duplicates(measure_pictures(paths), [path.name for path in paths])


def pairs_of(paths):
    return {pair for group in groups_of(paths) for pair in combinations(group.rows, 2)}


def planted_trial(photos, folder, seed, copies):
    """The recall and precision, by pairs. Any pair that was not planted counts as false."""
    random = np.random.default_rng(seed)
    chosen, paths = random.choice(len(photos), copies, replace=False).tolist(), list(photos)
    for row in chosen:
        paths.append(
            write(folder / f"{row}.jpg", altered(read(photos[row]), random), random.integers(25, 96))
        )
    found, planted = pairs_of(paths), set(zip(chosen, range(len(photos), len(paths)), strict=True))
    return len(found & planted) / len(planted), len(found & planted) / len(found)
