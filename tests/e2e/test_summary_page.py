"""The Summary page, on a model that finds every cat and one dog in five, and the other dogs only faintly."""

import pytest
from PySide6.QtCore import Qt

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.outcomes import Selection
from reviewer.ui.state.snapshot import Focus
from tests.builders import dataset, det, obj, saved, spaced
from tests.e2e.two_splits import two_splits

Key = Qt.Key
IMAGES = range(40)


@pytest.fixture
def user(start, tmp_path):
    objects = [obj(spaced(label), image, label) for image in IMAGES for label in (0, 1)]
    cats = [det(spaced(0), 0.9, image) for image in IMAGES]
    dogs = [det(spaced(1), 0.1 if image % 5 else 0.9, image, 1) for image in IMAGES]
    models = {"a": cats + dogs, "b": cats[:2]}
    sources = [
        Source(*saved(dataset(objects, found, classes=["cat", "dog"]), tmp_path, f"{name}.json"))
        for name, found in models.items()
    ]
    user = start(Setup(tuple(sources)))
    user.press(Key.Key_7, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    return user


def cards(user):
    return user.find("findings").on_show


def card_of(user, kind):
    return next(card for card in cards(user) if card.entry.finding.kind == kind)


def test_enter_opens_a_findings_boxes_and_esc_comes_back(user):
    assert user.find("headline").text() == "a finds 48 of 80 objects, with 0 false alarms."
    first = cards(user)[0]
    assert (first.see.text(), first.gain.text()) == ("See 32 boxes", "+25.0 points of F1")  # from 96 / 128
    user.press(Key.Key_Return)
    assert (user.state.page, user.find("gallery_count").text()) == ("gallery", "32 boxes")
    assert len(user.state.image_order) == 32
    user.press(Key.Key_Escape)
    user.settle()
    assert (user.state.page, user.state.focus, first.see.hasFocus()) == ("summary", None, True)


def test_the_tabs_and_a_filter_fit_a_small_screen(user):
    user.window.store.drill(Focus("a filter with a name that is far too long", lambda _: Selection()))
    user.settle()
    tabs, chip = user.find("pages"), user.find("filter")
    assert tabs.tabRect(7).right() <= tabs.width()
    assert user.window.width() == 1366
    assert chip.width() >= chip.sizeHint().width() > 130


def test_no_finding_outlives_its_thresholds(user):
    user.click(next(card.apply for card in cards(user) if card.apply.isVisible()))
    assert user.find("headline").text() == "a finds 80 of 80 objects, with 0 false alarms."
    assert cards(user) == []
    user.settle()
    assert [card.gain.text() for card in cards(user) if card.gain.text()] == []


def test_an_open_finding_keeps_only_the_boxes_that_it_is_still_true_of(user):
    user.click(cards(user)[0])
    user.command("next_model")
    assert user.find("gallery_count").text() == "32 boxes"
    user.command("next_model")
    user.window.store.set_conf(0.05)
    assert user.find("gallery_count").text() == "0 boxes"


def test_a_leak_is_found_once_the_pictures_are_measured(start, tmp_path):
    user = start(two_splits(tmp_path / "pets"))
    user.command("summary")
    user.settle()
    leak = card_of(user, "leak")
    assert "F1 is 66.7% with it and 50.0% without" in leak.sentence.text()
    assert (leak.strip.isVisible(), leak.strip.count) == (True, 1)
    user.click(leak.apply)
    user.settle()
    assert user.find("twins").isVisible()
    user.press(Key.Key_Escape)
    assert user.state.page == "summary"


def test_a_card_goes_to_its_own_twins(start, public):
    """The first group of the list is the one in test."""
    user = start(Setup((Source(public / "deeplabscan-splits/data.yaml"),)))
    user.command("dataset")
    user.settle()
    for split in "val", "test":
        user.click("dataset_overview")
        leaks = [card for card in user.find("audit_findings").on_show if card.entry.finding.kind == "leak"]
        user.click(next(card.apply for card in leaks if f"images in {split}" in card.sentence.text()))
        user.settle()
        assert [tile.title.split()[0] for tile in user.find("twins").tiles] == ["train", split]
