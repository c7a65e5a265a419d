"""On large data, slow views are worked out in the background. Here every dataset counts as large."""

import threading

import pytest
from PySide6.QtCore import Qt

from reviewer.core.setup import Setup
from reviewer.metrics.box_refs import BoxRef
from reviewer.metrics.outcomes import Outcome
from reviewer.ui.errors.confusion_grid import abbreviated
from reviewer.ui.state.snapshot import Focus
from reviewer.ui.tasks.runner import TaskRunner
from tests.builders import dataset, det, obj

# Two objects, found at 0.9 and 0.4, and false positives at 0.6 and 0.1.
DATA = dataset(
    [obj((0, 0, 10, 10)), obj((20, 0, 10, 10))],
    [det((0, 0, 10, 10), 0.9), det((20, 0, 10, 10), 0.4), det((50, 0, 9, 9), 0.6), det((70, 0, 9, 9), 0.1)],
)


@pytest.fixture
def start(start):
    def start_as_large(data):
        user = start(data)
        user.window.store.pending.large = 0
        return user

    return start_as_large


@pytest.fixture
def held(start):
    """A user in a gallery of the false positives, whose work stops until `gate` is set."""
    user, gate = start(DATA), threading.Event()

    def pick(state):
        assert gate.wait(30)
        return state.point.boxes(Outcome.FP)

    gate.set()
    user.window.store.drill(Focus("false", pick))
    user.settle()
    gate.clear()
    yield user, gate
    gate.set()


def test_the_default_view_follows_at_once(start):
    user = start(DATA)
    user.find("confidence").setValue(0.5)
    assert user.counts() == (1, 1, 1)


def test_every_view_keeps_the_old_figures_until_all_have_the_new(held):
    user, gate = held
    user.find("confidence").setValue(0.05)
    user.qtbot.wait(30)
    assert (user.counts(), user.find("gallery").count) == ((2, 1, 0), 1)
    gate.set()
    user.settle()
    assert (user.counts(), user.find("gallery").count) == ((2, 2, 0), 2)


def test_steps_taken_meanwhile_add_up_and_the_slider_is_not_pulled_back(held):
    user, gate = held
    shown = []
    user.window.store.changed.connect(lambda: shown.append(user.find("confidence").value()))
    user.find("confidence").setValue(0.3)
    user.window.store.nudge_conf(0.1)
    user.window.store.nudge_conf(0.1)
    assert user.find("confidence").value() == 0.5
    user.find("iou").setValue(0.75)
    gate.set()
    user.settle()
    assert (user.state.conf, user.state.iou, user.counts()) == (0.5, 0.75, (1, 1, 1))
    assert set(shown) == {0.5}


def test_cancelling_puts_the_slider_back(held):
    user, gate = held
    user.find("confidence").setValue(0.05)
    user.cancel_progress()
    gate.set()
    user.settle()
    assert (user.find("confidence").value(), user.counts()) == (0.25, (2, 1, 0))


def test_a_box_selected_meanwhile_stays_selected(held):
    user, gate = held
    user.find("confidence").setValue(0.05)
    user.window.store.select(BoxRef(False, 2))
    gate.set()
    user.settle()
    assert (user.state.box, user.state.conf) == (BoxRef(False, 2), 0.05)


def test_what_was_asked_of_the_old_data_is_not_done_to_the_new(held):
    user, gate = held
    user.find("confidence").setValue(0.05)
    user.window.start(dataset([obj((0, 0, 5, 5))], [det((0, 0, 5, 5), 0.2)], ["other.jpg"]))
    gate.set()
    user.settle()
    assert (user.state.conf, user.counts()) == (Setup().conf, (0, 0, 1))


def test_an_uncovered_dock_shows_no_outdated_figures(start):
    user = start(DATA)

    def background():
        return [row[2] for row in user.rows("errors") if row[1] == "background"]

    user.dock("errors")
    assert background() == ["1"]
    user.dock("classes")
    user.find("confidence").setValue(0.05)
    user.window.docks.bring_up("errors")
    assert background() == []
    user.settle()
    assert background() == ["2"]


@pytest.mark.parametrize("view", ["gallery", "confusion", "thresholds"])
def test_pages_open_follow_and_close(start, view):
    user = start(DATA)
    user.command(view)
    user.find("confidence").setValue(0.5)
    user.settle()
    assert (user.state.page, user.counts()) == (view, (1, 1, 1))
    user.window.centre.take_focus()
    user.press(Qt.Key.Key_Escape)
    user.settle()
    assert user.state.page == "picture"


def test_an_answer_that_came_meanwhile_is_shown_after_cancel(start):
    user, answer, view = start(DATA), threading.Event(), threading.Event()
    errors = user.dock("errors")
    costs = [row[3] for row in user.rows("errors")]
    user.hold_up(errors.findChild(TaskRunner), answer)
    user.find("iou").setValue(0.75)  # every overlap is 0 or 1, so the costs will be the same
    user.qtbot.waitUntil(lambda: user.state.iou == 0.75)
    assert [row[3] for row in user.rows("errors")] != costs
    user.hold_up(user.window.store.pending, view)
    answer.set()
    user.cancel_progress()
    assert [row[3] for row in user.rows("errors")] == costs
    view.set()


def test_slices_follow(start):
    user = start(DATA)
    user.dock("slices")
    user.find("confidence").setValue(0.5)
    user.settle()
    assert [row[1:4] for row in user.rows("slices")] == [["2", "50.0%", "50.0%"]]


def test_an_answer_for_another_iou_is_taken_away_while_solving(start):
    user, gate = start(DATA), threading.Event()
    user.command("thresholds")
    assert "use confidence 0.4" in user.find("threshold_answer").text()
    for runner in user.window.centre.page("thresholds").findChildren(TaskRunner):
        user.hold_up(runner, gate)
    user.find("iou").setValue(0.75)
    user.qtbot.waitUntil(lambda: user.find("threshold_answer").text() == "Solving…")
    user.window.menus.actions["thresholds_use_overall"].trigger()
    gate.set()
    user.settle()
    assert user.state.conf == 0.25
    assert "use confidence 0.4" in user.find("threshold_answer").text()


@pytest.mark.parametrize(
    ("count", "text"), [(999, "999"), (1999, "1k"), (99_999, "99k"), (340_000, ".3M"), (4_700_000, "4M")]
)
def test_large_counts_fit_a_cell_of_the_confusion_matrix(count, text):
    assert abbreviated(count) == text
