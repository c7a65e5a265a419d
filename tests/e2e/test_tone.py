"""Brightness, contrast and gamma change the picture and the crops on screen, and nothing else."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from tests.builders import dataset, det, obj, saved

GREY = 64


@pytest.fixture
def grey(start, tmp_path):
    data = dataset([obj((100, 100, 200, 200))], [det((400, 100, 100, 100), 0.9)])
    truth, predictions = saved(data, tmp_path)
    (folder := tmp_path / "pictures").mkdir()
    pixels = np.full((1000, 1000, 3), GREY, np.uint8)
    Image.fromarray(pixels).save((folder / data.images.names[0]).with_suffix(".png"))
    return start(Setup((Source(truth, predictions, images=folder),)))


def middle(widget, area):
    return widget.grab().toImage().pixelColor(area.center() * widget.devicePixelRatioF()).getRgb()[:3]


def test_the_picture_and_the_crops_follow_until_the_sign_is_clicked(grey):
    canvas, grid = grey.find("canvas"), grey.find("gallery")
    assert (middle(canvas, canvas.rect()), grey.find("tone_sign").isVisible()) == ((GREY,) * 3, False)
    grey.press(Qt.Key.Key_B, Qt.KeyboardModifier.ControlModifier)
    grey.find("gamma_slider").setValue(200)
    assert middle(canvas, canvas.rect()) == (128,) * 3  # 255 * (64 / 255) ** 0.5 = 127.75
    grey.find("brightness_slider").setValue(20)
    grey.find("contrast_slider").setValue(300)
    assert middle(canvas, canvas.rect()) == (179,) * 3  # 0.25 * 3 + 127.5 + 51 = 179.25
    assert canvas.grab().toImage().pixelColor(1, 1).name() == "#15171b"  # beside the picture
    assert (canvas.picture.pixels == GREY).all()
    grey.qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
    assert grey.find("tone_sign").text() == "◐ brightness 0.2, contrast 3, gamma 2  ✕"

    grey.command("gallery")
    grey.settle()
    crop = grid.cell_rect(0).adjusted(0, 0, 0, -40)
    assert middle(grid.viewport(), crop) == (179,) * 3
    grey.click("tone_sign")
    assert (middle(grid.viewport(), crop), grey.find("tone_sign").isVisible()) == ((GREY,) * 3, False)


def test_reset_puts_the_sliders_back(demo):
    demo.command("adjust")
    demo.qtbot.keyClick(demo.find("brightness_slider"), Qt.Key.Key_PageUp)
    assert (demo.find("brightness").value(), demo.find("tone_sign").isVisible()) == (0.05, True)
    demo.click("reset_tone")
    assert (demo.find("brightness").value(), demo.find("tone_sign").isVisible()) == (0, False)
    demo.find("tone").close()
