"""Opening, reloading and remembering."""

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QLabel, QPushButton, QWidget

import reviewer
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.box_refs import BoxRef
from reviewer.review.storage.file import read_review
from reviewer.ui.opening import reader
from reviewer.ui.tasks.progress import TaskProgress
from reviewer.ui.widgets.settings import recent
from tests import faults
from tests.builders import dataset, det, obj, one_of_each_error, ranked, saved
from tests.formats import projects
from tests.lvis_scene import lvis_files
from tests.shares import on_share, posix_only


@pytest.fixture
def files(tmp_path):
    return saved(one_of_each_error(), tmp_path / "données [1]")


def name_files(user, truth, predictions):
    user.command("open")
    user.find("truth_path").setText(str(truth))
    user.find("predictions_path").setText(str(predictions))
    dialog = user.find("open_dialog")
    user.qtbot.waitUntil(lambda: dialog.result_so_far is not None, timeout=30_000)
    return dialog


def test_the_welcome_page_opens_the_demo(start):
    user = start(Setup())
    user.click("demo")
    user.settle()
    assert (len(user.rows("images")), user.find("welcome").isVisible()) == (40, False)


def test_the_dialog_previews_and_then_opens(start, files):
    user = start(Setup())
    dialog = name_files(user, *files)
    preview = user.find("preview").toPlainText()
    for expected in (
        "7 objects of 1 class in 1 image",
        "8 on 1 of those images",
        "0 of 1 found",
        "dog (no objects)",
    ):
        assert expected in preview
    assert not user.window.store.loaded
    user.click(dialog.open_button)
    assert (user.counts(), dialog.isVisible()) == ((2, 5, 5), False)


@pytest.mark.parametrize(
    ("truth", "predictions", "counts"),
    [
        ("cartucho-map/ground-truth", "cartucho-map/detection-results", (266, 228, 420)),
        ("deeplabscan/data/raw/data.yaml", "deeplabscan/runs/detect/val3/predictions.json", (31, 10, 10)),
    ],
)
def test_dropping_real_data(start, public, truth, predictions, counts):
    user = start(Setup())
    drop_and_open(user, public / predictions, public / truth)
    assert user.counts() == counts
    assert user.find("canvas").picture.pixels is not None


@posix_only
def test_dropping_files_from_a_share(start, files):
    user = start(Setup())
    drop_and_open(user, *map(on_share, files))
    assert (user.counts(), recent()[0].sources[0].gt) == ((2, 5, 5), on_share(files[0]))


def drop_and_open(user, *paths):
    content = QMimeData()
    content.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPoint(9, 9),
            Qt.DropAction.CopyAction,
            content,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(user.window, event)
    user.click(user.find("open_dialog").open_button)
    user.settle()


def test_reloading_keeps_the_place_and_a_failure_keeps_the_data(start, files):
    user = start(Setup((Source(*files),), conf=0.05))
    files[1].write_text("[]")
    user.command("reload")
    assert (user.counts(), user.state.conf) == ((0, 0, 7), 0.05)
    files[1].write_text('[{"image_id": 0,\n oops')
    user.command("reload")
    assert "predictions.json, line 2" in user.find("preview").toPlainText()
    assert user.counts() == (0, 0, 7)


def test_a_stuck_load_can_be_cancelled(start, files, monkeypatch):
    user = start(ranked("T", 1))
    monkeypatch.setattr(reader, "load_models", faults.stuck)
    user.window.opener.open(Setup((Source(*files),)))
    user.cancel_progress()
    user.settle()
    progress = user.window.statusBar().findChild(TaskProgress)
    assert (user.counts(), progress.isVisible()) == ((1, 0, 0), False)


def write_rows(folder, text):
    folder.mkdir()
    for i in range(12):
        (folder / f"{i}.txt").write_text(text)
    return folder


def test_two_plausible_readings_are_both_drawn(start, tmp_path):
    # Either corners or sizes, on both sides.
    truth, predictions = (
        write_rows(tmp_path / "gt", "cat 10 10 50 50\n"),
        write_rows(tmp_path / "dt", "cat 0.9 10 10 50 50\n"),
    )
    user = start(Setup())
    dialog = name_files(user, truth, predictions)
    assert "more than one way" in user.find("preview").toPlainText()
    assert "--" not in user.find("preview").toPlainText().replace(str(tmp_path), "")
    assert not dialog.open_button.isEnabled()
    choices = [button for button in dialog.findChildren(QPushButton) if button.text() == "Use this reading"]
    assert len(choices) == sum(not label.pixmap().isNull() for label in dialog.findChildren(QLabel)) == 2
    while choices:
        user.click(choices[0])
        user.settle()
        choices = [
            b for b in dialog.findChildren(QPushButton) if b.text() == "Use this reading" and b.isVisible()
        ]
    user.click(dialog.open_button)
    assert user.counts() == (12, 0, 0)


def sixty_boxes(folder, shift=20, name="predictions.json", score=0.9):
    """With a shift of 20, the predictions give their centres where COCO has corners."""
    boxes = [(100 + 90 * i, 100, 40, 40) for i in range(5)]
    found = [det((x + shift, y + shift, w, h), score, image) for image in range(12) for x, y, w, h in boxes]
    return saved(dataset([obj(box, image) for image in range(12) for box in boxes], found), folder, name)


def answer(user, choice):
    """Takes one of the dialog's two drawn readings, and gives the texts below them."""
    dialog = user.find("open_dialog")
    labels = [each for each in dialog.findChildren(QLabel) if each.isVisible()]
    choices = [
        b for b in dialog.findChildren(QPushButton) if b.text() == "Use this reading" and b.isVisible()
    ]
    assert len(choices) == sum(not each.pixmap().isNull() for each in labels) == 2
    assert not dialog.open_button.isEnabled()
    assert "-format" not in user.find("preview").toPlainText()
    texts = [each.text() for each in labels if "Finds" in each.text()]
    user.click(choices[choice])
    user.settle()
    return texts


def confirm(user):
    user.click(user.find("open_dialog").open_button)
    user.settle()


@pytest.mark.parametrize(("choice", "counts"), [(0, (60, 0, 0)), (1, (0, 60, 60))])
def test_the_repair_and_as_stated_are_offered_and_the_choice_is_remembered(start, tmp_path, choice, counts):
    user = start(Setup((Source(*sixty_boxes(tmp_path)),)))
    assert not user.window.store.loaded
    repaired, as_stated = answer(user, choice)
    assert ("Finds 100" in repaired, "Finds 0" in as_stated) == (True, True)
    confirm(user)
    user.command("reload")
    assert (user.counts(), user.find("open_dialog").isVisible()) == (counts, False)
    assert start(recent()[0]).counts() == counts


def test_files_that_were_opened_as_stated_are_repaired_in_one_click(start, tmp_path):
    user = start(Setup((Source(*sixty_boxes(tmp_path), pred_format="as-stated"),)))
    assert user.counts() == (0, 60, 60)
    user.click("repair")
    user.settle()
    assert (user.counts(), user.find("repair").isVisible()) == ((60, 0, 0), False)
    assert user.state.setup.sources[0].pred_format == "cxcywh"


def test_each_model_keeps_its_own_answer(start, tmp_path):
    shifts = {"a.json": 20, "b.json": 0, "c.json": 20}
    user = start(Setup(tuple(Source(*sixty_boxes(tmp_path, shift, name)) for name, shift in shifts.items())))
    answer(user, 1)
    answer(user, 0)
    confirm(user)
    assert [model.at().tp for model in start(recent()[0]).state.project.models] == [0, 60, 60]


def test_a_review_that_holds_no_answer_is_asked_once_and_resumes_whole(start, tmp_path):
    review, source = tmp_path / "old.review", Source(*sixty_boxes(tmp_path, shift=0))
    first = start(Setup((source,), conf=0.5, review=review))
    first.window.store.select(BoxRef(True, 7))
    first.press(Qt.Key.Key_5)
    first.window.close()
    (entry,) = read_review(review).entries.values()
    sixty_boxes(tmp_path)

    for asked in (True, False):
        user = start(Setup())
        user.window.opener.resume(review)
        user.settle()
        if asked:
            answer(user, 1)
            confirm(user)
        assert (user.counts(), user.state.conf) == ((0, 60, 60), 0.5)
        assert list(user.state.project.review.file.entries.values()) == [entry]
        user.window.close()


@pytest.mark.parametrize(("choice", "counts"), [(0, (0, 0, 60)), (1, (60, 0, 0))])
def test_the_scale_of_the_scores_is_asked(start, tmp_path, choice, counts):
    user = start(Setup((Source(*sixty_boxes(tmp_path, 0, score=20)),)))
    assert [text.splitlines()[-1] for text in answer(user, choice)] == [
        "Scores run from 0.2 to 0.2.",
        "Scores run from 20 to 20.",
    ]
    confirm(user)
    assert user.counts() == counts


def test_layout_and_recent_files_persist_and_reset(start, files):
    first = start(Setup((Source(*files),)))
    first.find("confidence").setValue(0.05)
    first.command("curve_dock")
    first.window.close()

    user = start(Setup())
    listed = user.find("recent")
    user.click(listed.viewport(), listed.visualItemRect(listed.item(0)).center())
    user.settle()
    assert (user.counts(), user.find("curve_dock").isVisible()) == ((3, 5, 4), False)
    user.command("reset")
    assert user.find("pr_curve").isVisible()


def test_a_remembered_layout_fills_only_the_panels_on_show(start, files):
    first = start(Setup((Source(*files),)))
    first.window.docks.bring_up("errors")
    first.window.resizeDocks([first.find("images_dock")], [300], Qt.Orientation.Horizontal)
    first.settle()
    first.window.close()

    user = start(Setup((Source(*files),)))
    assert (len(user.rows("errors")) > 0, user.window.findChild(QWidget, "slices")) == (True, None)
    assert user.find("images_dock").width() == 300
    assert user.rows("classes") == []
    user.dock("classes")
    assert len(user.rows("classes")) > 0


def test_show_returns_at_once_inside_an_application(qtbot):
    window = reviewer.show(one_of_each_error())
    qtbot.addWidget(window)
    assert [window.findChild(QWidget, name).text() for name in ("tp", "fp", "fn")] == ["2", "5", "5"]


def test_the_model_and_its_class_thresholds_come_back(start, files):
    other = saved(ranked("T", 1), files[0].parent / "other")[1]
    first = start(Setup((Source(files[0], other), Source(*files))))
    first.window.store.show_model(1)
    first.window.store.set_class_conf({"cat": 0.85})
    first.window.close()
    user = start(recent()[0])
    assert (user.state.model, user.counts()) == (1, (2, 2, 5))


def test_a_reload_keeps_the_filter(start, files):
    user = start(Setup((Source(*files),)))
    user.click("fn")
    user.command("reload")
    assert (user.find("filter").text(), user.find("gallery").count) == ("false negatives  ✕", 5)


def test_lvis_truth_opens_under_its_own_protocol_and_a_choice_holds_for_it_alone(start, files, tmp_path):
    lvis = lvis_files(tmp_path / "lvis")
    user = start(Setup((Source(*lvis),)))
    assert (user.find("protocol").currentText(), user.counts()) == ("LVIS", (1, 0, 0))
    user.choose("protocol", "COCO")
    user.command("reload")
    assert user.counts() == (1, 1, 0)
    assert start(recent()[0]).counts() == (1, 1, 0)
    for paths, protocol in ((files, "COCO"), (lvis, "LVIS"), (files, "COCO")):
        user.click(name_files(user, *paths).open_button)
        assert user.find("protocol").currentText() == protocol


@pytest.mark.parametrize("fault", ["killed", "memory"])
def test_a_load_that_runs_out_of_memory_says_so_and_keeps_the_data(start, files, monkeypatch, fault):
    user = start(ranked("T", 1))
    monkeypatch.setattr(
        reader, "load_models", {"killed": faults.killed, "memory": faults.out_of_memory}[fault]
    )
    user.window.opener.open(Setup((Source(*files),)))
    user.settle()
    assert "out of memory" in user.find("preview").toPlainText()
    assert user.counts() == (1, 0, 0)


def test_readings_are_drawn_though_another_question_follows(start, tmp_path):
    user = start(Setup((Source(*sixty_boxes(tmp_path, score=20)),)))
    answer(user, 0)
    answer(user, 1)
    confirm(user)
    assert (user.counts(), user.state.setup.sources[0].pred_format) == ((60, 0, 0), "cxcywh,raw-scores")


def test_a_folder_of_runs_opens_as_models(start, tmp_path):
    names = projects.named("v", 6)
    truth = projects.data_yaml(tmp_path / "set", {"val": names})
    for run, count in (("val", 6), ("val2", 4)):
        projects.model_labels(tmp_path / "runs" / run / "labels", names[:count])
    user = start(Setup())
    dialog = name_files(user, truth, tmp_path / "runs")
    assert "Model val2" in user.find("preview").toPlainText()
    user.click(dialog.open_button)
    assert user.counts() == (12, 0, 0)


def test_the_dialog_offers_only_the_predicted_images(start, tmp_path):
    names = projects.named("v", 20)
    user = start(Setup())
    truth = projects.coco(tmp_path / "truth.json", names)
    dialog = name_files(user, truth, projects.model_table(tmp_path / "model.csv", names[:4]))
    user.click(dialog.findChild(QPushButton, "repair"))
    user.qtbot.waitUntil(lambda: dialog.result_so_far is not None, timeout=30_000)
    user.click(dialog.open_button)
    assert user.counts() == (8, 0, 0)
