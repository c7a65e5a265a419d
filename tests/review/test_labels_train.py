"""Corrected labels are true, and the tools that train on them take them."""

import json
import shutil
from contextlib import chdir, suppress

import numpy as np
import pytest

import reviewer
from reviewer import InputError
from reviewer.api.review.changes import effective
from reviewer.cli import main
from reviewer.exporting.corrected_labels import write_labels
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.review.judging.corrected import corrected
from reviewer.review.judging.review import Review
from reviewer.review.judging.rules import PairedBox, judged
from reviewer.review.verdicts import VERDICTS, BoxKey, Entry
from tests.formats.scene import picture, write
from tests.review.label_rules import coco_scores, dota_objects, voc_boxes, yolo_boxes
from tests.review.pets import fixed, on

SIZE, CLASSES, IMAGES = np.array([200, 100]), ["cat", "dog", "猫"], 6
KEYPOINTS = {"yolo-pose-2": (3, 2), "yolo-pose-3": (2, 3)}
OUTLINED = ("coco-masks", "yolo-polygons", "yolo-rotated")
TRIANGLES = ("coco-masks", "yolo-polygons", "yolo-mixed")  # in DOTA, the rectangles around them
SOURCES = (
    *("coco", "coco-rectangles", "coco-keypoints", "voc", "csv", "yolo", "yolo-mixed"),
    *KEYPOINTS,
    *OUTLINED,
)


def polygon(box, corners):
    """Its extent is the box. With four corners it is a diamond."""
    shares = {3: [(0, 0), (1, 0.5), (0.25, 1)], 4: [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)]}[corners]
    return np.array(box[:2]) + np.array(shares) * box[2:]


def yolo_row(source, image, label, box):
    if source in OUTLINED or (source == "yolo-mixed" and image % 2):
        return [label, *(polygon(box, 4 if source == "yolo-rotated" else 3) / SIZE).ravel()]
    centre, points = (box[:2] + box[2:] / 2) / SIZE, polygon(box, 3) / SIZE
    rest = {"yolo-pose-2": points.ravel(), "yolo-pose-3": [*points[0], 2, *points[1], 1]}.get(source, [])
    return [label, *centre, *(box[2:] / SIZE), *rest]


def coco_record(source, key, image, label, box):
    x, y, width, height = box.tolist()
    record = {"id": key, "image_id": image + 1, "category_id": label + 1, "bbox": box.tolist(), "iscrowd": 0}
    return (
        record
        | {"area": width * height}
        | {
            "coco": {},
            "coco-rectangles": {"segmentation": [[x, y, x + width, y, x + width, y + height, x, y + height]]},
            "coco-masks": {"segmentation": [polygon(box, 3).ravel().tolist()]},
            "coco-keypoints": {"keypoints": [x, y, 2, x + width, y + height, 2], "num_keypoints": 2},
        }[source]
    )


def write_truth(folder, source, objects):
    """`objects` are rows of image, class and box."""
    names = [f"p{image}" for image in range(IMAGES)]
    for name in names:
        picture(folder / f"images/val/{name}.png", SIZE.tolist())
    if source.startswith("coco"):
        content = {
            "images": [
                {"id": i, "file_name": f"{name}.png", "width": 200, "height": 100}
                for i, name in enumerate(names, 1)
            ],
            "categories": [{"id": i, "name": name} for i, name in enumerate(CLASSES, 1)],
            "annotations": [coco_record(source, key, *each) for key, each in enumerate(objects, 1)],
        }
        return write(folder / "truth.json", content)
    if source == "csv":
        rows = [f"p{i}.png,{CLASSES[label]},{x},{y},{x + w},{y + h}" for i, label, (x, y, w, h) in objects]
        return write(folder / "truth.csv", "\n".join(["filename,class,xmin,ymin,xmax,ymax", *rows]))
    for image, name in enumerate(names):
        own = [each for each in objects if each[0] == image]
        if source == "voc":
            items = "".join(
                f"<object><name>{CLASSES[label]}</name><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
                f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
                for _, label, (x, y, w, h) in own
            )
            write(folder / f"Annotations/{name}.xml", f"<annotation>{items}</annotation>")
        else:
            rows = (" ".join(map(str, yolo_row(source, *each))) for each in own)
            write(folder / f"labels/val/{name}.txt", "\n".join(rows))
    shape = f"kpt_shape: {list(KEYPOINTS[source])}" if source in KEYPOINTS else ""
    config = f"val: images/val\nnames: [{', '.join(CLASSES)}]\n{shape}"
    return folder / "Annotations" if source == "voc" else write(folder / "data.yaml", config)


def scene(folder, source, rng, **options):
    """Whole-pixel labels, and predictions that may overhang the picture or have a class of their own."""
    objects = [
        (image, (image + nth) % 3, np.array([65 * nth + rng.integers(9), *rng.integers(20, 48, 3)]))
        for image in range(IMAGES)
        for nth in range(3)
    ]
    found = [(image, CLASSES[label], box + rng.uniform(-4, 4, 4)) for image, label, box in objects]
    found += [
        (
            image,
            rng.choice([*CLASSES, "fox"]),
            np.array([*rng.uniform(-30, SIZE - 5), *rng.uniform(8, 130, 2)]),
        )
        for image in [*range(IMAGES)] * 3
    ]
    rows = [f"p{i}.png,{name},{x},{y},{x + w},{y + h},{rng.random()}" for i, name, (x, y, w, h) in found]
    pred = write(folder / "model.csv", "\n".join(["filename,class,xmin,ymin,xmax,ymax,score", *rows]))
    truth = write_truth(folder / "truth", source, objects)
    return reviewer.load(truth, pred, folder / "truth/images/val", **options)


def reviewed_at_random(data, rng):
    """Verdicts are given as in the window, which refuses some."""
    review = Review(data)
    for is_object in rng.integers(2, size=40).astype(bool).tolist():
        place = review.lookup.box_key(is_object, rng.integers(len(review.lookup.side(is_object))))
        verdict, label = VERDICTS[rng.integers(6)], str(rng.choice(["", "", "dog", "owl"]))
        with suppress(InputError):
            entry = judged(review, PairedBox(place), verdict, label)
            _, review = effective(review, [[entry.after(review.entry_at(entry.key))]])
    return review


def expected_labels(data, review):
    """Image, class and corners of all that is not to be ignored, from the entries alone."""
    labels = {
        (data.images.names[image], tuple(box)): (data.classes[label], box)
        for image, label, box in zip(
            data.objects.image, data.objects.label, data.objects.xywh.tolist(), strict=True
        )
    }
    for entry in (effect.entry for effect in review.effects if not effect.problem):
        key = entry.key.image, entry.key.xywh
        if entry.verdict in ("not_an_object", "ignore"):
            labels.pop(key, None)
        elif entry.verdict != "model_error":
            labels[key] = entry.label, entry.xywh
    return [
        (image, name, np.clip([x, y, x + w, y + h], 0, np.tile(SIZE, 2)))
        for (image, _), (name, (x, y, w, h)) in labels.items()
    ]


def read_back(folder, kind, keypoints):
    """The same from an export, by each format's rules and without our readers."""
    if kind == "coco":
        (path,) = folder.iterdir()
        document = json.loads(path.read_bytes())
        images = {each["id"]: each["file_name"] for each in document["images"]}
        classes = {each["id"]: each["name"] for each in document["categories"]}
        for each in document["annotations"]:
            x, y, width, height = each["bbox"]
            if not each["iscrowd"]:
                yield images[each["image_id"]], classes[each["category_id"]], [x, y, x + width, y + height]
    elif kind == "dota":
        for path in folder.glob("labelTxt/*.txt"):
            for corners, name, difficult in dota_objects(path):
                if not difficult:
                    yield f"{path.stem}.png", name, [*corners.min(axis=0), *corners.max(axis=0)]
    elif kind == "voc":
        for path in folder.glob("Annotations/*.xml"):
            flags = [each.split("</object>")[0] for each in path.read_text("utf-8").split("<object>")[1:]]
            for (name, *corners), text in zip(voc_boxes(path), flags, strict=True):
                if "<difficult>1" not in text:
                    yield f"{path.stem}.png", name, corners
    else:
        classes = (folder / "classes.txt").read_text("utf-8").splitlines()
        for path in folder.glob("labels/*.txt"):
            for label, x, y, width, height in yolo_boxes(path, len(classes), keypoints):
                corners = np.array([x - width / 2, y - height / 2, x + width / 2, y + height / 2])
                yield f"{path.stem}.png", classes[int(label)], corners * np.tile(SIZE, 2)


def assert_same_labels(written, expected, tolerance):
    assert len(written) == len(expected)
    for image, name, corners in expected:
        rivals = [each[2] for each in written if each[:2] == (image, name)]
        assert np.abs(np.subtract(rivals, corners)).max(axis=1).min() <= tolerance


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("source", "gt_format"),
    [*((each, None) for each in SOURCES), *((each, "boxes-only") for each in (*OUTLINED, "yolo-mixed"))],
)
def test_random_verdicts_give_true_labels_that_other_tools_take(tmp_path, reference, source, gt_format, seed):
    rng = np.random.default_rng([seed, SOURCES.index(source)])
    data = scene(tmp_path, source, rng, gt_format=gt_format)
    review = reviewed_at_random(data, rng)
    assert len(review.corrections) >= 5
    pose = (2, 3) if source == "coco-keypoints" else KEYPOINTS.get(source, (0, 0))
    for kind in LABEL_FORMATS:
        write_labels(corrected(review), out := tmp_path / kind, kind)
        written = list(read_back(out, kind, pose))
        expected = expected_labels(data, review)
        if kind == "dota" and source in TRIANGLES and not gt_format:
            assert sorted(each[:2] for each in written) == sorted(each[:2] for each in expected)
        else:
            assert_same_labels(written, expected, 1 if "voc" in (kind, source) else 1e-3)

    has_masks = source in (*OUTLINED, "coco-rectangles", "yolo-mixed") and not gt_format
    kinds = ["bbox", *["segm"] * has_masks, *["keypoints"] * (source == "coco-keypoints")]
    (path,) = (tmp_path / "coco").iterdir()
    assert coco_scores(path, reference, *kinds) == [1] * len(kinds)
    for each in json.loads(path.read_bytes())["annotations"]:
        assert not (gt_format and "segmentation" in each)
        for outline in each.get("segmentation", []):
            points = np.reshape(outline, (-1, 2))
            assert [*points.min(axis=0), *np.ptp(points, axis=0)] == pytest.approx(each["bbox"], abs=1e-4)


@pytest.mark.parametrize("source", SOURCES)
def test_an_export_with_no_verdicts_equals_its_source(tmp_path, source):
    data = scene(tmp_path, source, np.random.default_rng(0))
    assert "fox" in data.classes
    for kind in LABEL_FORMATS:
        write_labels(fixed(data, []), tmp_path / kind, kind)
        again = reviewer.load(tmp_path / kind, images=tmp_path / "truth/images/val")
        assert (sorted(again.classes), again.images.names) == (CLASSES, data.images.names)
        assert [again.classes[each] for each in again.objects.label] == [
            data.classes[each] for each in data.objects.label
        ]
        if not (kind == "dota" and source in TRIANGLES):
            assert again.objects.xywh == pytest.approx(data.objects.xywh)


def test_predictions_add_no_class_to_a_real_export(public, tmp_path):
    root = public / "cartucho-map"
    data = reviewer.load(root / "ground-truth", root / "detection-results", root / "images-optional")
    for kind in ("coco", "yolo"):
        write_labels(fixed(data, []), tmp_path / kind, kind)
    assert len(json.loads((tmp_path / "coco/annotations.json").read_bytes())["categories"]) == 30
    assert len((tmp_path / "yolo/classes.txt").read_text().splitlines()) == 30


def test_an_image_that_only_the_predictions_name_is_written_once_it_has_a_label(tmp_path):
    truth = write(tmp_path / "truth.csv", "filename,class,xmin,ymin,xmax,ymax\na.jpg,cat,0,0,9,9")
    rows = "".join(f"\n{name}.jpg,cat,0,0,9,9,0.9" for name in "abc")
    data = reviewer.load(
        truth, write(tmp_path / "model.csv", f"filename,class,xmin,ymin,xmax,ymax,score{rows}")
    )
    (note,) = write_labels(fixed(data, [on(data, False, 2, "missing_label")]), tmp_path / "out")
    assert reviewer.load(tmp_path / "out").images.names == ["a.jpg", "c.jpg"]
    assert note.message == "Not written, since only the predictions name it: 1 image."


@pytest.mark.parametrize(
    ("source", "kind", "said"),
    [
        ("yolo-polygons", "voc", "without their outlines or rotations: 18 objects"),
        ("yolo-mixed", "voc", "without their outlines or rotations: 9 objects"),
        ("yolo-rotated", "voc", "without their outlines or rotations: 18 objects"),
        ("coco-masks", "dota", "smallest rotated rectangle around their shapes: 18 objects"),
        ("yolo-pose-3", "dota", "without their keypoints: 18 objects"),
        ("coco-keypoints", "voc", "without their keypoints: 18 objects"),
    ],
)
def test_shapes_that_a_format_does_not_get_are_counted(tmp_path, source, kind, said):
    data = scene(tmp_path, source, np.random.default_rng(0))
    (note,) = write_labels(fixed(data, []), tmp_path / "out", kind)
    assert said in note.message


def test_yolo_polygons_become_coco_outlines(tmp_path):
    picture(tmp_path / "in/images/a.png", (200, 100))
    write(tmp_path / "in/labels/a.txt", "0 0.1 0.1 0.2 0.1 0.2 0.3\n1 0.5 0.5 0.9 0.5 0.7 1")
    data = reviewer.load(tmp_path / "in/labels")
    assert write_labels(fixed(data, [on(data, True, 0, "not_an_object")]), tmp_path / "out", "coco") == []
    (written,) = json.loads((tmp_path / "out/annotations.json").read_bytes())["annotations"]
    assert written["segmentation"] == [[100, 50, 180, 50, 140, 100]]


def test_nan_in_unused_fields_is_written_as_valid_json(tmp_path):
    cat = {"image_id": 1, "category_id": 1, "bbox": [20, 40, 60, 20]}
    unused = dict.fromkeys(("segmentation", "keypoints", "depth"), float("nan"))
    document = TURNED["truth.json"] | {"annotations": [cat | {"bbox": [1, 2, 3, 4]}, cat | unused]}
    data = reviewer.load(write(tmp_path / "in/annotations.json", document))
    write_labels(fixed(data, [on(data, True, 0, "not_an_object")]), tmp_path / "out", "coco")
    (written,) = json.loads((tmp_path / "out/annotations.json").read_bytes())["annotations"]
    assert [written[key] for key in unused] == [[], [], None]


TURNED = {
    "truth.json": {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [
            {"image_id": 1, "category_id": 1, "bbox": [20, 40, 60, 20], "attributes": {"rotation": 90}}
        ],
    },
    "a.xml": "<annotation><object><name>cat</name><robndbox><cx>50</cx><cy>50</cy><w>60</w><h>20</h>"
    "<angle>1.5707963267948966</angle></robndbox></object></annotation>",
}


@pytest.mark.parametrize("name", TURNED)
def test_a_rotated_label_is_written_upright_if_boxes_alone_are_wanted(tmp_path, name):
    truth = write(tmp_path / "in" / name, TURNED[name])
    drawn = Entry(BoxKey("a", "drawn", "cat", (0, 0, 5, 5)), "missing_label")
    write_labels(fixed(reviewer.load(truth, gt_format="boxes-only"), [drawn]), tmp_path / "out")
    again = reviewer.load(tmp_path / "out")
    assert again.objects.xywh == pytest.approx(np.array([[40, 20, 20, 60], [0, 0, 5, 5]]))
    assert again.objects.shapes is None


def test_a_box_outside_the_picture_is_refused(tmp_path):
    review = Review(scene(tmp_path, "yolo", np.random.default_rng(0)))
    with pytest.raises(InputError, match="covers none of the picture"):
        effective(review, [[Entry(BoxKey("p0.png", "drawn", "cat", (200, 0, 9, 9)), "missing_label")]])


def test_labels_that_yolo_cannot_hold_are_cut_or_left_out(tmp_path):
    rows = "".join(f"\na.jpg,100,100,cat,{box}" for box in ("-10,0,30,20", "-60,0,20,20", "120,0,140,20"))
    data = reviewer.load(
        write(tmp_path / "truth.csv", f"filename,width,height,class,xmin,ymin,xmax,ymax{rows}")
    )
    notes = write_labels(fixed(data, []), tmp_path / "out", "yolo")
    assert (tmp_path / "out/labels/a.txt").read_text() == "0 0.1 0.1 0.4 0.2\n0 0.1 0.1 0.2 0.2\n"
    assert [note.message.rpartition(": ")[2] for note in notes] == ["1 object."] * 2


def test_an_overhanging_row_is_cut_in_a_corrected_file_and_reported_in_any_other(tmp_path):
    for name in "ab":
        write(tmp_path / f"in/labels/{name}.txt", "0 0.5 0.5 1.05 0.3\n1 0.2 0.2 0.1 0.1\n")
    data = reviewer.load(tmp_path / "in/labels")
    (note,) = write_labels(fixed(data, [on(data, True, 1, "not_an_object")]), tmp_path / "out")
    assert ((tmp_path / "out/labels/a.txt").read_text(), note.message[-7:]) == (
        "0 0.5 0.5 1 0.3\n",
        "1 file.",
    )


def test_a_new_class_leaves_no_coco_id_undeclared(tmp_path):
    labels = [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9]}]
    data = reviewer.load(
        write(tmp_path / "in/t.json", {"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": labels})
    )
    write_labels(
        fixed(data, [Entry(BoxKey("a.jpg", "drawn", "dog", (9, 9, 9, 9)), "missing_label")]), tmp_path / "out"
    )
    names = {
        each["id"]: each["name"] for each in json.loads((tmp_path / "out/t.json").read_bytes())["categories"]
    }
    assert (names[1], names[2]) == ("1", "dog")


def test_a_region_is_ignored_once_however_often_the_export_is_reviewed(tmp_path):
    data = scene(tmp_path, "coco", np.random.default_rng(0))
    entries = [on(data, False, 0, "ignore")]
    assert fixed(fixed(data, entries).data, entries).data.objects.crowd.sum() == 1


def test_labels_measured_before_an_exif_rotation_are_turned_for_yolo(tmp_path):
    picture(tmp_path / "in/a.jpg", (200, 100), orientation=6)
    truth = write(
        tmp_path / "in/t.csv", "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,200,100,cat,0,0,100,20"
    )
    write_labels(fixed(reviewer.load(truth), []), tmp_path / "out", "yolo")
    assert (tmp_path / "out/labels/a.txt").read_text() == "0 0.9 0.25 0.2 0.5\n"  # a quarter turn clockwise


def test_keypoints_do_not_pass_to_a_class_with_other_keypoints(tmp_path):
    posed = {
        "id": 1,
        "image_id": 1,
        "category_id": 1,
        "bbox": [0, 0, 9, 9],
        "keypoints": [1, 1, 2],
        "num_keypoints": 1,
    }
    categories = [
        {"id": 1, "name": "ball", "keypoints": ["centre"]},
        {"id": 2, "name": "bat", "keypoints": ["grip", "tip"]},
    ]
    content = {"images": [{"id": 1, "file_name": "a.jpg"}], "categories": categories, "annotations": [posed]}
    data = reviewer.load(write(tmp_path / "in/truth.json", content))
    (note,) = write_labels(
        fixed(data, [on(data, True, 0, "wrong_class", fixed_class="bat")]), tmp_path / "out"
    )
    (written,) = json.loads((tmp_path / "out/truth.json").read_bytes())["annotations"]
    assert written == posed | {"category_id": 2, "keypoints": [0] * 6, "num_keypoints": 0}
    assert "Keypoints were cleared" in note.message


def test_lvis_own_code_takes_corrected_lvis(tmp_path, reference, monkeypatch):
    monkeypatch.setattr(np, "float", float, raising=False)  # which its last release still uses
    image = {"id": 1, "file_name": "a.jpg", "neg_category_ids": [], "not_exhaustive_category_ids": []}
    labels = [{"id": x, "image_id": 1, "category_id": 1, "bbox": [x, 0, 9, 9], "area": 81} for x in (1, 50)]
    content = {
        "images": [image],
        "categories": [{"id": 1, "name": "cat", "frequency": "f"}],
        "annotations": labels,
    }
    data = reviewer.load(write(tmp_path / "in/truth.json", content))
    drawn = Entry(BoxKey("a.jpg", "drawn", "owl", (20, 20, 9, 9)), "missing_label")
    write_labels(fixed(data, [on(data, True, 1, "ignore"), drawn]), tmp_path / "out")
    found = [
        {"image_id": 1, "category_id": key, "bbox": box, "score": 0.9}
        for key, box in ((1, [1, 0, 9, 9]), (2, [20, 20, 9, 9]))
    ]
    evaluation = reference("lvis").LVISEval(str(tmp_path / "out/truth.json"), found, "bbox")
    evaluation.run()
    assert evaluation.results["AP"] == pytest.approx(1)


@pytest.fixture
def case(public, tmp_path):
    """Runs one of the shared export cases, and gives the exit status."""

    def run(name, *options):
        folder = public.parent / "cases" / f"export-{name}"
        (arguments,) = (each["args"] for each in json.loads((folder / "case.json").read_bytes())["runs"])
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        with chdir(folder):
            return main(["evaluate", *arguments, "--fixed-labels", str(tmp_path / "out"), *options])

    return run


@pytest.mark.parametrize(
    ("name", "keypoints", "added"),
    [
        ("boxes-among-polygons", (0, 0), "0 0.8 0.65 0.2 0.3"),
        ("overhanging-box", (0, 0), "0 0.775 0.5 0.35 1"),
        ("keypoints", (5, 2), "0 0.8 0.65 0.2 0.3" + " -0.005" * 10),
    ],
)
def test_the_yolo_cases(case, tmp_path, name, keypoints, added):
    assert case(name) == 0
    assert sum(len(yolo_boxes(path, 2, keypoints)) for path in tmp_path.glob("out/labels/*")) == 13
    assert (tmp_path / "out/labels/p0.txt").read_text().splitlines()[1] == added


def test_the_voc_case(case, tmp_path):
    assert case("voc-integers") == 0
    assert voc_boxes(tmp_path / "out/Annotations/a.xml") == [["p", 10, 10, 30, 30], ["p", 60, 60, 81, 80]]


def test_the_rotated_case(case, tmp_path):
    assert case("rotated") == 0
    assert sum(len(yolo_boxes(path, 2)) for path in tmp_path.glob("out/labels/*")) == 13
    added = "0 0.856066 0.832843 0.891421 0.762132 0.643934 0.267157 0.608579 0.337868"  # as predicted
    assert (tmp_path / "out/labels/p0.txt").read_text().splitlines()[1] == added


def test_the_coco_outline_case(case, tmp_path, reference):
    assert case("coco-outline") == 0
    assert coco_scores(tmp_path / "out/gt.json", reference, "bbox", "segm", "keypoints") == [1, 1, 1]
    added = json.loads((tmp_path / "out/gt.json").read_bytes())["annotations"][-1]
    assert (added["segmentation"], added["area"]) == ([[140, 50, 180, 50, 180, 80, 140, 80]], 1200)
    assert (added["keypoints"], added["num_keypoints"]) == ([0] * 51, 0)


@pytest.mark.parametrize("name", ["rotated", "coco-outline"])
def test_the_cases_with_shapes_give_plain_boxes_on_request(case, tmp_path, reference, name):
    assert case(name, "--gt-format", "boxes-only") == 0
    if name == "rotated":
        assert {
            len(line.split())
            for path in tmp_path.glob("out/labels/*")
            for line in path.read_text().splitlines()
        } == {5}
    else:
        assert coco_scores(tmp_path / "out/gt.json", reference, "bbox", "keypoints") == [1, 1]
