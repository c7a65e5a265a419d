"""Brightness, contrast and gamma. They change what is on screen, and no file, export or figure."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QImage

from reviewer.core.cached import cached_property
from reviewer.ui.state.derived import Setting


@dataclass(frozen=True)
class Tone:
    """Applied in the order gamma, contrast, brightness, to values from 0 to 1."""

    brightness: float = 0  # is added
    contrast: float = 1  # multiplies the distance from mid grey
    gamma: float = 1  # above 1, it lifts the shadows

    @cached_property
    def _table(self) -> bytes:
        values = (np.linspace(0, 1, 256) ** (1 / self.gamma) - 0.5) * self.contrast + 0.5 + self.brightness
        return bytes((values.clip(0, 1) * 255).round().astype(np.uint8))

    def applied(self, image: QImage) -> QImage:
        if self == NEUTRAL:
            return image
        image = image.convertToFormat(QImage.Format.Format_RGB888)
        pixels = bytes(image.constBits()).translate(self._table)
        toned = QImage(pixels, image.width(), image.height(), image.bytesPerLine(), image.format())
        return toned.convertToFormat(QImage.Format.Format_RGB32)  # which owns its pixels


NEUTRAL = Tone()
TONE = Setting(NEUTRAL)
