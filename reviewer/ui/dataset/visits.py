"""Opening another split of the dataset to review its labels, and the way back."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer

from reviewer.core.arrays import Ints
from reviewer.core.dataset import Dataset
from reviewer.core.setup import Setup
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Selection
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state.derived import Setting
from reviewer.ui.state.snapshot import Focus, State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import configured, literal, row, shortened, tool_button

if TYPE_CHECKING:  # the window starts without them
    from reviewer.health.audit.part import Part
    from reviewer.ui.dataset.audits import Views
    from reviewer.ui.dataset.tiles import Tile


@dataclass(frozen=True, eq=False)
class Visit:
    home: Setup  # what was open before, with its models and thresholds
    home_name: str  # of its split
    target: Setup  # what is being opened
    arrive: Callable[[], object] | None  # what is done once it has opened
    corrected: bool = False  # whether it is to open on the corrected labels

    def is_away(self, state: State) -> bool:
        sources = state.project.setup.sources
        if not sources or sources == self.home.sources:
            return False
        return (sources[0].gt, sources[0].pred) == (self.home.sources[0].gt, None)


VISIT: Setting[Visit | None] = Setting(None)


def open_split(store: Store, views: "Views", position: int, arrive: Callable[[], object]) -> None:
    """Its labels alone, unless it is the split that the user came from."""
    split, state = views.splits[position], store.state
    if position == views.open or split.data.source is None:
        arrive()
        return
    target, visit = Setup((split.data.source,)), VISIT(state)
    if visit is None or not visit.is_away(state):
        home_name = "the data" if views.open is None else views.splits[views.open].name
        visit = Visit(state.setup, home_name, target, arrive)
    _go(store, visit, visit.home if split.name == visit.home_name else target, arrive)


def _go(store: Store, visit: Visit, target: Setup, arrive: Callable[[], object]) -> None:
    store.choose({VISIT: replace(visit, target=target, arrive=arrive, corrected=store.state.corrected)})
    store.setup_wanted.emit(target)


def rows_on_show(split: Dataset, rows: Ints, data: Dataset) -> Ints:
    """For these objects of a split, their rows in the window's own reading of it, or -1."""
    known = {name: i for i, name in enumerate(data.images.names)}
    own, theirs, image = split.objects_by_image, data.objects_by_image, split.objects.image[rows]
    there = np.array([known.get(name, -1) for name in split.images.names])[image]
    nth = np.argsort(own.order)[rows] - own.bounds[image]
    is_alike = (there >= 0) & (own.counts[image] == theirs.counts[there])
    found = np.full(len(rows), -1)
    found[is_alike] = theirs.order[theirs.bounds[there[is_alike]] + nth[is_alike]]
    return found


def review_part(store: Store, views: "Views", part: "Part", tile: "Tile") -> None:
    """Filters the window to what the part holds in the tile's split, and goes to the tile."""
    position = tile.split or 0
    split = views.splits[position].data

    def arrive() -> None:
        data = store.state.data
        rows = rows_on_show(split, part.subset(position).boxes.objects, data)
        boxes = Selection(objects=rows[rows >= 0])
        with store.as_one_change():
            if "dataset" not in store.state.pages:  # another split has opened, and Esc is to come back here
                store.change(pages=("dataset",), image=store.state.image)
            store.drill(Focus(part.title, lambda state: boxes) if len(boxes) else None)
        store.pending.finish()
        if tile.box and (row := int(rows_on_show(split, np.array([tile.box.row]), data)[0])) >= 0:
            store.select(BoxRef(True, row))
        elif isinstance(tile.image, int) and (name := split.images.names[tile.image]) in data.images.names:
            store.show_image(data.images.names.index(name))

    open_split(store, views, position, arrive)


class WayBack(Panel):
    """A chip that is there while another split is open."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        hint = "Another split is open. Click to go back to what was open before, with its predictions."
        self._chip = configured(
            tool_button("", self._go_home, hint, chip=True),
            objectName="way_back",
            accessibleName="Back to the split that was open",
        )
        self.setLayout(row(self._chip))
        for signal in store.replaced, store.relabelled:
            signal.connect(lambda: QTimer.singleShot(0, self, self._arrive))

    def _go_home(self) -> None:
        if visit := VISIT(self.store.state):
            _go(self.store, visit, visit.home, partial(self.store.show_page, "dataset"))

    def _arrive(self) -> None:
        if (visit := VISIT(state := self.store.state)) is None:
            return
        arrive = visit.arrive if state.project.setup.sources == visit.target.sources else None
        if arrive and visit.corrected and state.project.corrections is None:
            self.store.change(corrected=True)  # this is called again once they are on show
            return
        self.store.choose({VISIT: replace(visit, arrive=None) if visit.is_away(state) else None})
        if arrive:
            arrive()

    @shows()
    def _show_way(self, state: State) -> None:
        visit = VISIT(state)
        self._chip.setVisible(bool(visit and visit.is_away(state)))
        if visit:
            self._chip.setText(literal(f"‹ Back to {shortened(visit.home_name, 20)}"))
