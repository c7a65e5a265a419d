"""Every number opens its boxes: as many as it says."""

import pytest
from PySide6.QtCore import Qt

from reviewer.core.bundled import demo_setup
from reviewer.metrics.box_refs import BoxRef
from reviewer.ui.gallery import crop_grid as gallery_grid
from reviewer.ui.tasks.runner import TaskRunner
from tests.builders import dataset, det, obj, one_of_each_error, spaced

Key = Qt.Key


def shown(user):
    assert user.find("gallery").isVisible()
    assert user.find("gallery_count").text().split()[0] == f"{user.find('gallery').count:,}"
    return user.find("gallery").count


def check_links(user, name, columns):
    """Clicks each of these cells, and returns the sum of their numbers."""
    total, labels = 0, user.state.labels
    for row in range(len(user.rows(name))):
        for column in columns:
            number = int(user.rows(name)[row][column])
            user.click_cell(name, row, column)
            assert shown(user) == number
            user.press(Key.Key_Escape)
            user.window.store.change(focus=None, labels=labels)
            user.settle()
            total += number
    return total


@pytest.mark.parametrize("chosen", ["All classes", "nut"])
def test_the_headline_counts(demo, chosen):
    demo.choose("class", chosen)
    for i, (name, number) in enumerate(zip(("tp", "fp", "fn"), demo.counts(), strict=True)):
        demo.click(name)
        assert shown(demo) == number > 0
        assert i == 0 or sum(int(row[i]) for row in demo.rows("images")) == number


def test_class_counts(demo):
    demo.window.resizeDocks([demo.find("classes_dock")], [520], Qt.Orientation.Horizontal)  # room for TP
    demo.settle()
    assert check_links(demo, "classes", (5, 6, 7)) == sum(demo.counts())


def test_reasons(demo):
    demo.dock("errors")
    reasons = demo.rows("errors")
    assert check_links(demo, "errors", (2,)) == sum(demo.counts()[1:])
    assert [row[3] != "–" for row in reasons] == [True] * 5 + [False] * 4 + [True]


def test_a_reason_unfolds_into_its_causes(start):
    """One box lies over two objects, and a third object has none."""
    objects = [obj((0, 0, 40, 40)), obj((50, 0, 40, 40)), obj((200, 100, 40, 40))]
    user = start(dataset(objects, [det((0, 0, 90, 40), 0.9)]))
    user.dock("errors")
    folded = user.rows("errors")
    assert [row[:3] for row in folded if "▸" in row[1]] == [
        ["FP", "localization ▸", "1"],
        ["FN", "localization ▸", "1"],
        ["FN", "missed ▸", "2"],
    ]
    user.click_cell("errors", 9, 1)
    assert [row[:3] for row in user.rows("errors")[9:]] == [["FN", "missed ▾", "2"], ["", "    merged", "1"]]
    user.find("errors").horizontalHeader().sectionClicked.emit(2)
    assert [row[1] for row in user.rows("errors")[:2]] == ["missed ▾", "    merged"]
    user.click_cell("errors", 1, 2)
    assert (shown(user), user.state.focus.title) == (1, "FN: missed, merged")
    user.click_cell("errors", 0, 1)
    assert sorted(user.rows("errors")) == sorted(folded)


@pytest.mark.parametrize("slicing", ["By object size", "By lighting"])
@pytest.mark.parametrize("chosen", ["All classes", "nut"])
def test_slices(demo, slicing, chosen):
    demo.choose("class", chosen)
    demo.dock("slices")
    demo.choose("slice_by", slicing)
    assert check_links(demo, "slices", (1, 5)) == sum(demo.counts())


def test_matrix_cells_and_their_list(demo):
    demo.command("confusion")
    demo.choose("listed_pairs", "Every cell")
    total = check_links(demo, "confused_pairs", (2,))
    confusion, matrix = demo.state.point.confusion, demo.find("confusion_matrix")
    assert total == confusion.count.sum()
    demo.choose("class", "nut")  # which a click on the matrix lifts
    for true, predicted, count in zip(confusion.true, confusion.predicted, confusion.count, strict=True):
        matrix.grab()
        demo.click(matrix, matrix.cell_rect(true, predicted).center())
        assert shown(demo) == count
        demo.press(Key.Key_Escape)


def test_changes_between_models(demo):
    demo.command("compare")
    assert check_links(demo, "changes", (1,)) > 0


def test_the_filter_is_live_visible_and_cleared_in_one_click(start):
    user = start(one_of_each_error())
    user.dock("errors")
    user.click_cell("errors", 5, 2)
    assert (shown(user), user.find("filter").text()) == (1, "FN: low confidence  ✕")
    user.command("next_error")
    assert "found, but scored 0.10; the threshold is 0.25" in [row[4] for row in user.rows("boxes")]
    user.find("confidence").setValue(0.92)
    assert shown(user) == 2
    user.click("filter")
    assert (shown(user), user.find("filter").isVisible()) == (6, False)


def test_next_error_follows_the_filter(start):
    user = start(one_of_each_error())
    user.click("fn")
    user.command("picture")
    visited = set()
    for _ in range(10):
        user.press(Key.Key_Tab)
        visited.add(user.state.box)
    assert visited == {BoxRef(True, row) for row in (1, 2, 3, 4, 6)}


def test_the_gallery_from_the_keyboard(start):
    user = start(dataset([obj(spaced(0))], [det(spaced(i + 1), 1 - i / 1000, i // 9) for i in range(600)]))
    user.press(Key.Key_G)
    grid = user.find("gallery")
    for key in (Key.Key_Right, Key.Key_PageDown, Key.Key_PageDown, Key.Key_Down, Key.Key_Right):
        user.press(key)
    place, scrolled = grid.current, grid.verticalScrollBar().value()
    assert (user.state.box, place % grid.columns, scrolled > 0) == (BoxRef(False, place), 1, True)
    user.press(Key.Key_Return)
    assert (user.find("canvas").isVisible(), user.find("canvas").viewport.fitted, user.state.image) == (
        True,
        False,
        place // 9,
    )
    user.press(Key.Key_Escape)
    assert (grid.isVisible(), grid.current, grid.verticalScrollBar().value()) == (True, place, scrolled)
    user.choose("gallery_order", "Lowest score")
    user.press(Key.Key_Home)
    assert user.state.box == BoxRef(False, 599)


def test_only_visible_crops_are_decoded_into_a_bounded_cache(start, monkeypatch):
    decoded, read = [], gallery_grid.read_crops
    monkeypatch.setattr(gallery_grid, "read_crops", lambda *a: decoded.extend(a[1]) or read(*a))
    monkeypatch.setattr(gallery_grid, "CACHE_BYTES", 3_000_000)
    user = start(demo_setup())
    user.click("tp")
    user.settle()
    assert 0 < len(decoded) <= 24
    for _ in range(20):
        user.press(Key.Key_PageDown)
        user.settle()
    assert len(decoded) > 50
    assert 0 < user.find("gallery").crops.bytes <= 3_000_000


def test_a_hidden_panel_does_no_work(demo):
    panel, started = demo.dock("errors"), []
    before = demo.rows("errors")
    demo.dock("classes")
    panel.findChild(TaskRunner).busy_changed.connect(started.append)
    for iou in (0.6, 0.7):
        demo.find("iou").setValue(iou)
    assert (demo.rows("errors"), started) == (before, [])
    demo.dock("errors")
    assert (demo.rows("errors") != before, started) == (True, [True, False])


def test_cutting_the_sizes_elsewhere(demo):
    demo.dock("slices").ask_sizes()
    demo.find("sizes").setText("16, 48")
    demo.qtbot.keyClick(demo.find("sizes"), Key.Key_Return)
    demo.settle()
    assert list(demo.state.setup.sizes) == [16, 48]
