"""Slices by what the pictures look like."""

import threading

from reviewer.ui.tasks.progress import TaskProgress


def test_the_pictures_are_measured_when_a_slicing_needs_them(demo):
    panel = demo.dock("slices")
    (runner,) = panel.runners.values()
    demo.hold_up(runner, gate := threading.Event())
    demo.find("slice_by").setCurrentText("By brightness")
    demo.qtbot.waitUntil((progress := panel.findChild(TaskProgress)).isVisible)
    demo.click(progress.cancel)
    gate.set()
    demo.settle()
    assert demo.find("slice_by").currentText() == "By object size"

    demo.choose("slice_by", "By brightness")
    rows, (tp, _, fn) = demo.rows("slices"), demo.counts()
    assert {"dimmer", "middling", "brighter"} <= {row[0].split()[0] for row in rows}
    assert sum(int(row[1]) for row in rows) == tp + fn
