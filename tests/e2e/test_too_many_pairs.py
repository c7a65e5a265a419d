"""A picture with more overlapping pairs than can be matched gives a message, wherever that is met."""

import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox, QPlainTextEdit

from reviewer.api.project import Project
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from tests.arrangements import one_picture, piled
from tests.builders import one_of_each_error, saved

REFUSAL = "image full.jpg: more than 10,000,000 pairs of boxes overlap"


def refusals(user):
    """In a message, or in the Open dialog."""
    texts = [each.text() for each in user.window.findChildren(QMessageBox) if each.isVisible()]
    texts += [each.toPlainText() for each in user.window.findChildren(QPlainTextEdit) if each.isVisible()]
    return [text for text in texts if REFUSAL in text]


@pytest.mark.parametrize("apart", [0, 0.86])  # the second has IoUs of about 14 / 186, so only under 0.1
def test_files_are_refused_and_the_open_data_stays(start, tmp_path, apart):
    user = start(one_of_each_error())
    user.window.opener.open(Setup((Source(*saved(piled(4000, apart), tmp_path / "in")),)))
    user.settle()
    assert len(refusals(user)) == 1
    assert user.counts() == (2, 5, 5)


def test_data_from_python_is_refused(start):
    user = start(piled(4000))
    assert len(refusals(user)) == 1
    assert not user.window.store.loaded


@pytest.mark.parametrize("large", [0, 10**6])
def test_a_pile_of_false_positives_stops_only_the_comparison(start, large):
    data = one_picture(np.array([[500.0, 500, 10, 10]]), piled(4000).predictions.xywh, np.full(4000, 0.9))
    user = start(one_of_each_error())
    user.window.store.pending.large = large
    user.window.store.open(Project([data, data], Setup()).prepare())
    user.command("next_suspect")
    assert (user.counts(), len(user.state.suspects), refusals(user)) == ((0, 4000, 1), 1, [])
    user.command("compare")
    user.command("raise_iou")
    assert len(refusals(user)) == 1
    assert user.rows("changes") == []
    user.window.findChild(QMessageBox).accept()
    user.window.store.set_conf(0.95)
    user.settle()
    assert (refusals(user), [row[1] for row in user.rows("changes")]) == ([], ["0"] * 4)
