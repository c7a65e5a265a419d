"""Height maps of everything that lies on the belt.

A shape takes the coordinates `u` (along the part) and `v` (across it), scaled so that the part fits the
unit circle, and returns its height in the same unit. Where the height is not positive there is no part.
"""

from collections.abc import Callable

import numpy as np

from .arrays import Array, Rng, ramp

Shape = Callable[[Array, Array, Rng], Array]


def _plate(inside: Array, thickness: float, bevel: float) -> Array:
    """A flat piece with rounded edges. `inside` is the distance from its outline, negative outside."""
    rounding = (1 - np.clip(inside / bevel, 0, 1)) ** 2
    return np.where(inside > 0, thickness - bevel * 0.8 * rounding, 0)


def _rod(offset: Array, radius: Array | float, axis_height: Array | float) -> Array:
    """A round bar lying on its side. `offset` is the distance from its axis."""
    bulge = np.sqrt(np.maximum(radius**2 - offset**2, 0))
    return np.where(np.abs(offset) < radius, axis_height + bulge, 0)


def _zigzag(phase: Array) -> Array:
    """A wave from 0 to 1 and back, once for each unit of `phase`."""
    return np.asarray(np.abs(phase - np.floor(phase) - 0.5) * 2)


def _hexagon(u: Array, v: Array) -> Array:
    """The distance from the centre, measured towards the nearest side of a hexagon."""
    return np.asarray(np.maximum(np.abs(v), np.abs(u) * 0.866 + np.abs(v) * 0.5))


def bolt(u: Array, v: Array, rng: Rng) -> Array:
    radius = rng.uniform(0.14, 0.22)
    neck, tip = -0.9 + radius * 1.45, 0.95
    threaded = ramp(u - rng.uniform(neck, -0.05), 0, 0.04)
    groove = _zigzag((u + v * 0.12) / (radius * 0.42)) * threaded
    shank_radius = np.minimum(radius * (1 - 0.17 * groove), radius * 0.7 + tip - u)
    shank = _rod(v, shank_radius, radius) * (u > neck) * (u < tip)

    across = radius * 1.8
    chamfer = np.minimum(across, across * 0.8 + np.minimum(u + 0.9, neck - u + 0.03) * 1.2)
    head = _rod(v, chamfer, radius)
    if rng.random() < 0.7:
        roll = rng.uniform(-0.25, 0.25)
        for face in (roll - np.pi / 3, roll, roll + np.pi / 3):
            head = np.minimum(head, radius + (across * 0.85 - v * np.sin(face)) / np.cos(face))
    else:
        knurl = _zigzag(np.arcsin(np.clip(v / across, -1, 1)) * 5)
        head = head - 0.012 * knurl * (u > -0.84)
    return np.where((u > -0.9) & (u <= neck), head, shank)


def nut(u: Array, v: Array, rng: Rng) -> Array:
    r, bore = np.hypot(u, v), rng.uniform(0.4, 0.47)
    flanged = rng.random() < 0.25
    flats = 0.7 if flanged else 0.86
    body = _plate(np.minimum(flats - _hexagon(u, v), r - bore), 0.62, 0.06)
    chamfer = np.maximum(r - flats * 0.92, 0) * 0.6
    countersink = np.maximum(bore + 0.15 - r, 0)
    thread = 0.03 * _zigzag(r * 14 + np.arctan2(v, u) / (2 * np.pi)) * (countersink > 0.03)
    flange = (_plate(0.98 - r, 0.14, 0.05) + (0.98 - r) * 0.3) * (r > bore) * flanged
    return np.asarray(np.maximum(body - chamfer - countersink * 0.8 - thread, flange))


def washer(u: Array, v: Array, rng: Rng) -> Array:
    r = np.hypot(u, v)
    if rng.random() < 0.2:
        gap = np.where(u > 0, np.abs(v - (u - 0.8) * 0.3) - 0.05, 1)
        ring = _plate(np.minimum(np.minimum(0.98 - r, r - 0.6), gap), 0.2, 0.09)
        return np.asarray(ring * (1 + 0.25 * np.arctan2(v, -u) / np.pi))
    ring = _plate(np.minimum(0.98 - r, r - rng.uniform(0.33, 0.55)), 0.17, 0.07)
    return np.asarray(ring - 0.04 * r**2)


def gear(u: Array, v: Array, rng: Rng) -> Array:
    r, angle = np.hypot(u, v), np.arctan2(v, u)
    teeth = int(rng.integers(14, 30))
    depth = 3.3 / teeth
    outline = 0.98 - depth * np.clip(_zigzag(angle * teeth / (2 * np.pi)) * 2 - 0.5, 0, 1)
    bore = rng.uniform(0.12, 0.17)
    keyway = np.maximum(np.abs(v) - 0.04, np.abs(u - bore) - 0.055)
    inside = np.minimum(outline - r, np.minimum(r - bore, keyway))

    hub, rim = bore + 0.16, 0.87 - depth
    middle, half_web = (hub + rim) / 2, (rim - hub) / 2
    sector = 2 * np.pi / int(rng.integers(4, 7))
    turn = (angle / sector - np.round(angle / sector)) * sector
    along, aside = r * np.cos(turn), np.abs(r * np.sin(turn))
    holes = np.hypot(along - middle, aside) - half_web * 0.62
    spokes = np.maximum(np.abs(r - middle) - half_web + 0.05, 0.065 - aside)
    inside = np.minimum(inside, (holes, spokes, inside)[rng.choice(3, p=[0.45, 0.35, 0.2])])

    recess = ramp(half_web - np.abs(r - middle), 0, 0.04)
    boss = ramp(r, hub, hub - 0.04)
    return np.where(inside > 0, _plate(inside, 0.2, 0.028) - 0.06 * recess + 0.05 * boss - 0.025 * r**2, 0)


def spring(u: Array, v: Array, rng: Rng) -> Array:
    radius, turns = rng.uniform(0.2, 0.32), int(rng.integers(6, 10))
    pitch = 1.7 / turns
    wire = pitch * rng.uniform(0.19, 0.25)
    beyond = np.maximum(np.abs(v) - radius, 0)
    across = np.clip(v / radius, -1, 1)
    swing = pitch / 4 * (0.6 * np.sin(across * np.pi / 2) * 0.5 + 0.7 * across)
    height = np.zeros_like(u)
    for side in (1, -1):  # the upper and the lower half of each turn
        phase = (u + 0.85 - side * swing) / pitch - (side < 0) / 2
        nearest = np.clip(np.round(phase), 0, turns - (side < 0))
        offset = np.hypot((phase - nearest) * pitch, beyond)
        axis = radius * 0.7 * (1 + side * np.cos(across * 1.4)) + wire
        height = np.maximum(height, _rod(offset, wire, axis))
    return height


def pin(u: Array, v: Array, rng: Rng) -> Array:
    radius = rng.uniform(0.11, 0.2)
    return np.asarray(_rod(v, np.minimum(radius, radius + 0.88 - np.abs(u)), radius) * (np.abs(u) < 0.95))


def rivet(u: Array, v: Array, rng: Rng) -> Array:
    head = _rod(np.hypot((u + 0.5) * 1.3, v), rng.uniform(0.42, 0.52), 0.1) * (u < -0.5)
    return np.asarray(np.maximum(head, pin(u, v * 0.8, rng) * (u >= -0.5)))


def slug(u: Array, v: Array, rng: Rng) -> Array:
    """The disc that a punch leaves over."""
    r = np.hypot(u, v)
    return np.asarray(_plate(0.95 - r, 0.3, 0.15) - rng.uniform(0.03, 0.1) * ramp(r, 0.7, 0.2))


def seal(u: Array, v: Array, rng: Rng) -> Array:
    """A rubber O-ring, slightly out of round."""
    cord = rng.uniform(0.1, 0.16)
    return _rod(np.hypot(u, v * rng.uniform(1, 1.15)) - 0.82, cord, cord)


def swarf(u: Array, v: Array, rng: Rng) -> Array:
    """A curled chip from a lathe."""
    angle = np.arctan2(v, u)
    curl = 0.62 + 0.07 * angle
    twist = 0.07 + 0.035 * np.sin(angle * rng.uniform(7, 12))
    return np.asarray(
        _rod(np.hypot(u, v * 1.2) - curl, twist, 0.12) * (np.abs(angle) < rng.uniform(1.4, 2.9))
    )


def offcut(u: Array, v: Array, rng: Rng) -> Array:
    """A bent scrap of sheet metal."""
    inside = np.ones_like(u)
    for side in np.arange(4) * np.pi / 2 + rng.uniform(-0.25, 0.25, 4):
        inside = np.minimum(inside, rng.uniform(0.3, 0.55) - u * np.cos(side) - v * np.sin(side))
    return np.where(inside > 0, _plate(inside, 0.12, 0.05) + 0.25 * np.abs(u + 0.4 * v), 0)
