"""What can lie on the belt: the five classes, the clutter, and what each is made of."""

from dataclasses import dataclass

from . import shapes
from .arrays import Colour


@dataclass(frozen=True)
class Material:
    colour: Colour
    metallic: float
    """How much of its light is mirrored rather than scattered, from 0 to 1."""


ZINC = Material((0.74, 0.79, 0.85), 0.9)
STEEL = Material((0.5, 0.5, 0.5), 0.9)
BRASS = Material((0.95, 0.64, 0.2), 0.88)
BRONZE = Material((0.62, 0.43, 0.21), 0.85)
COPPER = Material((0.85, 0.42, 0.26), 0.88)
BLACKENED = Material((0.1, 0.105, 0.12), 0.9)
NYLON = Material((0.8, 0.76, 0.64), 0.15)
RUBBER = Material((0.018, 0.018, 0.02), 0.3)


@dataclass(frozen=True)
class Kind:
    name: str
    shape: shapes.Shape
    radii: tuple[float, float]
    """The smallest and the largest half-length, in pixels."""
    materials: tuple[Material, ...]
    """One is drawn at random, so a repeated material is more common."""
    turned: bool = False
    """Whether its flat faces have the circular sheen that a lathe leaves."""


BOLT = Kind("bolt", shapes.bolt, (62, 130), (ZINC, ZINC, ZINC, STEEL, BRASS, BLACKENED))
NUT = Kind("nut", shapes.nut, (22, 60), (ZINC, ZINC, STEEL, STEEL, BRASS, BRASS, BLACKENED), turned=True)
WASHER = Kind("washer", shapes.washer, (16, 58), (ZINC, ZINC, STEEL, COPPER, COPPER, BRASS), turned=True)
GEAR = Kind("gear", shapes.gear, (42, 112), (BRASS, BRASS, BRONZE, STEEL, ZINC, NYLON), turned=True)
SPRING = Kind("spring", shapes.spring, (52, 112), (ZINC, ZINC, STEEL, STEEL, BRONZE, BLACKENED))

CLASSES = (BOLT, NUT, WASHER, GEAR, SPRING)
CLUTTER = (
    Kind("pin", shapes.pin, (26, 58), (STEEL, ZINC)),
    Kind("rivet", shapes.rivet, (22, 46), (ZINC, COPPER)),
    Kind("slug", shapes.slug, (12, 26), (STEEL, BRONZE), turned=True),
    Kind("seal", shapes.seal, (22, 44), (RUBBER,)),
    Kind("swarf", shapes.swarf, (18, 38), (STEEL, BRASS)),
    Kind("offcut", shapes.offcut, (24, 46), (STEEL, BRONZE)),
)


def category_id(kind: Kind) -> int:
    return CLASSES.index(kind) + 1
