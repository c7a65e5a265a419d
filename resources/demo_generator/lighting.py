"""The lamps over the belt, and how they shade a surface."""

from dataclasses import dataclass

import numpy as np

from .arrays import Array, Colour, ramp
from .catalogue import Material

LIGHTINGS: dict[str, tuple[Colour, float, float]] = {
    # name: colour and strength, the main lamp's angle from overhead, how much the light fades across the belt
    "daylight": ((1.02, 1.04, 1.05), 0.62, 0.25),
    "warm": ((1.1, 1.0, 0.9), 0.7, 0.35),
    "raking": ((0.95, 0.95, 0.95), 0.98, 0.8),
    "dim": ((0.5, 0.52, 0.54), 0.7, 0.5),
}


@dataclass(frozen=True)
class Light:
    colour: Colour
    slant: float
    fade: float
    bearing: float
    """The direction of the main lamp in the picture, in radians."""

    def lamp(self, turn: float = 0, slant: float | None = None) -> Array:
        """The unit vector to the main lamp, or to one `turn` radians further round."""
        bearing, slant = self.bearing + turn, slant or self.slant
        flat = np.sin(slant)
        return np.array([flat * np.cos(bearing), flat * np.sin(bearing), np.cos(slant)], np.float32)


def normals_of(height: Array) -> Array:
    down, right = np.gradient(height)
    length = np.sqrt(right**2 + down**2 + 1)
    return np.stack([-right / length, -down / length, 1 / length], axis=-1)


def shade(normals: Array, material: Material, light: Light) -> Array:
    """The linear colour of surfaces seen from straight above."""
    mirrored = 2 * normals[..., 2:] * normals - np.array([0, 0, 1], np.float32)

    def glow(lamp: Array, tightness: float) -> Array:
        return np.asarray(np.exp(tightness * (mirrored @ lamp - 1)))

    highlight = glow(light.lamp(slant=light.slant + 0.2), 16)
    room = 0.025 + 0.14 * ramp(mirrored[..., 2], -0.2, 0.8) + 0.46 * glow(light.lamp(slant=0.35), 12)
    lamps = 3.6 * highlight + 0.9 * glow(light.lamp(2.6, 1.35), 9) + 0.7 * glow(light.lamp(-1.1, 1.7), 8)
    scattered = 0.16 + 0.75 * np.maximum(normals @ light.lamp(), 0)
    brightness = material.metallic * (room + lamps) + (1 - material.metallic) * scattered
    return np.asarray(
        brightness[..., None] * np.array(material.colour, np.float32) + 0.3 * highlight[..., None]
    )
