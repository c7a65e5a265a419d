"""Arranges parts on the belt, and labels what can be seen of each."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from .arrays import Array, Box, Rng, box_of, polygons_of
from .belt import BELTS, HEIGHT, RAIL, WIDTH, render_belt
from .camera import photograph
from .catalogue import BRASS, CLASSES, CLUTTER, NUT, SPRING, WASHER, ZINC, Kind, Material, category_id
from .lighting import LIGHTINGS, Light
from .sprites import Sprite, lay, render_sprite, spread

LEAST_VISIBLE = 0.62
"""The share of a part that must stay in the picture and uncovered."""
CLASS_SHARES = (0.25, 0.24, 0.21, 0.17, 0.13)
HUDDLING = {"spaced": 0.15, "touching": 0.5, "heap": 0.12, "empty": 0.0}
"""For each layout, the chance that a part is dropped against an earlier one."""


@dataclass(frozen=True)
class Conditions:
    lighting: str
    belt: str
    layout: str
    focus: str


@dataclass(frozen=True)
class Label:
    category_id: int
    mask: Array
    """The pixels in which the object can be seen."""
    crowd: bool

    @property
    def box(self) -> Box:
        return box_of(self.mask)

    @property
    def polygons(self) -> list[list[int]]:
        """A spring is outlined as a person would do it: around its coils, and not between them."""
        mask: Array = self.mask.astype(np.uint8)
        if self.category_id == category_id(SPRING):
            brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (31, 31))
            mask = cv2.morphologyEx(np.pad(mask, 31), cv2.MORPH_CLOSE, brush)[31:-31, 31:-31]
        return polygons_of(mask, 1.4)


@dataclass(frozen=True)
class Scene:
    jpeg: bytes
    conditions: Conditions
    labels: list[Label]


@dataclass
class _Placed:
    kind: Kind
    centre: tuple[int, int]
    radius: float
    visible: Array
    full_area: int
    crowd: bool = False


def make_scene(seed: int, number: int) -> Scene:
    """Render picture `number` of the set that `seed` stands for."""
    rng = np.random.default_rng([seed, number])
    conditions = _choose_conditions(number, rng)
    light = Light(*LIGHTINGS[conditions.lighting], bearing=rng.uniform(-2.7, -0.45))
    belt = _Belt(render_belt(BELTS[conditions.belt], light, rng), light, rng)
    if conditions.layout == "heap":
        belt.pour(*((NUT, BRASS), (WASHER, ZINC))[number % 2])
    if conditions.layout != "empty":
        count = int(rng.integers(10, 15))
        kinds = [CLASSES[index] for index in rng.choice(len(CLASSES), count - 4, p=CLASS_SHARES)]
        kinds += [CLASSES[index] for index in rng.permutation(len(CLASSES))[:4]]
        for kind in sorted(
            kinds, key=lambda kind: -kind.radii[1] * kind.turned
        ):  # large flat parts lie lowest
            belt.drop(kind, HUDDLING[conditions.layout])
    for index in rng.permutation(len(CLUTTER))[: rng.integers(2, 5)]:
        belt.drop(CLUTTER[index], HUDDLING[conditions.layout] / 2)
    jpeg = photograph(belt.picture, light, conditions.focus == "motion blur", rng)
    return Scene(jpeg, conditions, belt.labels())


def _choose_conditions(number: int, rng: Rng) -> Conditions:
    layout = str(rng.choice(["spaced", "touching"]))
    return Conditions(
        lighting=str(rng.choice(list(LIGHTINGS), p=[0.38, 0.24, 0.2, 0.18])),
        belt=str(rng.choice(list(BELTS), p=[0.45, 0.35, 0.2])),
        layout="empty" if number % 17 == 0 else "heap" if number % 21 == 7 else layout,
        focus="motion blur" if rng.random() < 0.15 else "sharp",
    )


class _Belt:
    """A picture in the making, and what lies on it so far."""

    def __init__(self, picture: Array, light: Light, rng: Rng) -> None:
        self.picture, self.light, self.rng = picture, light, rng
        self.placed: list[_Placed] = []

    def drop(self, kind: Kind, huddling: float) -> None:
        """Add one part, unless there is no room for it."""
        rng = self.rng
        radius = rng.uniform(*kind.radii)
        sprite = render_sprite(
            kind, kind.materials[rng.integers(len(kind.materials))], radius, self.light, rng
        )
        loose = [other for other in self.placed if not other.crowd]
        neighbour = loose[rng.integers(len(loose))] if loose and rng.random() < huddling else None
        spots = [spot for _ in range(150) if (spot := self._free_spot(radius, neighbour))]
        # The roomiest of a few spots comes first, which spreads the parts over the whole belt.
        for centre in sorted(spots[:3], key=self._room, reverse=True) + spots[3:]:
            part = _outline(kind, sprite, centre, radius)
            if _shows(part, part.visible) and all(_shows(p, p.visible & ~part.visible) for p in loose):
                self._add(part, sprite)
                return

    def pour(self, kind: Kind, material: Material) -> None:
        """Add a heap of small parts, which are labelled together as a crowd."""
        rng = self.rng
        middle = rng.uniform((250, 240), (WIDTH - 250, HEIGHT - 240))
        for _ in range(70):
            angle, distance = rng.uniform(0, 2 * np.pi), rng.random() ** 0.6
            x, y = middle + distance * np.array([108 * np.cos(angle), 80 * np.sin(angle)])
            sprite = render_sprite(kind, material, 17, self.light, rng)
            part = _outline(kind, sprite, (int(x), int(y)), 17)
            part.crowd = True
            self._add(part, sprite)

    def labels(self) -> list[Label]:
        loose = [part for part in self.placed if part.kind in CLASSES and not part.crowd]
        labels = [Label(category_id(part.kind), part.visible, crowd=False) for part in loose]
        if heap := [part for part in self.placed if part.crowd]:
            mask = np.any([part.visible for part in heap], axis=0)
            labels.append(Label(category_id(heap[0].kind), mask, crowd=True))
        return labels

    def _free_spot(self, radius: float, neighbour: _Placed | None) -> tuple[int, int] | None:
        """Try one spot between the rails that is clear of every part but `neighbour`."""
        rng = self.rng
        x, y = rng.uniform(radius * 0.6, WIDTH - radius * 0.6), rng.uniform(0, HEIGHT)
        if neighbour:
            angle, distance = rng.uniform(0, 2 * np.pi), (radius + neighbour.radius) * rng.uniform(0.6, 0.95)
            x, y = np.array(neighbour.centre) + distance * np.array([np.cos(angle), np.sin(angle)])
        between_rails = 0 <= x < WIDTH and RAIL + radius + 4 < y < HEIGHT - RAIL - radius - 4
        clear = all(
            math.dist((x, y), other.centre) > radius + other.radius + 6
            for other in self.placed
            if other is not neighbour
        )
        return (int(x), int(y)) if between_rails and clear else None

    def _room(self, spot: tuple[int, int]) -> float:
        """The distance to the nearest part or the nearest end of the picture, which counts for less."""
        gaps = [math.dist(spot, other.centre) - other.radius for other in self.placed]
        return min([2 * spot[0], 2 * (WIDTH - spot[0]), *gaps])

    def _add(self, part: _Placed, sprite: Sprite) -> None:
        lay(self.picture, sprite, part.centre, self.light)
        for other in self.placed:
            other.visible &= ~part.visible
        self.placed.append(part)


def _outline(kind: Kind, sprite: Sprite, centre: tuple[int, int], radius: float) -> _Placed:
    solid = sprite.cover > 0.5
    return _Placed(kind, centre, radius, spread(solid, centre, (HEIGHT, WIDTH)), int(solid.sum()))


def _shows(part: _Placed, visible: Array) -> bool:
    return bool(np.count_nonzero(visible) >= LEAST_VISIBLE * part.full_area)
