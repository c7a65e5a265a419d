"""The context menu of an image or a box, wherever it is shown."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QAction, QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from reviewer.review.verdicts import VERDICTS
from reviewer.ui.canvas.widget import Canvas
from reviewer.ui.exporting.reveal import show_in_folder
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import configured
from reviewer.ui.widgets.guard import guarded

_ON_BOXES = (*VERDICTS, "choose_class", "edit_box", "write_note", "clear_verdict")


@guarded
class ContextMenus(QObject):
    """Opening a menu selects what it is about, so its entries are the window's own commands."""

    def __init__(
        self, window: QWidget, store: Store, actions: Mapping[str, QAction], export: Callable[[str], object]
    ) -> None:
        """`export` opens the export dialog on "image" or "boxes"."""
        super().__init__(window)
        self._store, self._actions, self._export = store, actions, export
        self._pickers: dict[QObject, Callable[[QPoint | None], bool]] = {}
        store.menu_wanted.connect(self.fill)

    def watch(self, pick: Callable[[QPoint | None], bool], *widgets: QWidget) -> None:
        """`pick` selects the box at a point, or has None for the keyboard. It says if there is a menu."""
        for widget in widgets:
            self._pickers[widget] = pick
            widget.installEventFilter(self)

    def watch_canvases(self, *canvases: Canvas) -> None:
        for canvas in canvases:
            self.watch(partial(self._pick_on, canvas), canvas)

    def _pick_on(self, canvas: Canvas, at: QPoint | None) -> bool:
        """As a click does, but one on any of several selected boxes leaves them all selected."""
        if canvas.scene is None or canvas.is_editing:
            return False
        if at is not None:
            before, left, plain = self._store.state, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
            for kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonRelease):
                QApplication.sendEvent(
                    canvas, QMouseEvent(kind, at, canvas.mapToGlobal(at), left, left, plain)
                )
            now = self._store.state
            if now.model == before.model and now.selected and now.selected[-1] in before.selected:
                self._store.select_several(before.selected)
        return True

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonPress:
            return event.button() == Qt.MouseButton.RightButton  # it would undo a selection of several
        if not (isinstance(event, QContextMenuEvent) and isinstance(watched, QWidget) and self._store.loaded):
            return False
        if self._pickers[watched](event.pos() if event.reason() == QContextMenuEvent.Reason.Mouse else None):
            menu = configured(QMenu(watched), objectName="context_menu")
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill(menu, True)
            menu.popup(event.globalPos())
        return True

    def fill(self, menu: QMenu, of_boxes: bool) -> None:
        """For the selected boxes, or else the image on show."""
        state = self._store.state
        boxes = state.selected if of_boxes else ()
        images = list(dict.fromkeys(map(state.image_of, boxes))) or [state.image]
        names = [state.data.images.names[image] for image in images]
        paths = [str(path.absolute()) for image in images if (path := state.data.images.paths[image])]
        picture, several = state.data.images.paths[state.image], len(images) > 1

        def add(name: str, title: str, run: Callable[[], object], enabled: object = True) -> None:
            action = configured(menu.addAction(title), objectName=f"{name}_action", enabled=bool(enabled))
            action.triggered.connect(lambda: run())

        add(
            "copy_name",
            "Copy the images' &names" if several else "Copy the image's &name",
            partial(_copy, names),
        )
        add("copy_path", "Copy their &paths" if several else "Copy its &path", partial(_copy, paths), paths)
        add("show_in_folder", "Show in the &folder", partial(self._reveal, picture), picture)
        rows = state.boxes if of_boxes else ()  # a drawn box goes with its image
        what = "these boxes" if len(rows) > 1 else "this box" if rows else "this image"
        add("export_this", f"E&xport {what}…", partial(self._export, "boxes" if rows else "image"))
        menu.addSeparator()
        menu.addActions(self._offered(["tag"] if boxes else ["tag_image", "check_image"]))
        if boxes and (verdicts := self._offered(_ON_BOXES)):
            menu.addMenu("&Verdict").addActions(verdicts)
        menu.addSeparator()
        self._store.replaced.connect(menu.close)

    def _offered(self, names: Iterable[str]) -> list[QAction]:
        return [action for name in names if (action := self._actions[name]).isVisible()]

    def _reveal(self, picture: Path | None) -> None:
        if picture and not show_in_folder(picture):
            self._store.said.emit(f"No file manager could be opened for {picture}")


def _copy(lines: list[str]) -> None:
    QApplication.clipboard().setText("\n".join(lines))
