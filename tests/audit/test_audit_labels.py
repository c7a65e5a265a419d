"""The half of an audit that needs no pixels, on boxes whose counts are worked out by hand."""

from dataclasses import replace

import numpy as np
import pytest

from reviewer.core.splits import Split, Splits
from reviewer.health.audit.audit import audit_splits
from reviewer.health.audit.twin_labels import Labelled, label_difference
from reviewer.health.audit.twins import Twin, TwinGroup, leaked_and_repeated
from tests.builders import dataset, obj, spaced


def split(name, objects, size=(1280, 640), **options):
    data = dataset(objects, [], **options)
    if size:
        data = replace(data, images=replace(data.images, sizes=np.tile(size, (len(data.images), 1)) * 1.0))
    return Split(name, name, data)


def audited(*splits, **options):
    return audit_splits(Splits(splits), pictures=False, **options)


def found(audit, kind):
    (problem,) = (each for each in audit.problems if each.kind == kind)
    return [row for _, row in problem.part.each()]


def test_classes_are_joined_by_name():
    train = [obj(spaced(i), i % 3) for i in range(12)] + [obj(spaced(20), label=1)]
    audit = audited(
        split("train", train, classes=["cat", "dog", "emu"]), split("val", [obj(spaced(0))], classes=["dog"])
    )
    classes = audit.classes
    assert classes.objects.tolist() == [[12, 0], [1, 1], [0, 0]]
    assert classes.images.tolist() == [[3, 0], [1, 1], [0, 0]]
    assert list(classes.part(1).each()) == [(0, 12), (1, 0)]
    assert list(classes.part(0, 0).as_images().each()) == [(0, 0), (0, 1), (0, 2)]
    assert [each.message for each in audit.findings if "class" in each.kind] == [
        "1 class has no objects in val: cat.",
        "1 class has few objects in train: dog (1).",
        "1 class has few objects in val: dog (1).",
        "1 class is named, but has no objects: emu.",
    ]


def test_a_class_is_rare_beside_far_larger_ones():
    counts = (400, 300, 300, 29, 30)
    objects = [obj((0, 0, 50, 50), i, label) for label, count in enumerate(counts) for i in range(count)]
    assert audited(split("train", objects)).classes.rare[:, 0].tolist() == [False, False, False, True, False]


def test_each_box_falls_in_its_bin():
    objects = [obj((0, 0, 40, 40)), obj((900, 400, 360, 90)), obj((640, 0, 2, 8), image=2)]
    audit = audited(split("train", objects), split("val", objects[:1]))
    bins = {each.key: [each.bins[i] for i in each.bin_of[0]] for each in audit.distributions}
    assert bins == {
        "size": ["16–32", "64–128", "<4"],  # halved, from 1280 to 640
        "shape": ["3:4–4:3", "3:1–5:1", "1:5–1:3"],
        "across": ["0–10%", "80–90%", "50–60%"],
        "down": ["0–10%", "60–70%", "0–10%"],
        "objects_per_image": ["2", "0", "1"],
    }
    size = audit.distributions[0]
    assert size.shares[:, 3].tolist() == [1 / 3, 1]
    assert list(size.part(3).each()) == [(0, 0), (1, 0)]
    assert size.part(5, 0).subset(0).boxes.objects.tolist() == [1]


def test_faulty_boxes():
    boxes = [
        (0, 0, 100, 100),
        (0, 0, 100, 100),  # repeated
        (0, 0, 100, 98),  # and drawn again
        (0, 0, 100, 90),
        (200, 0, 0, 50),  # empty
        (1200, 0, 82, 50),  # outside
        (1200, 100, 81, 50),
        (300, 0, 7.9, 50),  # tiny
        (400, 0, 8, 50),
    ]
    train = split("train", [*map(obj, boxes), obj(boxes[0], label=1)])
    kinds = ("repeated_box", "empty_box", "outside_box", "tiny_box")
    assert [found(audited(train), kind) for kind in kinds] == [[1, 2], [4], [5], [7]]
    assert found(audited(train, train_size=1280), "tiny_box") == []


def test_a_size_is_odd_only_for_its_own_class():
    usual = [obj((0, 0, 50 + i, 50), i) for i in range(30)]
    large = [obj((0, 0, 500, 500), i, label=1) for i in range(30)]
    val = [
        obj((0, 0, 500, 500)),
        obj((0, 0, 12, 12)),
        obj((0, 0, 120, 120)),
        obj((0, 0, 600, 600), crowd=True),
    ]
    (odd,) = (
        each
        for each in audited(split("train", usual + large), split("val", val)).problems
        if each.kind == "odd_size"
    )
    assert list(odd.part.each()) == [(1, 0), (1, 1)]


def test_fractions_of_an_unknown_size():
    objects = [obj((0.5, 0.5, 0.6, 0.1)), obj((0.1, 0.1, 0.005, 0.1))]
    audit = audited(split("train", objects, None, relative=True))
    assert (found(audit, "outside_box"), found(audit, "tiny_box")) == ([0], [1])
    assert "shape" not in [each.key for each in audit.distributions]


def test_pixels_of_an_unknown_size_are_not_guessed():
    audit = audited(split("train", [obj((0, 0, 2, 2))], None))
    assert found(audit, "tiny_box") == []
    assert [each.key for each in audit.distributions] == ["shape", "objects_per_image"]
    assert "unknown-sizes" in [note.code for note in audit.notes]


def test_which_twin_leaks():
    splits = Splits([split(name, [], images=list("abcd")) for name in ("train", "val", "test")])
    places = [[(0, 0), (0, 1), (2, 0)], [(1, 0), (1, 1)], [(1, 2), (2, 1)], [(0, 2), (1, 3)]]
    groups = [TwinGroup([Twin(*place) for place in group], "near") for group in places]
    leaked, repeated = leaked_and_repeated(splits, groups)
    assert list(leaked.each()) == [(1, 3), (2, 0), (2, 1)]
    assert list(repeated.each()) == [(0, 1), (1, 1)]


SAME, MIRROR, UNKNOWN = np.eye(3), np.array([[-1, 0, 1], [0, 1, 0], [0, 0, 1.0]]), np.full((3, 3), np.nan)
LEFT_HALF = np.diag([2.0, 1, 1])
CAT, DOG = (0, 0.1, 0.1, 0.2, 0.2), (1, 0.6, 0.5, 0.3, 0.2)


@pytest.mark.parametrize(
    ("twin", "transform", "expected"),
    [
        ([DOG, CAT], SAME, ""),
        ([CAT], SAME, "1 fewer dog"),
        ([], SAME, "1 fewer cat, 1 fewer dog"),
        ([CAT, (0, *DOG[1:])], SAME, "1 more cat, 1 fewer dog"),
        ([(0, 0.7, 0.1, 0.2, 0.2), (1, 0.1, 0.5, 0.3, 0.2)], MIRROR, ""),
        ([CAT, DOG], MIRROR, "2 boxes drawn elsewhere"),
        ([(0, 0.2, 0.1, 0.4, 0.2)], LEFT_HALF, ""),
        ([DOG], UNKNOWN, ""),
        ([CAT, CAT], UNKNOWN, "1 more cat, 1 fewer dog"),
    ],
)
def test_twins_are_compared_through_their_transform(twin, transform, expected):
    def labelled(rows):
        table = np.reshape(rows, (-1, 5))
        return Labelled(table[:, 0].astype(int), table[:, 1:])

    assert label_difference(labelled([CAT, DOG]), labelled(twin), transform, ["cat", "dog"]) == expected
