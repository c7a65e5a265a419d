"""Editing an anchor set."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from reviewer.anchors.custom import FIELDS, as_text, edited, parse_image_size
from reviewer.anchors.sets import AnchorSet
from reviewer.core.notes import InputError
from reviewer.reports.figures import words
from reviewer.ui.widgets.basics import Choice, column, configured, dialog_buttons, label
from reviewer.ui.widgets.wording import capitalized, worded

_PLACEMENTS: dict[object, str] = {
    "corner": "On the cell's corner, as in RetinaNet and Faster R-CNN",
    "centre": "In the cell's centre, as in SSD and YOLO",
}
_IMAGE_SIZE = ("640x480", "used only for images whose size is unknown")


class AnchorDialog(QDialog):
    settled = Signal(object, object)  # the set, and the image size or None

    def __init__(self, parent: QWidget, anchors: AnchorSet, image_size: tuple[float, float] | None) -> None:
        super().__init__(parent)
        configured(self, objectName="anchor_dialog", windowTitle="Edit anchors", minimumWidth=620)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._anchors = anchors
        self._fields: dict[str, QLineEdit] = {}
        texts = as_text(anchors) | {"image_size": "{:.0f}x{:.0f}".format(*image_size) if image_size else ""}
        form = QFormLayout()
        self._placement = Choice("Placement", lambda _: None, _PLACEMENTS)
        self._placement.show_value(anchors.placement)
        for key, (example, meaning) in (FIELDS | {"image_size": _IMAGE_SIZE}).items():
            title, hint = words(key).capitalize(), capitalized(meaning)
            field = self._fields[key] = configured(
                QLineEdit(texts[key]),
                objectName=f"anchor_{key}",
                accessibleName=title,
                accessibleDescription=hint,
            )
            keeps_shapes = key in ("sizes", "ratios") and not texts[key]
            field.setPlaceholderText(
                "Empty keeps the listed shapes" if keeps_shapes else f"such as {example}"
            )
            if key == "image_size":
                form.addRow("Placement", self._placement)
            form.addRow(title, column(field, label(hint, quiet=True), spacing=1))
        self._problem = configured(label(wrap=True, size=1), objectName="anchor_problem")
        buttons = dialog_buttons(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self._problem, buttons, grow=self._problem, margin=14, spacing=10))

    def accept(self) -> None:
        typed = {key: field.text().strip() for key, field in self._fields.items()}
        typed["placement"] = str(list(_PLACEMENTS)[self._placement.currentIndex()])
        try:
            anchors = edited(self._anchors, typed)
            image_size = parse_image_size(typed["image_size"]) if typed["image_size"] else None
        except InputError as error:
            self._problem.setText(capitalized(worded(error)))
            if field := self._fields.get(error.values.get("field", "")):
                field.setFocus()
                field.selectAll()
            self.adjustSize()
            return
        self.settled.emit(anchors, image_size)
        super().accept()
