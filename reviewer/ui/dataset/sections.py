"""The base of the Dataset page's sections, and the columns of their tables of counts."""

from collections.abc import Callable

from reviewer.health.audit.audit import Audit
from reviewer.health.audit.part import Part
from reviewer.ui.dataset.audits import measured, of_labels
from reviewer.ui.dataset.parts import Shown, browse
from reviewer.ui.panels.panel import Panel
from reviewer.ui.state.derived import Setting, derived
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import shortened
from reviewer.ui.widgets.table_model import Col

SECTION = Setting("overview")  # the one on show
GROUP = Setting(0)  # of twins, whose pictures Duplicates has on show


@derived
def shown_audit(state: State) -> Shown | None:
    """None until the labels of every split are read. The page runs the tasks."""
    if (labels := of_labels(state)) is None:
        return None
    return Shown(measured(state) or labels[0], labels[1])


class Section(Panel):
    """A view calls `follow`, and what the user then clicks is looked up in `shown`."""

    shown: Shown | None = None

    def follow(self, state: State) -> Shown | None:
        self.shown = shown_audit(state)
        return self.shown

    def forget(self) -> None:
        super().forget()
        self.shown = None

    def open_part(self, part_of: Callable[[Audit], Part]) -> None:
        if self.shown:
            browse(self.store, self.shown.opened(part_of(self.shown.audit)))


def twins_action(store: Store, audit: Audit, part: Part) -> tuple[str, Callable[[], None]] | None:
    """A card's button, which goes to the first group of twins that holds one of the part's images."""
    images = set(part.each())
    holds = (any((twin.split, twin.image) in images for twin in each.members) for each in audit.duplicates)
    if (group := next((nth for nth, is_held in enumerate(holds) if is_held), None)) is None:
        return None

    def show() -> None:
        store.choose({SECTION: "duplicates", GROUP: group})
        if store.state.page != "dataset":
            store.change(pages=(*store.state.pages, "dataset"))

    return "Compare the twins", show


def count_column(key: str, title: str, write: Callable[[int], str] | None = None, digits: int = 8) -> Col:
    title = shortened(title, 24)
    width = max(digits, 0.9 * len(title) + 2)
    return Col(key, width, title, link=True, write=write, hint=lambda row: "Click to see them", like="count")
