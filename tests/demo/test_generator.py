"""The generator's labels fit what it draws, and its output depends on the seed alone."""

import json

import numpy as np
import pytest

from resources.demo_generator.arrays import box_of, iou
from resources.demo_generator.catalogue import CLASSES, ZINC
from resources.demo_generator.dataset import SEED, write_demo
from resources.demo_generator.lighting import LIGHTINGS, Light
from resources.demo_generator.scene import make_scene
from resources.demo_generator.sprites import lay, render_sprite, spread
from resources.demo_generator.train import TRAINING_SEED


def test_iou_of_boxes():
    assert iou((0, 0, 10, 10), (5, 0, 10, 10)) == pytest.approx(1 / 3)
    assert iou((0, 0, 10, 10), (20, 20, 10, 10)) == 0


def test_boxes_fit_their_masks_and_no_pixel_has_two_owners():
    labels = make_scene(SEED, 7).labels
    assert sum(label.crowd for label in labels) == 1
    for label in labels:
        rows, columns = np.nonzero(label.mask)
        assert label.box == (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)
    assert np.sum([label.mask for label in labels], axis=0).max() == 1


@pytest.mark.parametrize("centre", [(120, 90), (5, 90)], ids=["whole", "cut off"])
@pytest.mark.parametrize("kind", CLASSES, ids=lambda kind: kind.name)
def test_a_mask_lies_where_its_part_is_drawn(kind, centre):
    light = Light(*LIGHTINGS["daylight"], bearing=-2)
    sprite = render_sprite(kind, ZINC, 60, light, np.random.default_rng(0))
    picture = np.zeros((200, 300, 3), np.float32)
    lay(picture, sprite, centre, light)
    mask = spread(sprite.cover > 0.5, centre, (200, 300))
    assert box_of(mask) == pytest.approx(box_of(picture.any(axis=2)), abs=2)


def test_the_written_files_hold_the_seeded_scene(tmp_path):
    write_demo(tmp_path, pictures=1)
    scene = make_scene(SEED, 1)
    truth = json.loads((tmp_path / "truth.json").read_text())
    assert (tmp_path / "images" / "belt_001.jpg").read_bytes() == scene.jpeg
    assert [tuple(a["bbox"]) for a in truth["annotations"]] == [label.box for label in scene.labels]


def test_the_detectors_are_fitted_on_other_scenes():
    assert make_scene(TRAINING_SEED, 1).jpeg != make_scene(SEED, 1).jpeg
