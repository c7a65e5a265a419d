"""A stored "coco" is a choice only if it was stored when there was a way to store none."""

import json

import pytest

from reviewer.core.setup import Setup
from reviewer.review.storage.bookmark import Bookmark
from reviewer.ui.widgets.settings import recent, settings
from tests.lvis_scene import lvis_files


@pytest.mark.parametrize(("stored", "title"), [("coco", "LVIS"), ("voc", "VOC")])
def test_a_recent_entry_of_the_first_form(start, tmp_path, stored, title):
    truth, predictions = map(str, lvis_files(tmp_path))
    entry = {"sources": [{"gt": truth, "pred": predictions}], "conf": 0.3, "protocol": stored}
    settings().setValue("recent", json.dumps([entry]))
    user = start(recent()[0])
    assert (user.find("protocol").currentText(), user.state.conf) == (title, 0.3)


def test_a_bookmark(tmp_path):
    first_form, chosen = '{"setup": {"protocol": "coco"}}', Bookmark(Setup(protocol="coco")).to_json(tmp_path)
    assert [Bookmark.from_json(text, tmp_path).setup.protocol for text in (first_form, chosen)] == [
        None,
        "coco",
    ]
