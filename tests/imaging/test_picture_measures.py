"""Brightness, contrast and sharpness, poor and unreadable pictures, and the cache."""

import os
import struct

import cv2
import numpy as np
import pytest
from PIL import Image

from reviewer.core.tasks import Cancelled
from reviewer.health.pictures import reading
from reviewer.health.pictures.measures import measure_pictures
from reviewer.imaging import header
from tests.planted_copies import pairs_of, read, write

HALVES = np.repeat([[51, 153]], 200, axis=1).repeat(300, axis=0).astype(np.uint8)  # levels of 0.2 and 0.6


@pytest.fixture(scope="module")
def photos(public):
    return sorted((public / "padilla-voc100/images").iterdir())


@pytest.fixture
def decoded(monkeypatch):
    """A list that grows with each picture that is decoded."""
    calls, decode = [], reading.decode_grey
    monkeypatch.setattr(reading, "decode_grey", lambda *given: calls.append(1) or decode(*given))
    return calls


def settled(path, pixels):
    os.utime(write(path, pixels), (10**9, 10**9))
    return path


@pytest.mark.parametrize("name", ["a.png", "ñandú 写真.jpg", "a.bmp", "a.tif", "a.webp", "a.avif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_brightness_and_contrast(tmp_path, name, mode):
    Image.fromarray(HALVES).convert(mode).save(tmp_path / name)
    measures = measure_pictures([tmp_path / name])
    assert (*measures.brightness, *measures.contrast) == pytest.approx((0.4, 0.2), abs=0.005)
    assert (measures.sizes.tolist(), measures.problems) == ([[400, 300]], [""])


def test_deep_and_transparent_pictures_are_measured_as_they_are_shown(tmp_path, monkeypatch):
    large = HALVES.repeat(2, 0).repeat(2, 1)
    deep = write(tmp_path / "12-bit.png", large.astype(np.uint16) * 16)
    Image.fromarray(large.astype(np.int32)).save(tmp_path / "32-bit.tif")
    clear = write(tmp_path / "clear.png", np.zeros((20, 20, 4), np.uint8))
    measures = measure_pictures([deep, tmp_path / "32-bit.tif", clear])
    assert measures.brightness == pytest.approx([0.5, 0.5, 0.5], abs=0.005)
    monkeypatch.setattr(header, "_HUGE_PIXELS", 1000)
    huge = measure_pictures([deep, write(tmp_path / "colour.png", np.dstack([large] * 3))])
    assert huge.brightness == pytest.approx([0.5, 0.4], abs=0.005)


@pytest.mark.parametrize("shape", [(1, 1), (1, 2000), (3, 2), (900, 1)])
def test_tiny_pictures(tmp_path, shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    paths = [write(tmp_path / name, pixels) for name in ("a.png", "b.png")]
    measures = measure_pictures(paths)
    assert measures.brightness == pytest.approx([pixels.mean() / 255] * 2, abs=0.005)
    assert pairs_of(paths) == {(0, 1)}


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_a_picture_is_measured_upright(tmp_path, suffix):
    exif = Image.Exif()
    exif[0x0112] = 6  # its left side is the top
    Image.fromarray(HALVES).save(path := tmp_path / f"a{suffix}", exif=exif)
    measures = measure_pictures([path])
    assert measures.sizes.tolist() == [[300, 400]]
    assert measures.records["thumbnail"][0, [0, -1], [-1, 0]] == pytest.approx([51, 153], abs=1)


def test_unreadable_files(tmp_path, photos):
    whole, png = photos[0].read_bytes(), write(tmp_path / "whole.png", read(photos[0])).read_bytes()
    bomb = write(tmp_path / "small.bmp", HALVES).read_bytes()
    contents = {
        "empty.jpg": b"",
        "text.jpg": b"<html>",
        "header.jpg": whole[:100],
        "half.jpg": whole[: len(whole) // 2],
        "half.png": png[: len(png) // 2],
        "bomb.bmp": bomb[:18] + struct.pack("<ii", 10**5, 10**5) + bomb[26:],
        "fine.jpg": whole + b"\xff\xda a phone's trailer",
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    measures = measure_pictures(
        [tmp_path, tmp_path / "gone.jpg", *(tmp_path / name for name in contents), None]
    )
    assert measures.unreadable.tolist() == [True] * 8 + [False, False]
    assert np.isnan(measures.brightness).tolist() == [True] * 8 + [False, True]
    assert not (measures.dark | measures.blown_out | measures.blurred).any()


def test_ordinary_photos_are_not_poor_and_spoilt_ones_are(public, photos, tmp_path):
    measures = measure_pictures([*photos, *sorted(public.glob("brain-masks/test/*.jpg"))[:30]])
    assert not (measures.dark | measures.blown_out | measures.blurred).any()
    spoilers = {
        "dark": lambda pixels: pixels // 6,
        "blown_out": lambda pixels: cv2.convertScaleAbs(pixels, alpha=2, beta=150),
        "blurred": lambda pixels: cv2.GaussianBlur(pixels, (0, 0), 3),
    }
    for fault, spoil in spoilers.items():
        spoilt = measure_pictures([write(tmp_path / path.name, spoil(read(path))) for path in photos[:10]])
        counts = {each: getattr(spoilt, each).sum() for each in spoilers}
        assert counts.pop(fault) >= 9
        assert not any(counts.values())


def test_pictures_so_blurred_that_only_compression_leaves_edges(photos, tmp_path):
    soft = [write(tmp_path / path.name, cv2.GaussianBlur(read(path), (0, 0), 20), 60) for path in photos[:5]]
    assert measure_pictures(soft).blurred.all()


def test_a_shaken_camera_and_a_subject_on_white(photos, tmp_path):
    pixels = read(photos[0])
    on_white = cv2.copyMakeBorder(pixels, *[200] * 4, cv2.BORDER_CONSTANT, value=[255] * 3)
    pictures = [cv2.blur(pixels, (25, 1)), on_white, np.full_like(pixels, 255)]
    measures = measure_pictures([write(tmp_path / f"{n}.jpg", each) for n, each in enumerate(pictures)])
    assert measures.blurred.tolist() == [True, False, False]
    assert measures.blown_out.tolist() == measures.blank.tolist() == [False, False, True]


def test_a_file_is_read_once_until_it_changes(tmp_path, decoded):
    one, other = settled(tmp_path / "a.bmp", HALVES), settled(tmp_path / "b.bmp", HALVES // 3)
    for _ in range(2):
        assert measure_pictures([one, other, one]).brightness == pytest.approx([0.4, 0.4 / 3, 0.4], abs=0.002)
    assert len(decoded) == 2
    write(one, HALVES + 51)
    assert measure_pictures([one, other]).brightness == pytest.approx([0.6, 0.4 / 3], abs=0.002)
    assert len(decoded) == 3


def test_a_broken_cache_costs_only_time(tmp_path, model_cache, monkeypatch, decoded):
    paths = [settled(tmp_path / "a.png", HALVES)]
    measure_pictures(paths)
    (model_cache / "pictures-1.sqlite").write_bytes(b"damaged" * 1000)
    found = [measure_pictures(paths).brightness[0] for _ in range(2)]
    monkeypatch.setenv("REVIEWER_CACHE", str(paths[0] / "below a file"))
    assert [*found, *measure_pictures(paths).brightness] == pytest.approx([0.4] * 3, abs=0.002)
    assert len(decoded) == 3


def test_a_cancelled_run_resumes(tmp_path):
    paths, totals = [settled(tmp_path / f"{n}.png", HALVES[:4]) for n in range(10)], set()

    def cancel(stage, done, total):
        if done == 6:
            raise Cancelled

    with pytest.raises(Cancelled):
        measure_pictures(paths, cancel)
    measure_pictures(paths, lambda stage, done, total: totals.add((stage, total)))
    assert totals == {("Checking the pictures", 10), ("Measuring the pictures", 4)}
