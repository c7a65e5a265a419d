"""The tags in use, each with its key and its counts."""

from reviewer.metrics.outcomes import Selection
from reviewer.reports.columns import Table, Text
from reviewer.reports.tags import tag_table
from reviewer.ui.panels.panel import Panel, shows
from reviewer.ui.state import focuses
from reviewer.ui.state.derived import derived
from reviewer.ui.state.snapshot import TAG_SEARCH, Focus, Listing, State
from reviewer.ui.state.store import Store
from reviewer.ui.tags.keys import tags_by_key
from reviewer.ui.widgets.basics import column
from reviewer.ui.widgets.table import DataTable
from reviewer.ui.widgets.table_model import Col

_COLUMNS = [
    Col("key", 3, "Key"),
    Col("tag", title="Tag"),
    Col("images", 6, "Images", link=True),
    Col("boxes", 5, "Boxes", link=True),
]
_OUTCOMES = [Col(key, 3, link=True, optional=True) for key in ("fp", "fn")]


@derived
def _counts(state: State) -> Table:
    return tag_table(state.tags.values(), state.point, state.project.mode == "scored")


class TagsPanel(Panel):
    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.table = DataTable("Tags", _COLUMNS, empty="Ctrl+T tags the selected boxes, or the image")
        self.table.opened.connect(self._open)
        self.setLayout(column(self.table))

    @shows()
    def _show_columns(self, state: State) -> None:
        self.table.set_columns(_COLUMNS + _OUTCOMES * (state.project.mode == "scored"))

    @shows(_counts)
    def _show_tags(self, state: State, counts: Table) -> None:
        keys = {tag: key for key, tag in tags_by_key(state).items()}
        self.table.show_rows(counts | {"key": Text.of([keys.get(tag, "") for tag in state.tags])})

    def _open(self, row: int, key: str) -> None:
        store, name = self.store, list(self.store.state.tags)[row]

        def pick(state: State) -> Selection:
            return state.tags[name].boxes(state.point) if name in state.tags else Selection()

        if key == "images":  # they need not hold any box
            store.change(focus=None, labels=(), listing=Listing(search=TAG_SEARCH + name))
            store.show_image(store.state.tags[name].holders[0])
            store.command_wanted.emit("go_images")
        else:
            store.drill(focuses.column(key, Focus(f"tag {name}", pick, lasting=True)))
