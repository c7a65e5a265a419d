"""A monkey on masks, rotated boxes and keypoints, which also switches the geometry and edits shapes."""

import json

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import reviewer
from tests.e2e.monkey import Key, Modifier, Monkey
from tests.random_shapes import scene

_EDITOR_KEYS = [*"BBANRV", "Tab", "Left", "Down", "Delete"]
_LEFT, _NONE = Qt.MouseButton.LeftButton, Modifier.NoModifier


def shape_datasets(folder, seed):
    """Two models for each kind of shape. The last set's second model has boxes alone."""
    result = []
    for nth, geometry in enumerate(("mask", "rotated", "keypoints", "mask")):
        truth, found = scene(geometry, seed + nth, with_boxes=geometry != "rotated")
        boxes = [{key: value for key, value in each.items() if key != "segmentation"} for each in found]
        paths = [folder / f"{name}{nth}.json" for name in ("truth", "first", "second")]
        for path, content in zip(paths, (truth, found, boxes if nth == 3 else found[::2]), strict=True):
            path.write_text(json.dumps(content), encoding="utf-8")
        result.append([reviewer.load(paths[0], path, pred_format="as-stated") for path in paths[1:]])
    return result


class ShapeMonkey(Monkey):
    def weights(self):
        return super().weights() | {self.switch: 4, self.edit: 6, self.show_shapes: 2}

    def switch(self):
        self.window.menus.actions[name := f"match_{self.random.choice(self.user.state.geometries)}"].trigger()
        if self.random.random() < 0.7:
            self.window.opener.runner.finish()
        return name

    def show_shapes(self):
        if self.random.random() < 0.3:
            self.user.press(Key.Key_S)
        elif self.window.menus.actions["shapes_dock"].isVisible():
            self.window.docks.bring_up("shapes")

    def edit(self):
        """The editor may be left open, for the next steps to meet."""
        actions, canvas, done = self.window.menus.actions, self.window.centre.picture.canvas, []
        actions["picture"].trigger()
        actions[self.random.choice(["next_suspect", "next_error"])].trigger()
        actions[self.random.choice(["edit_box", "edit_box", "draw_object"])].trigger()
        for _ in range(self.random.randrange(8)):
            if self.random.random() < 0.5:
                done.append(self.drag(canvas))
            else:
                done.append(name := self.random.choice(_EDITOR_KEYS))
                QTest.keyClick(
                    canvas, Key[f"Key_{name}"], self.random.choice([_NONE, Modifier.ShiftModifier])
                )
            canvas.grab()
        if self.random.random() < 0.8:
            QTest.keyClick(canvas, Key.Key_Return)
        return done

    def drag(self, canvas):
        """From a handle more often than not."""
        start, end = (QPoint(*map(self.random.randrange, canvas.size().toTuple())) for _ in range(2))
        handles = getattr(self.window.reviewing.editor._tool, "handles", list)()
        if (placed := [each for each in handles if each[0] == each[0]]) and self.random.random() < 0.6:
            start = canvas.transform.map(QPointF(*self.random.choice(placed))).toPoint()
        QTest.mousePress(canvas, _LEFT, _NONE, start)
        QTest.mouseMove(canvas, end)
        QTest.mouseRelease(canvas, _LEFT, _NONE, end)
        return start, end
