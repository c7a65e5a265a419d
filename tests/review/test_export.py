"""Corrected labels give the reviewed figures, and keep whatever was not corrected."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import reviewer
from reviewer import Evaluation, InputError
from reviewer.exporting.corrected_labels import write_labels
from reviewer.review.judging.review import Review
from reviewer.review.verdicts import BoxKey, Entry
from tests.formats.scene import picture, write
from tests.review import pets as p
from tests.review.pets import counts, every_fix, fixed, on


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def random_entries(data, ignore):
    """A fault of each kind on a fifth of the labels, and a tenth of the predictions added."""
    rng, entries, lookup = np.random.default_rng(0), [], Review(data).lookup
    for nth, row in enumerate(rng.choice(len(data.objects), len(data.objects) // 5, replace=False)):
        x, y, width, height = data.objects.xywh[row].tolist()
        choices = [
            {"verdict": "not_an_object"},
            {"verdict": "wrong_class", "fixed_class": data.classes[data.objects.label[row] - 1]},
            {
                "verdict": "bad_box",
                "fixed_box": tuple(np.ceil([x + 0.37, y + 0.11, width * 0.71, height * 0.83])),
            },
            {"verdict": "ignore" if ignore else "model_error"},
        ]
        entries.append(Entry(lookup.box_key(True, row), **choices[nth % 4]))
    for nth, row in enumerate(np.argsort(-data.predictions.score)[:300:10]):
        entries.append(
            Entry(lookup.box_key(False, row), "ignore" if ignore and nth % 3 == 0 else "missing_label")
        )
    return entries


def figures(data):
    evaluation = Evaluation(data)
    return *counts(evaluation.at()), evaluation.map50, evaluation.map50_95


VOC = (
    "padilla-voc100/dets/abs_xyx2y2",
    {"images": "padilla-voc100/images", "pred_names": "padilla-voc100/voc.names"},
)


@pytest.mark.parametrize(
    ("gt", "pred", "options", "kind", "ignore"),
    [
        ("padilla-voc100/gts/pascalvoc_format", *VOC, None, True),
        ("padilla-voc100/gts/coco_format_v1", *VOC, None, True),
        ("padilla-voc100/gts/yolo_format", *VOC, None, False),
        *(
            ("padilla-voc100/gts/labelme_format", *VOC, kind, kind == "voc")
            for kind in ("coco", "yolo", "voc")
        ),
        (
            "coco-100/instances_val2014_100.json",
            "coco-100/instances_val2014_fakebbox100_results.json",
            {},
            None,
            True,
        ),
        ("deeplabscan/data/raw/data.yaml", "deeplabscan/runs/detect/val3/predictions.json", {}, None, False),
    ],
)
def test_evaluating_the_export_gives_the_reviewed_figures(public, tmp_path, gt, pred, options, kind, ignore):
    options = {name: public / path for name, path in options.items()}
    data = reviewer.load(public / gt, public / pred, gt_format="boxes-only", **options)
    result = fixed(data, random_entries(data, ignore))
    notes = write_labels(result, tmp_path / "out", kind)
    assert ["without their outlines" in note.message for note in notes] == [True] * bool(data.objects.shapes)
    pictures = {"images": data.images.paths[0].parent} if data.images.paths[0] else {}
    again = reviewer.load(tmp_path / "out", public / pred, **(pictures | options))
    assert figures(result.data) != figures(data)
    # Whole pixels can give an IoU that is exactly on a threshold, and fractions cannot hold them exactly.
    assert figures(again) == pytest.approx(figures(result.data), abs=1e-4 if kind == "yolo" else 1e-9)


def test_coco_keeps_all_that_was_not_corrected(tmp_path):
    gt, dt = p.write_coco(tmp_path / "in")
    data, before, source = reviewer.load(gt, dt), contents(tmp_path / "in"), json.loads(gt.read_text())
    drawn = Entry(BoxKey("a.jpg", "drawn", "bird", (1, 2, 3, 4)), "missing_label")
    write_labels(fixed(data, [*every_fix(data), drawn, on(data, True, p.RIGHT, "ignore")]), tmp_path / "out")

    old, new = source["annotations"], {"iscrowd": 0, "segmentation": []}
    assert json.loads((tmp_path / "out/gt.json").read_text()) == source | {
        "categories": [*source["categories"], {"id": 9, "name": "bird"}],
        "annotations": [
            old[p.RIGHT] | {"iscrowd": 1},
            old[p.MISNAMED] | {"category_id": 8},
            old[p.LOOSE] | {"bbox": [400, 0, 100, 100], "area": 5000},
            old[p.OTHER_TWIN],
            new | {"id": 106, "image_id": 10, "category_id": 9, "bbox": [1, 2, 3, 4], "area": 12},
            new | {"id": 107, "image_id": 11, "category_id": 7, "bbox": [200, 200, 100, 100], "area": 10_000},
        ],
    }
    assert contents(tmp_path / "in") == before


def test_a_class_map_does_not_drop_or_rename_the_sources_labels(tmp_path):
    gt, dt = p.write_coco(tmp_path / "in")
    (tmp_path / "map.yaml").write_text("cat:\ndog: hound")
    data = reviewer.load(gt, dt, class_map=tmp_path / "map.yaml")
    write_labels(
        fixed(data, [on(data, True, 0, "not_an_object"), on(data, False, 2, "missing_label")]),
        tmp_path / "out",
    )
    written = json.loads((tmp_path / "out/gt.json").read_text())["annotations"]
    assert [(each["id"], each["category_id"]) for each in written] == [
        (100, 7),
        (101, 7),
        (102, 7),
        (104, 8),
        (105, 8),
        (106, 8),
    ]


def test_a_source_that_changed_since_is_not_edited_by_position(tmp_path):
    data = reviewer.load(*p.write_coco(tmp_path / "in"))
    p.write_coco(tmp_path / "in", p.OBJECTS[::-1])
    (note,) = write_labels(fixed(data, every_fix(data)), tmp_path / "out")
    assert "have changed since" in note.message
    assert reviewer.load(tmp_path / "out").objects.xywh[:, 0].tolist() == [0, 200, 400, 0, 200]


def test_a_box_that_has_moved_to_another_file_since_is_not_edited_by_position(tmp_path):
    first, second, third = (f"0 0.{x} 0.5 0.1 0.1\n" for x in (2, 4, 6))
    a, b = write(tmp_path / "in/labels/a.txt", first + second), write(tmp_path / "in/labels/b.txt", third)
    data = reviewer.load(a.parent)
    write(a, first)
    write(b, second + third)
    (note,) = write_labels(fixed(data, [on(data, True, 1, "not_an_object")]), tmp_path / "out")
    assert "have changed since" in note.message
    assert [(tmp_path / "out/labels" / each.name).read_text() for each in (a, b)] == [first, third]


def test_coco_is_written_in_ascii(tmp_path):
    record = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 5, 5], "légende": "😺"}
    truth = {"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [record], "année": 2001}
    truth["categories"] = [{"id": 1, "name": "zèbre"}]
    (tmp_path / "gt.json").write_bytes(json.dumps(truth, ensure_ascii=False).encode())
    write_labels(fixed(reviewer.load(tmp_path / "gt.json"), []), tmp_path / "out")
    assert json.loads((tmp_path / "out/gt.json").read_text("ascii")) == truth


def test_voc_keeps_parts_comments_and_untouched_files(tmp_path):
    def box(left):
        return f"<bndbox><xmin>{left}</xmin><ymin>0</ymin><xmax>{left + 10}</xmax><ymax>10</ymax></bndbox>"

    (source := tmp_path / "in").mkdir()
    hand = f"<part><name>hand</name>{box(2)}</part>"
    (source / "a.xml").write_text(
        f"<annotation><!--kept--><owner>x</owner><object><name>cat</name>{box(100)}</object>"
        f"<object>{hand}<name>man</name><pose>Left</pose>{box(0)}</object>"
        f"<object><name>cat</name>{box(20)}{box(40)}</object></annotation>"
    )
    (source / "b.xml").write_text(
        untouched := f"<annotation>  <object><name>cat</name>{box(0)}</object></annotation>"
    )
    data = reviewer.load(source)
    entries = [
        on(data, True, 0, "not_an_object"),
        on(data, True, 1, "bad_box", fixed_box=(1.4, 0, 5.2, 10), fixed_class="<boy>"),
        on(data, True, 3, "ignore"),
    ]
    write_labels(fixed(data, entries), tmp_path / "out")
    text = (tmp_path / "out/Annotations/a.xml").read_text()
    paths = ("name", "pose", "part/name", "part/bndbox/xmin", "bndbox/xmin", "bndbox/xmax", "difficult")
    assert [
        [item.findtext(path) for path in paths] for item in ElementTree.fromstring(text).findall("object")
    ] == [
        ["<boy>", "Left", "hand", "2", "1", "7", None],
        ["cat", None, None, None, "20", "30", None],
        ["cat", None, None, None, "40", "50", "1"],
    ]
    assert "<!--kept-->" in text
    assert "<owner>x</owner>" in text
    assert (tmp_path / "out/Annotations/b.xml").read_text() == untouched


@pytest.mark.parametrize(
    ("config", "rest", "moved", "added"),
    [
        ("", "0.5 0.5 0.25 0.25", "0.25 0.25 0.5 0.5", "0.625 0.75 0.25 0.5"),
        ("", "0.2 0.2 0.7 0.2 0.7 0.6 0.2 0.6", "0 0 0.5 0 0.5 0.5 0 0.5", "0.5 0.5 0.75 0.5 0.75 1 0.5 1"),
        (
            "kpt_shape: [1, 3]",
            "0.5 0.5 0.25 0.25 0.4 0.4 2",
            "0.25 0.25 0.5 0.5 0.4 0.4 2",
            "0.625 0.75 0.25 0.5 0 0 0",
        ),
    ],
    ids=["boxes", "rectangles", "keypoints"],
)
def test_yolo_keeps_its_lines_and_their_shape(tmp_path, config, rest, moved, added):
    (labels := tmp_path / "in/labels/val").mkdir(parents=True)
    (tmp_path / "in/data.yaml").write_text(f"val: labels/val\nnames: [cat, dog, fox, owl]\n{config}")
    (labels / "a.txt").write_text(f"# by hand\n0 {rest}\n\n1 {rest}\n2 {rest}\n1  {rest}")
    data = reviewer.load(tmp_path / "in/data.yaml")
    entries = [
        on(data, True, 0, "wrong_class", fixed_class="owl"),
        on(data, True, 1, "not_an_object"),
        on(data, True, 2, "bad_box", fixed_box=(0, 0, 0.5, 0.5)),
        Entry(BoxKey("a", "drawn", "bat", (0.5, 0.5, 0.25, 0.5)), "missing_label"),
    ]
    write_labels(fixed(data, entries), tmp_path / "out")
    assert (
        tmp_path / "out/labels/a.txt"
    ).read_text() == f"# by hand\n3 {rest}\n\n2 {moved}\n1  {rest}\n4 {added}\n"
    assert (tmp_path / "out/classes.txt").read_text() == "cat\ndog\nfox\nowl\nbat\n"


@pytest.mark.parametrize("row", ["0;0.5;0.5;0.2;0.2;", "0,0.5,0.5,0.2,0.2,"])
def test_a_yolo_row_that_ends_in_a_separator_takes_a_new_box(tmp_path, row):
    data = reviewer.load(write(tmp_path / "in/labels/a.txt", row).parent)
    write_labels(fixed(data, [on(data, True, 0, "bad_box", fixed_box=(0, 0, 0.5, 0.5))]), tmp_path / "out")
    assert (tmp_path / "out/labels/a.txt").read_text() == "0 0.25 0.25 0.5 0.5\n"


def test_a_corrected_yolo_file_never_mixes_boxes_and_polygons(tmp_path):
    mixed = "0 0.1 0.1 0.3 0.1 0.2 0.4\n0 0.5 0.5 0.5 0.25\n"
    for name in "ab":
        write(tmp_path / f"in/labels/{name}.txt", mixed)
    data = reviewer.load(tmp_path / "in/labels")
    drawn = Entry(BoxKey("a", "drawn", "0", (0.5, 0.75, 0.5, 0.25)), "missing_label")
    filled, note = write_labels(fixed(data, [drawn]), tmp_path / "out")
    assert filled.message.startswith("2 plain boxes are written as their four corners")
    assert (tmp_path / "out/labels/a.txt").read_text().splitlines() == [
        "0 0.1 0.1 0.3 0.1 0.2 0.4",
        "0 0.25 0.375 0.75 0.375 0.75 0.625 0.25 0.625",
        "0 0.5 0.75 1 0.75 1 1 0.5 1",
    ]
    assert ((tmp_path / "out/labels/b.txt").read_text(), note.message[-7:]) == (mixed, "1 file.")


@pytest.mark.parametrize("rest", ["0.50 0.50 0.25 0.25", "0.25 0.25 0.75 0.25 0.50 0.75"])
def test_a_bare_folder_of_yolo_labels_is_its_own_format_too(tmp_path, rest):
    (labels := tmp_path / "in/labels").mkdir(parents=True)
    (labels / "a.txt").write_bytes(f"0 {rest}\n1 {rest}\n".encode())
    data = reviewer.load(labels)
    write_labels(fixed(data, [on(data, True, 0, "not_an_object")]), tmp_path / "out")
    assert contents(tmp_path / "out") == {Path("labels/a.txt"): f"1 {rest}\n".encode()}


def test_rows_with_names_of_two_words_are_written_with_numbers(tmp_path):
    write(tmp_path / "in/labels/a.txt", "stop sign 0.5 0.5 0.2 0.2\ncar 0.2 0.2 0.1 0.1\n")
    data = reviewer.load(tmp_path / "in/labels")
    write_labels(fixed(data, [on(data, True, 0, "wrong_class", fixed_class="car")]), tmp_path / "out")
    assert (tmp_path / "out/labels/a.txt").read_text() == "0 0.5 0.5 0.2 0.2\n0 0.2 0.2 0.1 0.1\n"
    assert (tmp_path / "out/classes.txt").read_text() == "car\nstop sign\n"


def test_a_truth_that_is_a_list_of_results_is_written_as_a_coco_dataset(tmp_path):
    boxes = [{"image_id": 1, "category_id": 1, "bbox": [x, 0, 5, 5]} for x in (0, 10)]
    data = reviewer.load(write(tmp_path / "in/gt.json", boxes))
    write_labels(fixed(data, [on(data, True, 0, "not_an_object")]), tmp_path / "out")
    (written,) = contents(tmp_path / "out").values()
    assert [each["bbox"] for each in json.loads(written)["annotations"]] == [[10, 0, 5, 5]]


def test_what_a_format_cannot_express_is_said(tmp_path):
    data = reviewer.load(*p.write_coco(tmp_path / "in"))
    result = fixed(data, [on(data, True, p.PHANTOM, "ignore")])
    assert "cannot mark" in write_labels(result, tmp_path / "yolo", "yolo")[0].message
    assert "no crowds" in write_labels(result, tmp_path / "voc", "voc")[0].message


def test_a_failed_export_leaves_nothing(tmp_path):
    with pytest.raises(InputError, match=r"needs the size of a\.jpg"):
        write_labels(fixed(p.pets(), []), tmp_path / "out", "yolo")
    assert not list(tmp_path.iterdir())


def test_only_a_new_folder_outside_the_source_is_written_to(tmp_path):
    gt, _ = p.write_coco(tmp_path / "in")
    (tmp_path / "in/dt.json").unlink()
    result, before = fixed(reviewer.load(gt.parent), []), contents(tmp_path)
    for target in (gt, gt.parent, gt.parent / "fixed"):
        with pytest.raises(InputError):
            write_labels(result, target)
    assert contents(tmp_path) == before


def test_an_images_name_cannot_lead_out_of_the_folder(tmp_path):
    data = p.dataset([p.obj((0, 0, 5, 5)), p.obj((0, 0, 5, 5), image=1)], [], ["../../up.jpg", "/root.jpg"])
    write_labels(fixed(data, []), tmp_path / "out", "voc")
    assert sorted(path.as_posix() for path in contents(tmp_path)) == [
        "out/Annotations/root.xml",
        "out/Annotations/up.xml",
    ]


def with_a_stray_number(folder, truth, pred, stray):
    """A cat that is found, and a prediction whose number is `stray` places beyond the last class."""
    picture(folder / "images/a.jpg", (100, 100))
    cat = {"image_id": 1, "category_id": 1, "bbox": [10, 10, 20, 20]}
    if truth == "coco":
        categories = [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}]
        images = [{"id": 1, "file_name": "a.jpg"}]
        gt = write(folder / "g.json", {"images": images, "annotations": [cat], "categories": categories})
    else:
        gt = write(folder / "labels/a.txt", "0 0.2 0.2 0.2 0.2").parent
        if truth == "yolo":
            write(folder / "classes.txt", "cat\ndog")
    if pred == "yolo":
        rows = f"0 0.2 0.2 0.2 0.2 0.9\n{(truth != 'bare') + stray} 0.7 0.7 0.2 0.2 0.9"
        return gt, write(folder / "model/a.txt", rows).parent
    extra = {"score": 0.9} | ({"file_name": "a.jpg"} if pred == "ultralytics" else {})
    other = {"image_id": 1, "category_id": 2 + stray, "bbox": [60, 60, 20, 20]}
    return gt, write(folder / "p.json", [cat | extra, other | extra])


@pytest.mark.parametrize(("name", "expected"), [(None, (2, 0, 0)), ("ant", (1, 1, 1))])
@pytest.mark.parametrize("stray", [1, 2, 7])
@pytest.mark.parametrize(
    ("truth", "pred"),
    [("coco", "coco"), ("coco", "yolo"), ("yolo", "yolo"), ("bare", "yolo"), ("yolo", "ultralytics")],
)
def test_a_new_class_respects_the_numbers_of_the_predictions(tmp_path, truth, pred, stray, name, expected):
    gt, dt = with_a_stray_number(tmp_path / "in", truth, pred, stray)
    data = reviewer.load(gt, dt)
    result = fixed(data, [on(data, False, 1, "missing_label", **({"fixed_class": name} if name else {}))])
    write_labels(result, tmp_path / "out")
    again = reviewer.load(tmp_path / "out", dt, images=tmp_path / "in/images")
    assert counts(Evaluation(again).at()) == counts(Evaluation(result.data).at()) == expected
