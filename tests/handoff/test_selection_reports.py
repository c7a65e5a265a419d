"""Reports on some images and classes."""

from dataclasses import replace

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

import reviewer
from reviewer.api.results.selection import SelectionResult
from reviewer.metrics.outcomes import Outcome, Selection
from reviewer.metrics.subset import Subset
from tests.builders import as_coco, awkward, dataset, det, doubled, obj, one_of_each_error, read_csv, spaced


def narrowed(data, images, labels=None, boxes=None, **options):
    whole = reviewer.evaluate(data, **options)
    boxes = boxes(whole.point) if boxes else whole.point.boxes(Outcome.TP, Outcome.FP, Outcome.FN)
    return SelectionResult(whole, Subset("chosen", np.array(images), boxes), labels and np.array(labels))


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize("labels", [None, [0, 2]])
def test_the_figures_are_those_of_pycocotools_on_the_same_images_and_classes(seed, labels):
    data, images = awkward(seed), [1, 4, 5, 9]
    truth, (truth.dataset, found) = COCO(), as_coco(data)
    truth.createIndex()
    reference = COCOeval(truth, truth.loadRes(found), "bbox")
    reference.params.imgIds, reference.params.catIds = images, labels or reference.params.catIds
    reference.evaluate(), reference.accumulate(), reference.summarize()
    figures = narrowed(data, images, labels).to_dict()
    assert [-1 if v is None else v for v in figures["coco"].values()] == pytest.approx(reference.stats)
    assert figures["map50"] == pytest.approx(reference.stats[1])
    wanted = {"imgIds": images, "catIds": labels or []}
    assert (figures["images"], figures["objects"]) == (4, len(truth.getAnnIds(**wanted)))
    assert figures["predictions"] == len(reference.cocoDt.getAnnIds(**wanted))
    assert figures["ignored_objects"] == len(truth.getAnnIds(**wanted, iscrowd=True))


def test_an_error_keeps_its_reason_though_the_other_class_is_left_out():
    cats, dogs = (narrowed(one_of_each_error(), [0], [label]) for label in (0, 1))
    assert set(cats.errors["fn"].values()) == {1}
    assert cats.errors["fp"] == {"localization": 1, "class": 0, "both": 0, "duplicate": 1, "background": 1}
    assert dogs.errors["fp"] == {"localization": 0, "class": 1, "both": 1, "duplicate": 0, "background": 0}
    assert [tuple(row.values()) for row in dogs.confusion.rows()] == [("cat", "dog", 1), ("", "dog", 1)]
    assert (cats.classes["name"], dogs.explained["reason"]) == (["cat"], ["class", "both"])


def test_another_class_still_suppresses():
    dogs = narrowed(doubled(), [0], [1], nms=0.5, nms_any_class=True)
    assert (dogs.fp, dogs.to_dict()["suppressed"], dogs.suppressed["class"]) == (0, 1, ["dog"])


def test_the_files_say_what_they_cover(tmp_path):
    objects = [obj(spaced(0)), obj(spaced(1)), obj(spaced(0), image=1)]
    data = dataset(objects, [det(spaced(0), 0.9), det(spaced(5), 0.8, image=1)])
    result = narrowed(replace(data, classes=["<cat>"]), [0], [0], lambda _: Selection(objects=np.array([1])))
    result.write_csv(tmp_path)
    figures = {row["metric"]: row["value"] for row in read_csv(tmp_path / "summary.csv")}
    assert [figures[key] for key in ("selection", "tp", "fp", "fn")] == ["chosen", "1", "0", "1"]
    assert "every box of <cat> in 1 of the 2 images" in figures["note.selection"]
    assert "lists only those that are selected" in figures["note.selection"]
    assert [(row["outcome"], row["x"]) for row in read_csv(tmp_path / "boxes.csv")] == [("FN", "20.0")]
    assert [row["image"] for row in read_csv(tmp_path / "images.csv")] == ["0.jpg"]
    result.write_html(tmp_path / "report.html", resamples=5)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for text in ("&lt;cat&gt; in 1 of the 2 images", "1 image, 2 objects, 1 prediction", "<b>1 of 2</b>"):
        assert text in page
    assert "all classes and images" not in page


def test_a_found_object_is_listed_as_its_prediction():
    result = narrowed(one_of_each_error(), [0], boxes=lambda _: Selection(objects=np.array([0])))
    assert (result.boxes["outcome"], result.boxes["score"].tolist()) == (["TP"], [0.9])
