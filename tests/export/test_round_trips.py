"""Random datasets through random chains of formats keep all that each format can hold."""

import os

import numpy as np
import pytest
import yaml

import reviewer
from tests.export.datasets import SIZE, Label, contents, rounded, write_dataset

SEEDS = range(*map(int, os.environ.get("ROUND_TRIP_SEEDS", "0-6").split("-")))
CLASSES = ["zebra", "猫", "R&D", "no", "007x"]
# The formats that can hold each kind of label.
HOLDERS = {
    "box": ["coco", "yolo", "voc"],
    "polygon": ["coco", "yolo"],
    "pose": ["coco", "yolo"],
    "rotated": ["dota", "yolo", "coco"],
}


def random_label(rng, shape, name):
    x, y = (rng.uniform(0, 0.6, 2) * SIZE).round(2).tolist()
    width, height = (rng.uniform(0.05, 0.4, 2) * SIZE).round(2).tolist()
    shares = {
        "polygon": [(0, 0), (0.5, 0.25), (1, 0.1), (0.9, 1), (0.1, 0.7)],
        "rotated": [(0.25, 0), (1, 0.25), (0.75, 1), (0, 0.75)],
    }.get(shape, np.zeros((0, 2)))
    outline = tuple(np.add((x, y), np.multiply(shares, (width, height))).round(3).ravel().tolist())
    second = [(x + width, y + 1, 1), (0, 0, 0)][rng.integers(2)]
    keypoints = (x + 1, y + 2, 2, *second) if shape == "pose" else ()
    return Label(name, (x, y, width, height), bool(rng.random() < 0.2), outline, keypoints)


def random_splits(rng, shape):
    """Each split has a background image, and lacks some classes. No split has the last class."""
    splits = {}
    for split in ["train", "val", "test"][: rng.integers(2, 4)]:
        classes = rng.choice(CLASSES[:-1], 2, replace=False).tolist()
        splits[split] = {
            f"{split} {nth}.v2{rng.choice(['.jpg', '.png', '.JPG'])}": [
                random_label(rng, shape, classes[rng.integers(2)]) for _ in range(count)
            ]
            for nth, count in enumerate([0, *rng.integers(1, 5, 3)])
        }
        labels = next(filter(None, splits[split].values()))
        labels[0] = labels[0]._replace(ignored=False)
    return splits


def held_by(kind, splits):
    """YOLO cannot mark what is to be ignored."""
    return {
        split: {
            name: [each for each in labels if not (each.ignored and kind == "yolo")]
            for name, labels in images.items()
        }
        for split, images in splits.items()
    }


@pytest.mark.parametrize("shape", HOLDERS)
@pytest.mark.parametrize("seed", SEEDS)
def test_every_round_trip_keeps_what_the_formats_can_hold(tmp_path, read, shape, seed):
    rng, holders = np.random.default_rng([seed, len(shape)]), HOLDERS[shape]
    kind = holders[seed % len(holders)]
    ids = range(5) if kind == "yolo" else np.sort(rng.choice(12, 5, replace=False)).tolist()
    numbers, expected = dict(zip(CLASSES, ids, strict=True)), held_by(kind, random_splits(rng, shape))
    folder = write_dataset(tmp_path / "source", kind, expected, numbers)
    before, has_numbers = contents(folder), kind in ("coco", "yolo")

    for step, target in enumerate([*rng.permutation(holders).tolist(), kind, kind]):
        result = reviewer.export(folder, to=tmp_path / f"written {step}", format=target)
        folder = result.folder.rename(tmp_path / f"moved {step}")
        held = held_by(target, expected)
        assert (held != expected) == any("objects to ignore" in note.message for note in result.notes)
        found, found_numbers = read(folder, target)
        assert found == rounded(held)
        expected = held
        assert result.objects == sum(len(labels) for images in held.values() for labels in images.values())
        if has_numbers := has_numbers and found_numbers is not None:
            assert {name: n for name, n in found_numbers.items() if name != f"unused-{n}"} == numbers
        if shape == "pose" and target == "yolo":
            config = yaml.safe_load((folder / "data.yaml").read_bytes())
            assert (config["kpt_shape"], config["flip_idx"]) == ([2, 3], [1, 0])
    assert contents(tmp_path / "source") == before


@pytest.mark.parametrize(("shape", "said"), [("polygon", "outlines"), ("pose", "keypoints")])
def test_what_a_format_cannot_hold_is_said_before_anything_is_written(tmp_path, read, shape, said):
    splits = random_splits(np.random.default_rng(0), shape)
    source = write_dataset(tmp_path / "in", "coco", splits, {name: n for n, name in enumerate(CLASSES, 1)})
    result = reviewer.export(source, to=tmp_path / "out", format="voc", dry_run=True)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
    (note,) = (note for note in result.notes if said in note.message)
    assert note.values["count"] == sum(len(each) for images in splits.values() for each in images.values())

    reviewer.export(source, to=tmp_path / "out", format="voc")
    assert sum(map(len, contents(tmp_path / "out").values())) == result.size
    boxes = {
        s: {i: [Label(*e[:3]) for e in labels] for i, labels in each.items()} for s, each in splits.items()
    }
    assert read(tmp_path / "out", "voc")[0] == rounded(boxes)


@pytest.mark.parametrize(
    ("truth", "objects"),
    [
        ("deeplabscan-splits", {"train": 316, "val": 41, "test": 44}),
        ("brain-masks/test/_annotations.coco.json", {"test": 57}),
        ("dota-example/example/labelTxt", {"train": 1022}),
        ("padilla-voc100/gts/pascalvoc_format", {"train": 273}),
    ],
)
def test_pycocotools_loads_public_data_and_every_mask(tmp_path, public, reference, truth, objects):
    reviewer.export(public / truth, to=tmp_path / "out", format="coco", pictures="none")
    for split, count in objects.items():
        loaded = reference("pycocotools.coco").COCO(tmp_path / f"out/annotations/instances_{split}.json")
        assert len(loaded.anns) == count
        sized = (each for each in loaded.anns.values() if "width" in loaded.imgs[each["image_id"]])
        assert all(loaded.annToRLE(each) for each in sized if "segmentation" in each)
