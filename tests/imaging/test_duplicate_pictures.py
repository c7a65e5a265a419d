"""Exact and near duplicates, on real photos and on pictures that only look alike."""

import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest

from reviewer.health.pictures import grouping, index
from reviewer.health.pictures.duplicates import find_duplicates
from reviewer.health.pictures.measures import measure_pictures
from reviewer.health.pictures.names import is_plain
from tests.planted_copies import PHOTOS, augmented, groups_of, pairs_of, planted_trial, read, write

DEMO = Path(__file__).parents[2] / "resources" / "demo" / "images"


@pytest.fixture(scope="module")
def photos(public):
    return [path for folder in PHOTOS for path in sorted((public / folder).iterdir())]


def scene(seed, width=160, height=120):
    coarse = np.random.default_rng(seed).integers(0, 256, (height // 10, width // 10), np.uint8)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def written(folder, pictures):
    return [write(folder / f"{number}.jpg", pixels) for number, pixels in enumerate(pictures)]


def test_the_leaks_of_deeplabscan(public):
    paths = sorted(public.glob("deeplabscan-splits/*/images/*"))
    across = {
        tuple(sorted(paths[row].name[:8] for row in pair))
        for pair in pairs_of(paths)
        if paths[pair[0]].parent != paths[pair[1]].parent
    }
    assert across >= {("DSC_0404", "DSC_0405"), ("DSC_0411", "DSC_0412"), ("IMG_0256", "IMG_0257")}
    assert ("DSC_0405", "DSC_0451") not in across


def test_planted_copies(photos, tmp_path):
    recall, precision = planted_trial(photos, tmp_path, seed=100, copies=100)
    assert recall >= 0.95
    assert precision >= 0.95


def test_an_original_is_the_twin_of_its_shrunken_copy(public):
    originals = sorted(public.glob("deeplabscan/data/raw/valid/images/IMG_68*"))
    shrunken = [public / "deeplabscan-splits/valid/images" / path.name for path in originals]
    assert pairs_of(originals + shrunken) == {(row, row + len(originals)) for row in range(len(originals))}


def test_exact_copies_and_a_path_that_is_given_twice(tmp_path):
    first, other = written(tmp_path, [scene(0), scene(1)])
    (tmp_path / "broken.jpg").write_bytes(b"no picture")
    paths = [first, other, None, Path(shutil.copy(first, tmp_path / "copy.jpg")), first, None]
    paths += [tmp_path / "broken.jpg"] * 2
    (group,) = find_duplicates(measure_pictures(paths), ["a"] * len(paths))
    assert (group.rows, group.why, group.mirrored) == ((0, 3, 4), "exact", (False, False, False))
    assert find_duplicates(measure_pictures([]), []) == find_duplicates(measure_pictures([None]), ["a"]) == []


def test_transforms_take_a_spot_to_the_same_spot(tmp_path):
    pixels = scene(0, 400, 300)
    copies = [pixels[:, ::-1], pixels, pixels[::-1, ::-1], np.rot90(pixels), pixels[:, :8:-1]]
    (group,) = groups_of(written(tmp_path, map(np.ascontiguousarray, copies)))
    assert (group.why, group.mirrored) == ("near", (False, True, True, True, False))
    expected = [(0.2, 0.3), (0.8, 0.3), (0.2, 0.7), (0.3, 0.2), (0.2 * 400 / 391, 0.3)]
    assert (group.transforms @ [0.2, 0.3, 1])[:, :2] == pytest.approx(np.array(expected), abs=0.002)


def test_scenes_on_one_background_are_apart(public):
    chess = sorted(public.glob("format-samples/roboflow/chess/*.jpg"))
    assert not pairs_of([*chess, *sorted(DEMO.iterdir()), *public.glob("tiny-models/detect/images/val/*")])


def test_scans_are_grouped_only_with_their_own_copies(public):
    # Model-labelled, from looking at the closest pairs.
    same = ["705 758", "708 748 757", "723 742", "726 786", "750 779", "751 767", "706 766 772", "770 775"]
    paths = sorted(public.glob("brain-masks/test/*.jpg"))
    found = [{paths[row].name[1:4] for row in group.rows} for group in groups_of(paths)]
    assert len(found) >= 5
    assert all(any(group <= set(each.split()) for each in same) for group in found)


def test_pictures_with_little_in_them_are_apart(tmp_path):
    random, slope = np.random.default_rng(0), np.linspace(0, 1, 160) * np.ones((120, 1))
    pictures = [np.full((120, 160), level) for level in (0, 30, 128, 255)]
    pictures += [random.normal(8, 2, (120, 160)).clip(0) for _ in range(4)]
    pictures += [low + 100 * slope for low in (0, 60, 120)]
    pictures += [
        cv2.rectangle(200 + 0 * slope, (40 + step, 30), (100, 80 + step), 40, -1) for step in (0, 4, 8)
    ]
    assert not pairs_of(written(tmp_path, (each.astype(np.uint8) for each in pictures)))


def test_a_video_makes_short_groups_at_a_few_comparisons_a_frame(tmp_path, monkeypatch):
    calls, same_shot = [], grouping.same_shot
    monkeypatch.setattr(grouping, "same_shot", lambda *pair: calls.append(1) or same_shot(*pair))
    panorama = scene(0, 480, 120)
    groups = groups_of(written(tmp_path, (panorama[:, left : left + 160] for left in range(300))))
    assert sum(len(group.rows) for group in groups) == 300
    assert max(group.rows[-1] - group.rows[0] for group in groups) < 40  # a quarter of a frame
    assert len(calls) < 5 * 300


def test_a_still_video_is_one_group(tmp_path):
    random, still = np.random.default_rng(0), scene(0) * 0.8 + 20
    frames = [np.roll(still, shift, 1) + random.normal(0, 2, still.shape) for shift in [0] * 30 + [2] * 30]
    (group,) = groups_of(written(tmp_path, (frame.clip(0, 255).astype(np.uint8) for frame in frames)))
    assert len(group.rows) == 60


def test_the_index_finds_twins_among_many():
    random = np.random.default_rng(0)
    coarse = random.integers(0, 256, (2000, 8, 8), np.uint8)
    twins = (coarse[:200, :, ::-1] + random.normal(0, 15, (200, 8, 8))).clip(0, 255).astype(np.uint8)
    signatures = index.signatures_of(np.concatenate([coarse, twins]).repeat(6, 1).repeat(6, 2))
    rows = np.arange(2200)
    neighbours = index.Neighbours(signatures, rows, rows, lambda *_: None)
    assert [neighbours[2000 + row] for row in range(200)] == [[row] for row in range(200)]


def test_roboflow_names(photos, tmp_path):
    random = np.random.default_rng(0)
    sources = [("harbour", 0), ("harbour", 0), ("1", 1), ("1", 2), ("1", 1), ("image", 3), ("image", 4)]
    paths = [
        write(tmp_path / f"{name}_jpg.rf.{row:032x}.jpg", augmented(read(photos[photo]), random))
        for row, (name, photo) in enumerate(sources)
    ]
    paths.append(write(tmp_path / f"harbour_jpg.rf.{'f' * 32}.jpg", read(photos[0])[:100, :100]))
    found = [(group.rows, group.why) for group in groups_of(paths)]
    assert found == [((0, 1, 7), "augmented name"), ((2, 4), "augmented name")]


def test_which_names_different_photos_may_share():
    plain = ["1", "000123", "image", "images-3-", "IMG_0042", "DSC_0404", "car7", "video_mp4-12", "a"]
    own = ["harbour", "sharks_mp4-14", "IMG_20240131_101500", "2007_000032", "港口"]
    assert [name for name in plain + own if is_plain(name)] == plain
