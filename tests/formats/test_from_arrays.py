import numpy as np
import pytest

from reviewer import from_arrays
from reviewer.core.notes import InputError
from tests.formats import scene
from tests.formats.scene import CLASSES, OBJECTS, PREDICTIONS, codes, objects, predictions

ONE = {"boxes": [[0, 0, 5, 5]], "labels": [1]}


def per_image(boxes, place=scene.corners, label=CLASSES.index):
    def record(own):
        scores = {"scores": np.array([box[6] for box in own])} if len(boxes[0]) > 6 else {}
        return {
            "boxes": np.array([place(box) for box in own], np.float32),
            "labels": [label(box[1]) for box in own],
        } | scores

    return [record([box for box in boxes if box[0] == name]) for name in "abc"]


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ({}, {"class_names": CLASSES}),
        (
            {"label": lambda name: 10 * CLASSES.index(name)},
            {"class_names": {20: "bird", 0: "dog", 10: "cat"}},
        ),
        ({"label": str, "place": lambda box: box[2:6]}, {"box_format": "xywh"}),
    ],
)
def test_the_boxes_arrive(form, options):
    data = from_arrays(
        per_image(OBJECTS, **form), per_image(PREDICTIONS, **form), images=list("abc"), **options
    )
    assert (objects(data), predictions(data)) == (sorted(OBJECTS), sorted(PREDICTIONS))
    assert codes(data) == []


def test_empty_images_flags_and_defaults():
    empty = {"boxes": np.zeros((0, 4)), "labels": [], "scores": []}
    targets = [
        empty,
        {"boxes": [[0, 0, 4, 5], [1, 1, 3, 3]], "labels": [10, 2], "iscrowd": [0, 1]},
        ONE | {"area": [7]},
    ]
    data = from_arrays(iter(targets), [ONE | {"scores": [0.5]}, empty, {"boxes": [], "labels": []}])
    assert (list(data.images.names), data.classes) == (["0", "1", "2"], ["1", "2", "10"])
    assert data.objects.image.tolist() == [1, 1, 2]
    assert data.objects.area.tolist() == [20, 4, 7]
    assert data.objects.crowd.tolist() == [False, True, False]


def test_pictures_and_missing_scores(tmp_path):
    path = scene.picture(tmp_path / "a.jpg", (9, 9))
    data = from_arrays([ONE], [ONE], images=[path])
    assert list(data.images.paths) == [path]
    assert (data.predictions.scored, codes(data)) == (False, ["no-scores"])


def test_tensors_that_numpy_cannot_take_directly():
    class Tensor:
        def __init__(self, values):
            self.tolist = lambda: values

        detach = cpu = lambda self: self

    assert objects(from_arrays([{key: Tensor(value) for key, value in ONE.items()}])) == [
        ("0", "1", 0, 0, 5, 5)
    ]


@pytest.mark.parametrize(
    ("pred", "options", "message"),
    [
        ([ONE], {}, "targets has 2 entries but predictions has 1"),
        ([ONE, ONE | {"labels": [1, 2]}], {}, r'predictions\[1\]: there is 1 box but 2 "labels"'),
        ([ONE | {"scores": [1]}, ONE], {}, r'predictions\[1\].*0 "scores"'),
        ([ONE, ONE | {"boxes": [[0, 0, np.nan, 5]]}], {}, r"predictions\[1\], box 0.*finite"),
        ([ONE, ONE | {"boxes": [[0, 0, 5]]}], {}, "shape"),
        ([ONE, [1, 2]], {}, "mapping"),
        ([ONE, ONE], {"class_names": ["cat"]}, "no name for label 1"),
        ([ONE, ONE], {"box_format": "ltrb"}, "box_format"),
        ([ONE, ONE], {"images": ["a", "a"]}, "different names"),
    ],
)
def test_mistakes_are_explained(pred, options, message):
    with pytest.raises(InputError, match=message):
        from_arrays([ONE, ONE], pred, **options)


def test_swapped_arguments_are_refused():
    with pytest.raises(InputError, match="targets come first"):
        from_arrays([ONE | {"scores": [0.5]}], [ONE])
