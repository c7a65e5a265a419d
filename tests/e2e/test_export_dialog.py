import json
import threading

import pytest
from PIL import Image
from PySide6.QtCore import Qt

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from tests.builders import read_csv
from tests.handoff.scenes import pets


def saved_from_dialog(user, answer, folder):
    answer(folder)
    user.click("export_start")
    user.settle()
    assert user.find("export_summary").text() == f"Saved {folder}"
    return folder


def test_from_a_number_to_its_images_and_crops(start, answer, tmp_path):
    user = start(Setup((Source(*pets(tmp_path / "pets")),)))
    user.choose("class", "cat")
    user.command("see_fn")
    user.press(Qt.Key.Key_D, Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert user.find("export_what").currentText() == "On show: cat · false negatives (1 image, 1 box)"
    assert user.find("export_summary").text().startswith("1 image, 2 labels, ")
    assert [user.find(f"export_{key}").isVisible() for key in ("pictures", "apply_class_map")] == [
        True,
        False,
    ]
    (labels,) = saved_from_dialog(user, answer, tmp_path / "coco").rglob("*.json")
    assert [image["file_name"] for image in json.loads(labels.read_bytes())["images"]] == ["a.png"]

    user.choose("export_format", "Crops, in folders by reason")
    assert not user.find("export_pictures").isVisible()
    crops = saved_from_dialog(user, answer, tmp_path / "crops")
    assert [each.relative_to(crops).as_posix() for each in crops.rglob("*.jpg")] == ["FN-missed/a-1-cat.jpg"]
    assert user.find("export_show").isVisible()
    user.click("export_close")


def test_cancel_leaves_nothing_and_the_dialog_can_go_on(start, answer, tmp_path):
    user = start(Setup((Source(*pets(tmp_path / "pets")),)))
    user.command("export_dataset")
    user.hold_up(user.window.exports.saver, gate := threading.Event())
    answer(tmp_path / "out")
    user.click("export_start")
    user.click("export_close")
    gate.set()
    user.settle()
    assert user.find("export_summary").text() == "Nothing was written"
    assert not (tmp_path / "out").exists()
    saved_from_dialog(user, answer, tmp_path / "out")
    user.click("export_close")


def test_labels_alone_and_unlabelled_pictures(start, answer, tmp_path):
    user = start(Setup((Source(pets(tmp_path / "pets")[0]),)))
    user.command("export_dataset")
    assert user.find("export_format").findText("Crops, in folders by reason") < 0
    user.choose("export_format", "Crops, in folders by class")
    rows = read_csv(saved_from_dialog(user, answer, tmp_path / "crops") / "crops.csv")
    assert [(row["class"], row["outcome"]) for row in rows] == [("cat", ""), ("cat", ""), ("dog", "")]
    user.click("export_close")

    (tmp_path / "new").mkdir()
    Image.new("RGB", (40, 30)).save(tmp_path / "new/x.png")
    user = start(Setup((Source(tmp_path / "new"),)))
    user.command("export_dataset")
    assert (saved_from_dialog(user, answer, tmp_path / "cvat") / "images/x.png").is_file()
    user.choose("export_format", "A dataset, as COCO JSON")
    assert "No image has been checked" in user.find("export_notes").text()
    assert not user.find("export_start").isEnabled()
    user.click("export_close")


def test_under_a_filter_a_report_covers_the_selection_or_says_that_it_does_not(demo, answer, tmp_path):
    name, actions = demo.state.data.classes[1], demo.window.menus.actions
    assert not actions["export_csv_selection"].isVisible()
    demo.choose("class", name)
    for choice, command in (("selection", "export_csv_selection"), ("everything", "export_csv")):
        answer(tmp_path / choice)
        demo.command(command)
    assert actions["export_csv"].text() == "&CSV report of everything…"
    assert "It covers everything" in demo.find("message").text()
    part, whole = (read_csv(tmp_path / choice / "boxes.csv") for choice in ("selection", "everything"))
    assert part == [row for row in whole if row["class"] == name] != whole
    part, whole = (read_csv(tmp_path / choice / "classes.csv") for choice in ("selection", "everything"))
    assert part == whole[1:2]
    figures = {row["metric"]: row["value"] for row in read_csv(tmp_path / "selection/summary.csv")}
    assert tuple(int(figures[key]) for key in ("tp", "fp", "fn")) == demo.counts()

    answer(tmp_path / "report.html")
    demo.command("export_html_selection")
    assert f"Only the selection “{name}” is covered" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_every_export_into_a_used_folder_makes_a_new_one_there(start, answer, tmp_path):
    user = start(Setup((Source(*pets(tmp_path / "pets")),)))
    user.command("check_image")
    (used := tmp_path / "used").mkdir()
    (used / "summary.csv").write_bytes(b"mine")
    answer(used)
    for command in ("export_csv", "export_csv", "export_coco", "export_dataset"):
        user.command(command)
    user.click("export_start")
    user.settle()
    user.click("export_close")
    names = {"summary.csv", "report", "report-2", "corrected-labels", "coco-export"}
    assert ({each.name for each in used.iterdir()}, (used / "summary.csv").read_bytes()) == (names, b"mine")


@pytest.mark.parametrize("command", ["next_suspect", "unreviewed"])
def test_after_a_review_the_dialog_starts_on_the_whole_dataset(demo, command):
    demo.command(command)
    demo.press(Qt.Key.Key_D, Qt.KeyboardModifier.ControlModifier)
    demo.settle()
    choice = demo.find("export_what")
    assert (choice.currentText(), choice.itemText(1)[:8]) == ("The whole dataset", "On show:")
    demo.click("export_close")
