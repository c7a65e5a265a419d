"""What lies behind a number of the audit, as tiles, and the way to open them."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from reviewer.core.wording import counted
from reviewer.health.audit.audit import Audit
from reviewer.health.audit.part import Part
from reviewer.health.audit.twins import TwinGroup, images_of
from reviewer.metrics.box_refs import BoxRef
from reviewer.ui.dataset.audits import Views
from reviewer.ui.dataset.tiles import Tile, Tiles
from reviewer.ui.state.derived import Setting
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.wording import without_hash


@dataclass(frozen=True, eq=False)
class Opened:
    part: Part
    tiles: Tiles
    views: Views


OPENED: Setting[Opened | None] = Setting(None)
PLACE: Setting[int | None] = Setting(None)  # the current one of its tiles


@dataclass(frozen=True, eq=False)
class Shown:
    """The audit on show, as far as it has come."""

    audit: Audit
    views: Views

    def name_of(self, split: int, image: int | Path) -> str:
        splits = self.audit.splits
        name = image.name if isinstance(image, Path) else splits[split].data.images.names[image]
        return without_hash(f"{splits[split].name} · {name}" if len(splits) > 1 else name)

    def of_object(self, split: int, row: int) -> Tile:
        data = self.audit.splits[split].data
        image, name = int(data.objects.image[row]), data.classes[data.objects.label[row]]
        width, height = data.objects.xywh[row, 2:]
        size = "" if data.images.relative[image] else f"  {width:.0f} × {height:.0f}"
        point = self.views.points[split]
        return Tile(point, image, BoxRef(True, row), name + size, self.name_of(split, image), split)

    def of_image(self, split: int, image: int | Path, remark: str = "") -> Tile:
        data, faults = (
            self.audit.splits[split].data,
            self.audit.pictures.faults if self.audit.pictures else {},
        )
        if isinstance(image, Path):
            about = f"In {image.parent}"
        elif data.mode == "unlabelled":
            about = faults.get((split, image)) or "Unlabelled"
        elif data.images.paths[image] is None:
            about = f"{counted(data.objects_by_image.counts[image], 'object')}, no picture"
        else:
            about = faults.get((split, image)) or counted(data.objects_by_image.counts[image], "object")
        point = self.views.points[split]
        return Tile(point, image, None, self.name_of(split, image), about + remark, split)

    def twins(self, group: TwinGroup) -> Opened:
        tiles = [
            self.of_image(
                twin.split,
                twin.image,
                ", mirrored" * twin.mirrored
                + f". Against the first: {twin.difference}" * bool(twin.difference),
            )
            for twin in group.members
        ]
        return Opened(images_of("Twins", self.audit.splits, group.members), tiles, self.views)

    def opened(self, part: Part) -> Opened:
        return Opened(part, PartTiles(self, part), self.views)


class PartTiles:
    """Split by split, the rows and then the files."""

    def __init__(self, shown: Shown, part: Part) -> None:
        self._shown, self._part = shown, part
        self._bounds = [0, *accumulate(part.counts)]

    def __len__(self) -> int:
        return self._bounds[-1]

    def __getitem__(self, place: int) -> Tile:
        split = bisect_right(self._bounds, place) - 1
        nth, rows = place - self._bounds[split], self._part.rows.get(split, ())
        if nth >= len(rows):
            return self._shown.of_image(split, self._part.files[split][nth - len(rows)])
        make = self._shown.of_object if self._part.of_objects else self._shown.of_image
        return make(split, int(rows[nth]))


def browse(store: Store, opened: Opened, place: int | None = None) -> None:
    """Shows the tiles, or with `place` one of them at full size. Esc comes back."""
    if not len(opened.tiles):
        store.said.emit(f"Nothing to show: {opened.part.title}")
        return
    state = store.state
    store.change(
        settings={**state.settings, OPENED: opened, PLACE: place},
        pages=(*state.pages, "tiles" if place is None else "tile"),
        image=state.image,
        drawn=(),
        box=None,  # or a verdict's key would act on a box that is out of sight
    )
