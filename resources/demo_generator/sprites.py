"""Renders one part on its own, and lays it with its shadow on a picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array, Rng, blur, noise, ramp
from .catalogue import Kind, Material
from .lighting import Light, normals_of, shade

SUPERSAMPLING = 3
SHADOW_ROOM = 44


@dataclass(frozen=True)
class Sprite:
    colour: Array
    """Already multiplied by `cover`."""
    cover: Array
    """The share of each pixel that the part fills."""
    height: Array


def render_sprite(kind: Kind, material: Material, radius: float, light: Light, rng: Rng) -> Sprite:
    side = 2 * (int(radius) + 3)
    fine, scale = side * SUPERSAMPLING, radius * SUPERSAMPLING
    steps = (np.arange(fine, dtype=np.float32) - (fine - 1) / 2) / scale
    x, y = np.meshgrid(steps, steps)
    angle = rng.uniform(0, 2 * np.pi)
    cos, sin = float(np.cos(angle)), float(np.sin(angle))
    height = np.maximum(kind.shape(x * cos + y * sin, y * cos - x * sin, rng), 0).astype(np.float32) * scale
    solid = height > 0

    tilt = rng.normal(0, 0.035, 2).tolist()
    dents = 0.035 * noise(rng, height.shape, 5) + 0.16 * noise(rng, height.shape, 45)
    normals = normals_of(height + dents + (x * tilt[0] + y * tilt[1]) * scale)[solid]
    finish = 1 + 0.06 * noise(rng, height.shape, 28)[solid]
    finish *= 1 - 0.65 * ramp((blur(height, 5) - height)[solid], 0, 7)  # hollows get less light
    if kind.turned:
        finish *= _lathe_sheen(x[solid] * radius, y[solid] * radius, normals, light, rng)
    else:
        finish *= 0.4 + 0.7 * ramp(height[solid] / height.max(), 0, 0.6)

    layers = np.zeros((fine, fine, 4), np.float32)
    layers[solid, :3] = shade(normals, material, light) * finish[:, None]
    layers[solid, 3] = 1
    small = cv2.resize(layers, (side, side), interpolation=cv2.INTER_AREA)
    small_height = cv2.resize(height, (side, side), interpolation=cv2.INTER_AREA) / SUPERSAMPLING
    return Sprite(small[..., :3], small[..., 3], small_height)


def _lathe_sheen(x: Array, y: Array, normals: Array, light: Light, rng: Rng) -> Array:
    """Fine rings on flat faces, and the two bright wedges in which they catch the lamp."""
    r = np.hypot(x, y)
    rings = np.interp(r, np.arange(200), rng.normal(0, 0.07, 200))
    wedges = np.abs(np.cos(np.arctan2(y, x) - light.bearing)) ** 7
    return np.asarray(1 + ramp(normals[:, 2], 0.9, 0.99) * (rings + 1.1 * wedges - 0.25))


def spread(patch: Array, centre: tuple[int, int], shape: tuple[int, ...]) -> Array:
    """A blank array of `shape` with `patch` centred at a point. What falls outside is cut off."""
    whole = np.zeros(shape, patch.dtype)
    in_whole, in_patch = _overlap(patch, centre, shape)
    whole[in_whole] = patch[in_patch]
    return whole


def lay(picture: Array, sprite: Sprite, centre: tuple[int, int], light: Light) -> None:
    lit = 1 - _shadow(sprite, light)
    in_picture, in_patch = _overlap(lit, centre, picture.shape)
    picture[in_picture] *= lit[in_patch][..., None]
    in_picture, in_patch = _overlap(sprite.cover, centre, picture.shape)
    picture[in_picture] *= 1 - sprite.cover[in_patch][..., None]
    picture[in_picture] += sprite.colour[in_patch]


def _shadow(sprite: Sprite, light: Light) -> Array:
    """Each level of the part casts its outline further from the lamp, and softer, the higher it is."""
    height, cover = np.pad(sprite.height, SHADOW_ROOM), np.pad(sprite.cover, SHADOW_ROOM)
    lamp = light.lamp()
    cast = np.zeros_like(height)
    for level in np.linspace(0.1, 0.85, 6) * height.max():
        reach = min(level * 0.8 / lamp[2], SHADOW_ROOM * 0.7)
        shift = np.array([[1, 0, -lamp[0] * reach], [0, 1, -lamp[1] * reach]])
        outline = cv2.warpAffine(cover * (height > level), shift, height.shape)
        cast = np.maximum(cast, blur(outline, 1.2 + reach * 0.2))
    return np.asarray(1 - (1 - 0.68 * cast) * (1 - 0.5 * blur(cover, 2)) * (1 - 0.3 * blur(cover, 9)))


def _overlap(
    patch: Array, centre: tuple[int, int], shape: tuple[int, ...]
) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Where a square patch and a picture overlap, as an index into the picture and one into the patch."""
    in_picture, in_patch = [], []
    for middle, limit in zip(centre[::-1], shape[:2], strict=True):
        start = middle - len(patch) // 2
        first, last = max(start, 0), min(start + len(patch), limit)
        in_picture.append(slice(first, last))
        in_patch.append(slice(first - start, last - start))
    return tuple(in_picture), tuple(in_patch)
