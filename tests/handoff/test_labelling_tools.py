"""Imports for CVAT and Label Studio: by those tools' rules, and read back by our own readers."""

import shutil

import numpy as np
import pytest
from PIL import Image, ImageOps
from pycocotools import mask as coco_masks

import reviewer
from reviewer.api.exporting import plan_export
from reviewer.core.notes import InputError
from tests.handoff.scenes import SIZE, box, pets, write_coco
from tests.handoff.tool_rules import checked_cvat, checked_label_studio

TOOLS = {"cvat": (checked_cvat, "annotations.xml"), "label-studio": (checked_label_studio, "tasks.json")}
each_tool = pytest.mark.parametrize("tool", TOOLS)


def handed(tool, folder, *paths, **options):
    """Checks the export, and gives it as our readers find it, with the text of its notes."""
    result, (check, _) = reviewer.export(*paths, to=folder, format=tool, **options), TOOLS[tool]
    check(folder)
    return reviewer.load(folder), " ".join(n.message for n in result.notes)


def shapes_of(data):
    return data.objects.shapes.each(np.arange(len(data.objects)))


def test_cvat_gets_the_labels_and_the_predictions_that_match_none(tmp_path):
    _, notes = handed("cvat", tmp_path / "out", *pets(tmp_path / "pets"))
    found = [
        (name, shape.get("label"), shape.get("xtl"), shape.get("ybr"), [each.text for each in shape][:2])
        for name, shapes in checked_cvat(tmp_path / "out").items()
        for shape in shapes
    ]
    assert found == [
        ("a.png", "cat", "10", "30", ["label", None]),
        ("a.png", "cat", "100", "90", ["label", None]),
        ("b.png", "dog", "20", "80", ["label", None]),
        ("b.png", "cat", "120", "40", ["prediction", "0.6"]),
    ]
    assert "2 predictions" in notes


def test_label_studio_gets_both_as_they_were_scored(tmp_path):
    data, _ = handed("label-studio", tmp_path / "out", *pets(tmp_path / "pets"))
    assert data.objects.xywh == pytest.approx(
        np.array([[10, 10, 40, 20], [100, 50, 50, 40], [20, 20, 60, 60]])
    )
    (prediction,) = checked_label_studio(tmp_path / "out")["b.png"]["predictions"]
    place = {"x": 60, "y": 10, "width": 15, "height": 30, "rotation": 0, "rectanglelabels": ["cat"]}
    assert (prediction["result"][1]["value"], prediction["result"][1]["score"]) == (place, 0.6)
    again = reviewer.evaluate(tmp_path / "out/tasks.json", tmp_path / "out/tasks.json")
    assert (again.tp, again.fp, again.fn) == (2, 1, 1)


@each_tool
@pytest.mark.parametrize("task", ["detect", "segment", "obb", "pose"])
def test_every_shape_comes_back(tool, task, public, tmp_path):
    truth = public / "tiny-models" / task / "data.yaml"
    handed(tool, tmp_path / "out", truth)
    geometry = {"detect": "box", "segment": "mask", "obb": "rotated", "pose": "keypoints"}[task]
    again = reviewer.evaluate(truth, tmp_path / "out" / TOOLS[tool][1], geometry=geometry, iou=0.95)
    assert (again.tp, again.fp, again.fn) == (79, 0, 0)


@each_tool
def test_a_mask_with_a_hole_keeps_every_pixel(tool, tmp_path):
    pixels = np.zeros(SIZE[::-1], np.uint8)
    pixels[90:, :], pixels[93:95, 20:40], pixels[5, 7] = 1, 0, 1
    rle = coco_masks.encode(np.asfortranarray(pixels))
    rle["counts"] = rle["counts"].decode()
    truth, _ = write_coco(tmp_path / "in", ["a.png"], [box((0, 5, 200, 95), segmentation=rle)])
    (shape,) = shapes_of(handed(tool, tmp_path / "out", truth)[0])
    polygons = [np.ravel(each).tolist() for each in shape.as_polygons()]
    assert (
        coco_masks.decode(coco_masks.merge(coco_masks.frPyObjects(polygons, *SIZE[::-1]))) == pixels
    ).all()


@each_tool
def test_keypoints_keep_their_names_and_predicted_ones_need_confidence(tool, tmp_path):
    person = {"name": "person", "keypoints": ["head", "<hand>", "foot"], "skeleton": [[1, 2], [2, 3]]}
    labels = [box((10, 10, 40, 60), keypoints=[20, 15, 2, 0, 0, 0, 30, 60, 1], num_keypoints=2)]
    found = [box((110, 10, 40, 60), keypoints=[120, 15, 0.9, 125, 30, 0.1, 130, 60, 0.1], score=0.7)]
    data, notes = handed(
        tool, tmp_path / "out", *write_coco(tmp_path / "in", ["a.png"], labels, found, [person])
    )
    names = data.skeletons["person"].names
    points = {
        name: point for name, point in zip(names, shapes_of(data)[0].keypoints, strict=True) if point[2]
    }
    assert points == {"head": (20, 15, 2), "foot": (30, 60, 1 if tool == "cvat" else 2)}
    if tool == "cvat":
        assert data.skeletons["person"].bones == ((0, 1), (1, 2))
        assert [point[2] for point in shapes_of(data)[1].keypoints] == [2, 0, 0]
    else:
        assert "no hidden keypoints" in notes
        (prediction,) = checked_label_studio(tmp_path / "out")["a.png"]["predictions"]
        assert [each["value"].get("keypointlabels") for each in prediction["result"]] == [None, ["head"]]


@each_tool
@pytest.mark.parametrize("orientation", [1, 6, 8])
def test_boxes_stay_on_their_object_in_a_turned_or_resized_picture(tool, orientation, tmp_path):
    scale = 2 if orientation == 1 else 1
    picture, exif = Image.new("L", (200 * scale, 100 * scale)), Image.Exif()
    picture.paste(255, [each * scale for each in (110, 10, 190, 30)])
    exif[0x0112] = orientation
    (tmp_path / "in/images").mkdir(parents=True)
    picture.save(tmp_path / "in/images/a.png", exif=exif)
    data, _ = handed(
        tool, tmp_path / "out", write_coco(tmp_path / "in", ["a.png"], [box((110, 10, 80, 20))])[0]
    )
    with Image.open(tmp_path / "out/images/a.png") as saved:
        left, top, right, bottom = ImageOps.exif_transpose(saved).getbbox()
    assert data.objects.xywh[0] == pytest.approx([left, top, right - left, bottom - top])


@each_tool
def test_awkward_names_and_pictures(tool, tmp_path, reference):
    reference("cv2")
    images = ["day/a.png", "night/a.png", "50% #1 & é+.jpg", "scan.tif", "gone.png"]
    classes = ["x" * 64 + "1", "x" * 64 + "2", 'name="box" <b>', "$image", "cat"]
    labels = [box((10 * i, 10, 10, 10), i, i) for i in range(1, 6)]
    truth, _ = write_coco(tmp_path / "in", images, labels, classes=classes)
    (tmp_path / "in/images/gone.png").write_bytes(b"damaged")
    data, notes = handed(tool, tmp_path / "out", truth)
    lefts = {
        data.images.paths[i].name: round(x)
        for i, x in zip(data.objects.image, data.objects.xywh[:, 0], strict=True)
    }
    assert lefts == {"a.png": 10, "a-2.png": 20, "50% #1 & é+.jpg": 30, "scan.png": 40}
    assert len(set(data.objects.label.tolist())) == 4
    assert 'name="box" <b>' in data.classes
    for text in ("no picture that can be read: 1 image", "Saved as PNG", "cannot hold every name"):
        assert text in notes


def test_label_studio_takes_nothing_beyond_the_picture(tmp_path):
    labels = [
        box((180, -10, 40, 30)),
        box((300, 0, 10, 10)),
        box((150, 50, 100, 40), segmentation=[[150, 50, 250, 50, 150, 90]]),
    ]
    paths = write_coco(tmp_path / "in", ["a.png"], labels, [box((5, 5, 9, 9), score=7.5)])
    data, notes = handed("label-studio", tmp_path / "out", *paths)
    assert data.objects.xywh == pytest.approx(np.array([[180, 0, 20, 20], [150, 50, 50, 40]]))
    assert np.array(shapes_of(data)[1].polygons[0]) == pytest.approx(
        np.array([[150, 50], [200, 50], [200, 70], [150, 90]])
    )
    assert ("nothing: 2 boxes" in notes, "outside the picture: 1 box" in notes) == (True, True)


def test_without_pictures(public, tmp_path):
    truth = public / "padilla-example/groundtruths"
    result = reviewer.export(truth, to=tmp_path / "cvat", format="cvat")
    assert "no-pictures" in [note.code for note in result.notes]
    assert len(reviewer.load(tmp_path / "cvat/annotations.xml").objects) == 15
    with pytest.raises(InputError) as refusal:
        reviewer.export(truth, to=tmp_path / "studio", format="label-studio")
    assert (refusal.value.code, (tmp_path / "studio").exists()) == ("no-size", False)


def test_what_a_review_has_settled_is_not_offered_again(tmp_path):
    found = [box((10 + 45 * i, 60, 30, 30), score=0.9 - i / 10) for i in range(4)]
    paths = write_coco(tmp_path / "in", ["a.png"], [box((10, 60, 30, 30), label=2)], found)
    review = reviewer.open_project(*paths, review=tmp_path / "mine.review").review
    review.judge(("object", 0), "wrong_class", fixed_class="cat")
    for row, verdict in enumerate(["missing_label", "model_error"], 1):
        review.judge(("prediction", row), verdict)
    handed("cvat", tmp_path / "out", *paths, review=tmp_path / "mine.review")
    shapes = [
        (each.get("label"), each.get("xtl"), each[0].text) for each in checked_cvat(tmp_path / "out")["a.png"]
    ]
    assert shapes == [("cat", "10", "label"), ("cat", "55", "label"), ("cat", "145", "prediction")]


def test_only_a_checked_picture_is_labelled(tmp_path):
    pets(tmp_path / "pets")
    rows = [f"{name},cat,{x},10,{x + 40},30,0.9" for name in ("a.png", "b.png") for x in (10, 100)]
    (tmp_path / "found.csv").write_text("\n".join(["image,class,xmin,ymin,xmax,ymax,score", *rows]))
    paths = shutil.move(tmp_path / "pets/images", tmp_path / "new"), tmp_path / "found.csv"
    review = reviewer.open_project(*paths, review=tmp_path / "mine.review").review
    review.judge([("prediction", 0), ("prediction", 2)], "missing_label")
    review.check("a.png")
    reviewer.export(*paths, to=tmp_path / "out", format="label-studio", review=tmp_path / "mine.review")
    lefts = {
        (name, kind): [region["value"]["x"] for region in task[kind][0]["result"]]
        for name, task in checked_label_studio(tmp_path / "out").items()
        for kind in task.keys() - {"data"}
    }
    assert lefts == {
        ("a.png", "annotations"): [5],
        ("a.png", "predictions"): [50],
        ("b.png", "predictions"): [5, 50],
    }


@pytest.mark.parametrize("corrected", [False, True])
def test_an_accepted_prediction_is_a_label_once_whichever_labels_are_on_show(corrected, tmp_path):
    labels, found = [box((10, 10, 30, 30)), box((10, 10, 30, 30), 2)], [box((100, 10, 30, 30), 2, score=0.9)]
    paths = write_coco(tmp_path / "in", ["a.png", "b.png"], labels, found)
    project = reviewer.open_project(*paths, review=tmp_path / "mine.review", only_predicted=True)
    project.review.judge(("prediction", 0), "missing_label")
    plan_export(project.with_corrected_labels() if corrected else project, format="label-studio").write(
        tmp_path / "out"
    )
    task = checked_label_studio(tmp_path / "out")["b.png"]
    assert ([each["value"]["x"] for each in task["annotations"][0]["result"]], "predictions" in task) == (
        [5, 50],
        False,
    )
