"""Pillow writes the pictures, and is the reference for their orientation."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from reviewer.core.geometry import surroundings
from reviewer.imaging.crops import read_crops
from reviewer.imaging.decode import read_picture
from reviewer.imaging.request import PictureRequest

QUARTERS = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)
COLOURED = np.kron(QUARTERS, np.ones((32, 48, 1), np.uint8))  # 96 x 64


def request(path, stated=None, reach=(0, 0), orientation="auto"):
    return PictureRequest(path, stated, reach, stated or (640, 480), orientation)


def corners(pixels):
    return np.asarray(pixels)[[4, 4, -5, -5], [4, -5, 4, -5]].astype(int)


def turned(path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(COLOURED).save(path, exif=exif)
    return path


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, suffix, orientation):
    path = turned(tmp_path / f"图 [1].{suffix}", orientation)
    with Image.open(turned(tmp_path / "reference.png", orientation)) as image:
        upright = ImageOps.exif_transpose(image)
    picture = read_picture(request(path))
    assert picture.frame == upright.size == picture.pixels.shape[1::-1]
    assert corners(picture.pixels[..., ::-1]) == pytest.approx(corners(upright), abs=12)
    stored = read_picture(request(path, orientation="stored"))
    assert corners(stored.pixels[..., ::-1]) == pytest.approx(corners(COLOURED), abs=12)


@pytest.mark.parametrize(
    ("stated", "reach", "frame"),
    [((64, 96), (60, 60), (64, 96)), ((96, 64), (90, 60), (96, 64)), ((96, 64), (60, 90), (64, 96))],
    ids=["labelled upright", "labelled as stored", "stored size but upright boxes"],
)
def test_the_frame_follows_the_truth(tmp_path, stated, reach, frame):
    picture = read_picture(request(turned(tmp_path / "a.jpg", 6), stated, reach))
    assert picture.frame == picture.pixels.shape[1::-1] == frame


@pytest.mark.parametrize("suffix", ["png", "tif"])
@pytest.mark.parametrize(
    ("pixels", "expected"),
    [
        (np.array([[10, 200]], np.uint8), [10, 200]),
        (np.array([[0, 1365, 4095]], np.uint16), [0, 85, 255]),
        (np.array([[[200] * 3 + [255], [200] * 3 + [0]]], np.uint8), [200, 128]),
    ],
    ids=["grey", "12 bits in 16", "alpha"],
)
def test_kinds_of_pixel(tmp_path, suffix, pixels, expected):
    Image.fromarray(pixels).save(path := tmp_path / f"a.{suffix}")
    assert read_picture(request(path)).pixels.tolist() == [[[value] * 3 for value in expected]]


@pytest.mark.parametrize(
    ("mode", "colour", "expected"),
    [
        ("L", 90, [90, 90, 90]),
        ("RGB", (200, 100, 20), [20, 100, 200]),
        ("RGBA", (200, 100, 28, 51), [108, 122, 142]),  # a fifth of the colour, over grey 128
    ],
)
def test_avif_needs_nothing_of_opencvs_decoders(tmp_path, monkeypatch, mode, colour, expected):
    monkeypatch.delattr("cv2.imdecode")
    Image.new(mode, (96, 64), colour).save(path := tmp_path / "a.avif", quality=100)
    picture = read_picture(request(path), side=24)
    assert (picture.frame, picture.pixels.shape) == ((96, 64), (16, 24, 3))
    assert picture.pixels[8, 12].tolist() == pytest.approx(expected, abs=2)


def test_an_avif_that_is_cut_short_or_spoilt_anywhere_never_raises(tmp_path):
    whole = turned(path := tmp_path / "a.avif", 6).read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place])
        assert "damaged" in read_picture(request(path)).problem
        path.write_bytes(whole[:place] + b"\xff" + whole[place + 1 :])
        picture = read_picture(request(path))
        assert (picture.pixels is None) == bool(picture.problem)


def test_a_hundred_megapixels_are_decoded_small(tmp_path):
    Image.new("L", (12000, 8400), 90).save(path := tmp_path / "a.jpg")
    picture = read_picture(request(path), side=1400)
    assert (picture.frame, picture.pixels.shape, picture.pixels[0, 0, 0]) == (
        (12000, 8400),
        (1050, 1500, 3),
        90,
    )


@pytest.mark.parametrize(("keep", "cause"), [(None, "No such file"), (0, "not a picture"), (60, "damaged")])
def test_a_missing_or_corrupt_picture_gives_its_cause(tmp_path, keep, cause):
    path = tmp_path / "a.png"
    if keep is not None:
        Image.fromarray(COLOURED).save(path)
        path.write_bytes(path.read_bytes()[:keep])
    picture = read_picture(request(path, (96, 64)))
    assert (picture.pixels, picture.frame, cause in picture.problem) == (None, (96, 64), True)


@pytest.mark.parametrize("scale", [1, 5], ids=["as stated", "resized since labelling"])
def test_a_crop_lines_up_with_its_box(tmp_path, scale):
    Image.fromarray(COLOURED).save(path := tmp_path / "a.png")
    squares = [(38 * scale, 22 * scale, 20 * scale), (-40 * scale, 0, 20 * scale)]
    middle, outside = read_crops(request(path, (96 * scale, 64 * scale)), squares, 100)
    assert corners(middle[40:60, 40:60, ::-1]) == pytest.approx(QUARTERS.reshape(4, 3).astype(int), abs=30)
    assert len(np.unique(outside)) == 1


@pytest.mark.parametrize("box", [(0, 0, 10, 10), (90, 50, 30, 5), (0, 0, 100, 60), (50, 30, 0, 0)])
def test_the_surroundings_hold_the_box(box):
    left, top, side = surroundings(np.array(box, float), (100, 60))
    assert side > max(box[2:])
    assert left <= box[0] <= box[0] + box[2] <= left + side + 1e-9
    assert top <= box[1] <= box[1] + box[3] <= top + side + 1e-9
