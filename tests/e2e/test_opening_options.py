"""The Open dialog's options: an encoding, a table's columns, splits, runs and only the predicted images."""

from dataclasses import fields

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.ui.widgets.settings import recent
from tests.e2e.test_opening import confirm, name_files
from tests.formats.scene import write

HEADER = "image,class,xmin,ymin,xmax,ymax"


def read_again(user):
    dialog = user.find("open_dialog")
    user.qtbot.waitUntil(lambda: dialog.result_so_far is not None, timeout=30_000)
    return user.find("preview").toPlainText()


def test_an_encoding_is_asked_for_and_remembered(start, tmp_path):
    truth = write(tmp_path / "gt.csv", f"{HEADER}\na,狗,0,0,9,9".encode("gbk"))
    found = write(tmp_path / "dt.csv", f"{HEADER},score\na,狗,0,0,9,9,0.9".encode("gbk"))
    user = start(Setup())
    name_files(user, truth, found)
    assert "“Encoding”" in read_again(user)
    user.choose("encoding", "gbk")
    assert "狗" in read_again(user)
    confirm(user)
    assert start(recent()[0]).counts() == (1, 0, 0)


def test_every_field_of_every_model_survives_the_dialog(start, tmp_path):
    texts = {"split": "test", "gt_format": "csv", "encoding": "gbk", "gt_columns": "image,-"}
    paths = {name: tmp_path / name for name in ("gt", "images", "names", "pred_names", "class_map")}
    shared = texts | paths | {"count_difficult": True, "only_predicted": True}
    own = [{"pred": tmp_path / name, "pred_format": name, "pred_columns": f"{name},-"} for name in "abcdefgh"]
    assert {*shared, *own[0]} == {each.name for each in fields(Source)}
    setup = Setup(tuple(Source(**shared, **each) for each in own))
    user = start(setup)
    dialog = user.find("open_dialog")
    assert (dialog.setup, dialog.height() <= 700) == (setup, True)
    user.find("predictions_path").setText("other")
    assert [each.pred_columns for each in dialog.setup.sources[:2]] == [None, "b,-"]
