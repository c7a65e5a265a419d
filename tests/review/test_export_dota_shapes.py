"""DOTA exports keep the style of their source, and follow the rules of the devkit."""

import numpy as np
import pytest

import reviewer
from reviewer import InputError
from reviewer.core.shapes.shape import Shape
from tests.formats.scene import write
from tests.review.label_rules import dota_objects
from tests.review.pets import on
from tests.review.shaped import TRIANGLE, coco, drawn, exported, flat, masked, reshaped


@pytest.mark.parametrize(("point", "flag", "end"), [("", " 0", "\r\n"), (".0", " 0", "\n"), ("", "", "\n")])
def test_dota_keeps_its_headers_and_its_style(tmp_path, point, flag, end):
    def row(numbers, name, flag=flag):
        return " ".join(f"{each}{point}" for each in numbers) + f" {name}{flag}"

    diamonds = [[x, 10, x + 10, 20, x, 30, x - 10, 20] for x in range(20, 170, 30)]
    lines = ["imagesource:GoogleEarth", "gsd:0.25", *(row(each, "ship") for each in diamonds)]
    (tmp_path / "in/labelTxt").mkdir(parents=True)
    (tmp_path / "in/labelTxt/a.txt").write_bytes(end.join(lines).encode())
    data = reviewer.load(tmp_path / "in/labelTxt")
    entries = [
        on(data, True, 0, "not_an_object"),
        on(data, True, 1, "ignore"),
        on(data, True, 2, "wrong_class", fixed_class="small vehicle"),
        reshaped(data, 3, Shape(((110.002, 10), (100, 20), (114, 34), (124, 23.999)))),  # counter-clockwise
        drawn(box=(10, 50, 30, 10), name="ship", image="a"),
    ]
    assert "hyphens for its spaces: 1 class" in exported(tmp_path, data, entries)
    assert (tmp_path / "out/labelTxt/a.txt").read_bytes().decode().split(end) == [
        *lines[:2],
        row(diamonds[1], "ship", " 1"),
        row(diamonds[2], "small-vehicle"),
        row([110, 10, 124, 24, 114, 34, 100, 20], "ship"),
        lines[-1],
        row([10, 50, 40, 50, 40, 60, 10, 60], "ship"),
        "",
    ]


def test_masks_become_the_smallest_rectangles_around_them_in_dota(tmp_path, reference):
    shapely, random = reference("shapely"), np.random.default_rng(0)
    clouds = [random.integers(10, 30, (count, 2)) for count in (3, *range(5, 60))]  # some repeat, or line up
    exported(tmp_path, coco(tmp_path, *(masked(flat(each)) | {"iscrowd": 1} for each in clouds)), kind="dota")
    for points, (corners, *rest) in zip(clouds, dota_objects(tmp_path / "out/labelTxt/a.txt"), strict=True):
        written, cloud = shapely.Polygon(corners), shapely.MultiPoint(points)
        assert written.area == pytest.approx(cloud.minimum_rotated_rectangle.area)
        assert written.buffer(1e-5).contains(cloud)
        assert rest == ["cat", 1]


def test_a_dota_file_in_whole_pixels_gets_the_decimals_that_a_corner_needs(tmp_path):
    data = reviewer.load(write(tmp_path / "in/labelTxt/a.txt", "20 10 30 20 20 30 10 20 ship 0").parent)
    entries = [drawn(box=box, name="ship", image="a") for box in ((50.3, 50, 9, 9), (80, 50.1, 9, 0.2))]
    exported(tmp_path, data, entries)
    assert (tmp_path / "out/labelTxt/a.txt").read_text().splitlines()[1:] == [
        "50.3 50 59.3 50 59.3 59 50.3 59 ship 0",
        "80 50.1 89 50.1 89 50.3 80 50.3 ship 0",
    ]


def test_classes_that_would_be_one_word_in_dota_are_refused(tmp_path):
    data = coco(tmp_path, masked(TRIANGLE), category={"name": "big-cat"})
    with pytest.raises(InputError, match="'big-cat' and 'big cat' would be the same word"):
        exported(tmp_path, data, [drawn(box=(100, 20, 9, 9), name="big cat")], "dota")
