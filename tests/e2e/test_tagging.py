"""Tags in the window. The counts are worked out by hand from `pets`."""

import pytest
from PySide6.QtCore import Qt

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef
from reviewer.ui.tags.keys import assigned
from tests.review import pets as p

Key, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def setup(tmp_path):
    return Setup((Source(*p.write_coco(tmp_path / "pets")),))


def type_into(user, field, text):
    user.qtbot.keyClicks(user.find(field), text)
    user.qtbot.keyClick(user.find(field), Key.Key_Return)
    user.settle()


def test_a_tag_is_named_once_and_is_then_one_key(start, setup):
    user = start(setup)
    assert not user.window.docks.docks["tags"].isVisible()
    user.window.store.select(BoxRef(False, p.ON_RIGHT))
    user.press(Key.Key_T, CTRL)
    type_into(user, "tag_search", "<b>glare")
    assert any("#<b>glare" in row[-1] for row in user.rows(user.dock("boxes").table))

    user.press(Key.Key_G)  # in bulk: the gallery has the 4 FP and the 4 FN
    user.settle()
    user.command("select_all")
    user.press(Key.Key_7)
    table = user.dock("tags").table
    assert user.rows(table)[0][:4] == ["7", "<b>glare", "2", "9"]
    user.press(Key.Key_7)
    assert user.rows(table)[0][:4] == ["7", "<b>glare", "1", "1"]
    slices = user.dock("slices").table
    user.choose("slice_by", "By tag <b>glare")
    assert {row[0]: row[1] for row in user.rows(slices)} == {"<b>glare": "1", "not <b>glare": "5"}
    user.click_cell(table, 0, 3)
    assert user.state.selection.predictions.tolist() == [p.ON_RIGHT]


def test_search_finds_tags_and_notes(start, setup):
    user = start(setup)
    user.window.store.show_image(1)
    user.command("tag")  # nothing is selected, so it is for the image
    type_into(user, "tag_search", "night")
    user.window.store.select(BoxRef(True, p.LOOSE))
    user.command("write_note")
    type_into(user, "note", "Too tall at night")
    for text, images in ("NIGHT", {0, 1}), ("#night", {1}), ("tall", {0}), ("day", set()):
        user.find("search").setText(text)
        assert set(user.state.image_order.tolist()) == images


def test_undo_names_the_tag_and_not_the_verdict_beside_it(start, setup):
    user, said = start(setup), []
    user.window.store.said.connect(said.append)
    user.window.store.select(box := BoxRef(False, p.FALSE))
    user.command("model_error")
    user.window.store.select(box)
    user.command("tag")
    type_into(user, "tag_search", "glare")
    for _ in range(2):
        user.command("undo")
    assert said[-2:] == ["Undone: the tag “glare”", "Undone: model error"]


def test_a_tag_keeps_its_key():
    assert assigned(["rain", "fog"], ["blur", "fog"])[:3] == ["rain", "fog", "blur"]
    assert assigned(list("abcdefghi"), [*"abcdefgi", "new"])[7] == "new"
    assert "late" not in assigned(list("abcdefghi"), [*"abcdefghi", "late"])
