"""The empty conveyor: a worn belt between two guide rails."""

import cv2
import numpy as np

from .arrays import Array, Colour, Rng, blur, noise, ramp
from .catalogue import Material
from .lighting import Light, normals_of, shade

WIDTH, HEIGHT = 1024, 683
RAIL = 42
"""The width of each rail. The camera is fixed, so the detectors know it too."""

BELTS: dict[str, Colour] = {
    "graphite": (0.039, 0.046, 0.054),
    "green": (0.018, 0.054, 0.045),
    "grey": (0.062, 0.068, 0.074),
}
_RAIL_METAL = Material((0.3, 0.315, 0.33), 0.75)
_SHAPE = (HEIGHT, WIDTH)


def render_belt(colour: Colour, light: Light, rng: Rng) -> Array:
    y, x = np.indices(_SHAPE, dtype=np.float32)
    from_edge = np.minimum(y, HEIGHT - 1 - y)
    weave = 0.06 * np.sin((x + y) * np.pi / 4) * np.sin((x - y) * np.pi / 4)
    tracks = 0.03 * noise(rng, _SHAPE, 700, 4) + 0.045 * noise(rng, _SHAPE, 900, 45)
    rubber = 1 + weave + tracks + 0.015 * noise(rng, _SHAPE, 2) + 0.03 * noise(rng, _SHAPE, 110)
    rubber *= _splice(x, y, rng) * _stains(x, y, rng)
    rail_shadow = 20 + 16 * np.sign(y - HEIGHT / 2) * light.lamp()[1]
    rubber *= 0.25 + 0.75 * ramp((from_edge - RAIL) / rail_shadow, -0.3, 1)
    picture = rubber[..., None] * np.array(colour, np.float32) + _scuffs(rng)[..., None]

    rails = from_edge[:, 0] < RAIL
    picture[rails] = _rails(x[rails], from_edge[rails], light, rng)
    return np.asarray(picture, np.float32)


def _splice(x: Array, y: Array, rng: Rng) -> Array:
    """The finger joint that closes the belt. It is often out of view."""
    offset = x - rng.uniform(-WIDTH, 2 * WIDTH) - np.abs(y % 44 - 22) * 1.6
    return np.asarray(1 - 0.35 * ramp(np.abs(offset), 3, 0) + 0.16 * ramp(np.abs(offset - 4), 3, 0))


def _stains(x: Array, y: Array, rng: Rng) -> Array:
    kept = np.ones(_SHAPE, np.float32)
    for _ in range(rng.integers(0, 3)):
        distance = np.hypot((x - rng.uniform(0, WIDTH)) * 0.6, y - rng.uniform(0, HEIGHT))
        kept *= 1 - 0.26 * ramp(distance / rng.uniform(15, 45) + 0.16 * noise(rng, _SHAPE, 26), 1.1, 0.6)
    return kept


def _scuffs(rng: Rng) -> Array:
    """Scratches in the direction of travel, and specks of dust."""
    marks = np.zeros(_SHAPE, np.uint8)
    for length, strength in [(140, 45)] * 26 + [(2, 255)] * 60:
        x, y = int(rng.integers(WIDTH)), int(rng.integers(HEIGHT))
        end = (x + int(rng.integers(length)), y + int(rng.normal(0, length / 40)))
        cv2.line(marks, (x, y), end, (rng.uniform(0.2, 1) * strength,), 1, cv2.LINE_AA)
    return blur(marks.astype(np.float32), 0.7) * (0.14 / 255)


def _rails(x: Array, from_edge: Array, light: Light, rng: Rng) -> Array:
    """Brushed aluminium with a slot and sunk screws."""
    slot = ramp(from_edge, 27, 29) * ramp(from_edge, 33, 31)
    screw = np.hypot(x % 256 - 127.5, from_edge - 13)
    pit = ramp(screw, 4.4, 2.8) + 0.7 * ramp(np.abs(screw - 8.5), 1.6, 0)
    height = 4 * ramp(from_edge, RAIL + 2, RAIL - 6) - 2 * slot - 2 * pit + 1.5 * ramp(screw, 9, 3)
    brushed = 1 + 0.06 * noise(rng, x.shape, 260, 1) + 0.08 * noise(rng, x.shape, 300, 60)
    finish = brushed * (1 - 0.7 * slot) * (1 - 0.85 * pit)
    return np.asarray(shade(normals_of(height), _RAIL_METAL, light) * finish[..., None] * 0.72)
