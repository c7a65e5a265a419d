"""One job from start to end, on real data. CI also runs this on Qt's Windows back end."""

import pytest
from PIL import Image
from PySide6.QtCore import Qt

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.formats import load_source
from reviewer.formats.registry import LABEL_FORMATS
from tests.builders import read_csv

# pycocotools' counts for val4, at IoU 0.5 and confidence 0.25. The truth has 32 + 9 objects.
TP, FP, FN = 32, 5, 9


def deeplabscan(public, *runs):
    folder = public / "deeplabscan"
    truth = folder / "data/raw/data.yaml"
    return Setup(tuple(Source(truth, folder / f"runs/detect/{run}/predictions.json") for run in runs))


def call_a_false_alarm_a_missing_label(user):
    user.command("see_fp")
    user.press(Qt.Key.Key_Right)
    user.press(Qt.Key.Key_2)
    user.settle()


def reviewed_counts(user):
    user.dock("review")
    return tuple(int(user.find(f"reviewed_{name}").text()) for name in ("tp", "fp", "fn"))


def test_a_verdict_is_given_reported_and_resumed(start, public, answer, tmp_path):
    user = start(deeplabscan(public, "val4"))
    assert user.counts() == (TP, FP, FN)
    assert user.find("canvas").picture.pixels is not None

    call_a_false_alarm_a_missing_label(user)
    assert reviewed_counts(user) == (TP + 1, FP - 1, FN)

    answer(tmp_path / "report")
    user.command("export_csv")
    boxes = read_csv(tmp_path / "report/boxes.csv")
    assert [sum(box["outcome"] == each for box in boxes) for each in ("TP", "FP", "FN")] == [TP, FP, FN]
    assert [(box["outcome"], box["verdict"]) for box in boxes if box["verdict"]] == [("FP", "missing_label")]

    user.window.close()
    again = start(deeplabscan(public, "val4"))
    assert (again.counts(), reviewed_counts(again)) == ((TP, FP, FN), (TP + 1, FP - 1, FN))


def test_every_other_export(start, public, answer, tmp_path):
    user, out = start(deeplabscan(public, "val4", "val3")), tmp_path / "résultats 结果"
    out.mkdir()
    call_a_false_alarm_a_missing_label(user)

    def export(command, name):
        answer(out / name)
        user.command(command)
        return out / name

    assert [row["verdict"] for row in read_csv(export("export_verdicts", "v.csv"))] == ["missing_label"]
    assert f"{TP} of {TP + FN}" in export("export_html", "report.html").read_text(encoding="utf-8")
    assert "val3" in read_csv(export("export_comparison", "compared") / "comparison.csv")[0]["model_b"]

    user.command("picture")
    user.window.exports.plot(user.find("pr_curve"), out / "plot.png")
    user.settle()
    for path in (out / "plot.png", export("save_picture", "picture.png")):
        with Image.open(path) as image:
            assert len(image.getcolors(1 << 24)) > 10


@pytest.mark.parametrize("kind", LABEL_FORMATS)
def test_corrected_labels_hold_the_added_object(start, public, answer, tmp_path, kind):
    user = start(deeplabscan(public, "val4"))
    call_a_false_alarm_a_missing_label(user)
    answer(out := tmp_path / "corrigé 结果")
    user.command(f"export_{kind}")
    assert len(load_source(Source(out)).objects) == TP + FN + 1
