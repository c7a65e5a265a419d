"""A path that is typed, chosen or dropped."""

import os
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QLineEdit,
    QWidget,
)

from reviewer.ui.opening.drops import dropped_paths
from reviewer.ui.widgets.basics import (
    button,
    configured,
    row,
)
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.saving import ask_existing, ask_folder


@guarded
class PathField(QWidget):
    def __init__(self, name: str, title: str, hint: str, files: bool = True, folders: bool = True) -> None:
        super().__init__(acceptDrops=True)
        self.edit = configured(
            QLineEdit(), objectName=name, accessibleName=title, placeholderText=hint, clearButtonEnabled=True
        )
        self.edit.setAcceptDrops(False)
        pickers = [button("File…", lambda: self._take(ask_existing(self, title)))] if files else []
        if folders:
            pickers.append(button("Folder…", lambda: self._take(ask_folder(self, title, "open_folder"))))
        for picker in pickers:
            picker.setAccessibleName(f"{title}: choose a {picker.text().rstrip('…').lower()}")
        self.tab_stops: list[QWidget] = [self.edit, *pickers]
        self.setLayout(row(*self.tab_stops))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # or the key of its label would do nothing
        self.setFocusProxy(self.edit)

    @property
    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')  # Windows copies a path with quotes
        return Path(os.path.expanduser(text)) if text else None  # noqa: PTH111 - it never raises

    def show_path(self, path: Path | None) -> None:
        self.edit.setText(str(path or ""))

    def _take(self, path: Path | None) -> None:
        if path:
            self.show_path(path)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(len(dropped_paths(event.mimeData())) == 1)

    def dropEvent(self, event: QDropEvent) -> None:
        self.show_path(dropped_paths(event.mimeData())[0])
