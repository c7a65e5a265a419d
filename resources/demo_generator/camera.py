"""Turns a scene's linear colours into the JPEG that a camera would save."""

import cv2
import numpy as np

from .arrays import Array, Rng, blur
from .lighting import Light

JPEG_QUALITY = 82


def photograph(picture: Array, light: Light, moving: bool, rng: Rng) -> bytes:
    height, width = picture.shape[:2]
    x = np.linspace(-1, 1, width, dtype=np.float32)[None, :]
    y = np.linspace(-1, 1, height, dtype=np.float32)[:, None]
    lamp = light.lamp()
    exposure = np.exp(light.fade * (x * lamp[0] + 0.6 * y * lamp[1]) - 0.3 * x**2 - 0.16 * y**2) * 1.35
    picture = picture * exposure[..., None] * np.array(light.colour, np.float32)
    picture += 0.12 * blur(np.maximum(picture - 0.7, 0), 3)  # highlights bloom
    if moving:
        picture = cv2.blur(picture, (7, 1))
    levels = 255 * (1 - np.exp(-1.25 * np.maximum(picture, 0))) ** (1 / 2.1)
    levels += rng.standard_normal((height, width, 1), dtype=np.float32) * 0.5 / light.colour[1]
    pixels = np.clip(levels + 0.5, 0, 255).astype(np.uint8)[..., ::-1]
    options = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return cv2.imencode(".jpg", pixels, options)[1].tobytes()
