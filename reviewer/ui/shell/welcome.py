"""The page that the window opens on."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QWidget

from reviewer.core.bundled import resource
from reviewer.core.setup import Setup
from reviewer.ui.opening.naming import describe
from reviewer.ui.opening.opener import Opener
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.basics import STRETCH, button, column, configured, label, row, scaled, tip
from reviewer.ui.widgets.guard import guarded
from reviewer.ui.widgets.settings import recent

_DEMO = "It is synthetic: generated parts on a belt, and two simple OpenCV detectors."


def app_icon() -> QIcon:
    return QIcon(str(resource("icons/reviewer.svg")))


@guarded
class Welcome(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        configured(self, objectName="welcome")
        self._setups: list[Setup] = []
        icon = QLabel(pixmap=app_icon().pixmap(64, 64))
        heading = column(
            label("Detection Reviewer", size=2.1),
            label(
                "See where your detector goes wrong, learn why, and fix the labels.", quiet=True, wrap=True
            ),
            spacing=0,
        )
        start, demo = button("Open…", opener.ask), button("Try the demo", opener.demo, _DEMO)
        for name, action in (("open", start), ("demo", demo)):
            action.setObjectName(name)
            action.setFont(scaled(self.font(), 1.2, bold=action is start))
            action.setMinimumHeight(44)
            action.setAutoDefault(True)
        hint = label(
            "Or drop files here: labels with predictions or a model to evaluate it, labels alone to audit or "
            "convert them, or pictures and a model to label them. It reads COCO, YOLO, Pascal VOC, CVAT, "
            "Label Studio, CSV and more.",
            quiet=True,
            wrap=True,
        )
        self._recent_title = label("Recent", size=1.1)
        self._recent = configured(
            QListWidget(), objectName="recent", accessibleName="Recent files", spacing=2
        )
        self._recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._recent.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self._recent.itemClicked.connect(lambda item: opener.open(self._setups[self._recent.row(item)]))

        page = QWidget()
        page.setMaximumWidth(self.fontMetrics().horizontalAdvance("0") * 76)
        top = row(icon, heading, grow=heading, spacing=16)
        page.setLayout(
            column(top, row(start, demo, spacing=10), hint, self._recent_title, self._recent, spacing=16)
        )
        progress = row(STRETCH, TaskProgress(opener.runner), TaskProgress(opener.model_runner), STRETCH)
        self.setLayout(
            column(STRETCH, row(STRETCH, page, STRETCH, grow={page: 100}), progress, STRETCH, spacing=16)
        )
        self.setFocusProxy(start)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """On macOS a list does not emit `activated` for Enter. It passes the key on everywhere."""
        item = self._recent.currentItem()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._recent.hasFocus() and item:
            self._recent.itemClicked.emit(item)
        else:
            super().keyPressEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._setups = recent()
        self._recent.clear()
        for setup in self._setups:
            paths = [setup.sources[0].gt, *(source.pred or "" for source in setup.sources)]
            QListWidgetItem(describe(setup), self._recent).setToolTip(tip("\n".join(map(str, paths))))
        self._recent.setFixedHeight(len(self._setups) * (self._recent.sizeHintForRow(0) + 4) + 8)
        for widget in (self._recent_title, self._recent):
            widget.setVisible(bool(self._setups))
