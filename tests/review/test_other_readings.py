"""Reviews and exports of data that was read with an encoding, with named columns, or only in part."""

import json
from xml.etree import ElementTree

import pytest

import reviewer
from tests.formats.scene import folder, load, objects, picture, write

HEADER = "image,class,xmin,ymin,xmax,ymax,score\n"


def row_of(project, image):
    """Of the image's first object."""
    data = project.models[0].data
    names = [name.partition(".")[0] for name in data.images.names]
    return "object", int(data.objects_by_image.rows(names.index(image))[0])


def relabel(project, image, name):
    project.review.judge(row_of(project, image), "wrong_class", fixed_class=name)


def verdicts(*paths, **options):
    table = reviewer.open_project(*paths, **options).review.verdicts()
    return sorted(zip((name.partition(".")[0] for name in table["image"]), table["fixed_class"], strict=True))


def classes(data):
    return [(image, name) for image, name, *_ in objects(data)]


def voc(name, declaration):
    box = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
    return f"{declaration}<annotation><object><name>{name}</name>{box}</object></annotation>"


@pytest.mark.parametrize(
    ("declared", "saved", "given"), [("GB2312", "gbk", None), ("UTF-16", "utf-16", None), ("", "gbk", "gbk")]
)
def test_voc_is_exported_so_that_trainers_can_parse_it(tmp_path, declared, saved, given):
    declaration = declared and f'<?xml version="1.0" encoding="{declared}"?>'
    truth = folder(tmp_path / "gt", {f"{each}.xml": voc("猫", declaration).encode(saved) for each in "ab"})
    project = reviewer.open_project(truth, encoding=given)
    relabel(project, "a", "狗")
    assert project.review.export_labels(tmp_path / "out") == []
    files = sorted((tmp_path / "out").rglob("*.xml"))
    assert [ElementTree.parse(each).findtext("object/name") for each in files] == ["狗", "猫"]


@pytest.mark.parametrize(("saved", "given"), [("gbk", "gbk"), ("utf-16", None)])
def test_yolo_is_exported_as_utf8(tmp_path, saved, given):
    files = {"a.txt": "0 0.5 0.5 0.2 0.2\n", "b.txt": "0 0.4 0.4 0.2 0.2\n", "classes.txt": "猫\n狗\n"}
    truth = folder(tmp_path / "labels", {name: text.encode(saved) for name, text in files.items()})
    project = reviewer.open_project(truth, encoding=given)
    relabel(project, "a", "狗")
    assert project.review.export_labels(tmp_path / "out") == []
    written = {each.name: each.read_text("utf-8") for each in (tmp_path / "out").rglob("*.txt")}
    assert written == files | {"a.txt": "1 0.5 0.5 0.2 0.2\n"}


def test_coco_in_a_given_encoding_keeps_its_fields_and_its_review_the_encoding(tmp_path):
    document = {
        "images": [{"id": 1, "file_name": "a.jpg"}],
        "categories": [{"id": 1, "name": "猫"}, {"id": 2, "name": "狗"}],
        "annotations": [{"id": 1, "image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "by": "李"}],
    }
    truth = write(tmp_path / "gt.json", json.dumps(document, ensure_ascii=False).encode("gbk"))
    relabel(reviewer.open_project(truth, encoding="gbk", review=tmp_path / "r.review"), "a", "狗")
    reviewer.open_project(tmp_path / "r.review").review.export_labels(tmp_path / "out")
    document["annotations"][0]["category_id"] = 2
    assert json.loads((tmp_path / "out" / "gt.json").read_text("ascii")) == document


def test_side_files_are_read_in_the_given_encoding(tmp_path):
    def saved(name, text):
        return write(tmp_path / name, text.encode("gbk"))

    truth, found = (saved(name, f"{HEADER}a,狗,0,0,9,9,0.4") for name in ("gt.csv", "dt.csv"))
    project = reviewer.open_project(
        truth,
        found,
        encoding="gbk",
        slice_by=saved("facts.csv", "image,天气\na,雨"),
        thresholds=saved("conf.csv", "class,conf\n狗,0.5"),
    )
    assert (project.thresholds, "天气" in project.slicings()) == ({"狗": 0.5}, True)
    table = "image,class,x,y,width,height,verdict,fixed_class\na,狗,0,0,9,9,wrong_class,猫"
    project.review.merge(saved("verdicts.csv", table))
    assert classes(project.review.corrected()) == [("a", "猫")]


@pytest.mark.parametrize("kind", ["yolo", "coco", "voc"])
def test_rows_with_named_columns_are_not_edited_as_if_they_were_yolo(tmp_path, kind):
    truth = folder(tmp_path / "labels", {"a.txt": "0.5 0.5 0.2 0.2 0", "b.txt": "0.4 0.4 0.2 0.2 1"})
    for name in "ab":
        picture(tmp_path / "images" / f"{name}.jpg", (100, 100))
    names = write(tmp_path / "names.txt", "cat\ndog")
    project = reviewer.open_project(truth, gt_columns="cx,cy,width,height,class", names=names)
    relabel(project, "a", "dog")
    project.review.export_labels(tmp_path / "out", kind)
    again = load(tmp_path / "out", images=tmp_path / "images", gt_format=kind)
    assert objects(again) == [("a", "dog", 40, 40, 20, 20), ("b", "dog", 30, 30, 20, 20)]
    assert verdicts(project.review.path) == [("a", "dog")]


def yolo_project(root, splits):
    """Each image has one cat, in a place of its own. `splits` gives the images' letters."""
    for split, images in splits.items():
        for name in images:
            picture(root / "images" / split / f"{name}.jpg", (100, 100))
            write(root / "labels" / split / f"{name}.txt", f"0 {ord(name) / 200} 0.5 0.2 0.2\n")
    folders = "".join(f"{split}: images/{split}\n" for split in splits)
    return write(root / "data.yaml", f"{folders}names: [cat, dog]")


def predicted(path, images):
    return folder(path, {f"{name}.txt": f"0 {ord(name) / 200} 0.5 0.2 0.2 0.9\n" for name in images})


def test_each_split_that_predictions_choose_has_its_own_review_and_export(tmp_path):
    truth = yolo_project(tmp_path / "data", {"val": "abc", "test": "xyz"})
    on_val, on_test = predicted(tmp_path / "one", "abc"), predicted(tmp_path / "two", "xyz")
    relabel(reviewer.open_project(truth, on_val), "a", "dog")
    relabel(project := reviewer.open_project(truth, on_test), "x", "dog")
    assert verdicts(truth, on_val) == verdicts(truth) == [("a", "dog")]
    assert verdicts(truth, split="test") == verdicts(project.review.path) == [("x", "dog")]
    assert project.review.export_labels(tmp_path / "out") == []
    assert classes(load(tmp_path / "out")) == [("x", "dog"), ("y", "cat"), ("z", "cat")]


@pytest.mark.parametrize("source_kind", ["yolo", "coco", "voc"])
@pytest.mark.parametrize("kind", [None, "coco"])
def test_only_predicted_shares_the_review_of_the_whole_and_exports_all(tmp_path, source_kind, kind):
    data = yolo_project(tmp_path / "data", {"val": "abcdefghijkl"})
    reviewer.open_project(data).review.export_labels(truth := tmp_path / "gt", source_kind)
    options = {"images": tmp_path / "data" / "images" / "val", "gt_format": source_kind}
    found = write(tmp_path / "dt.csv", f"{HEADER}k.jpg,cat,0,0,9,9,0.9")
    relabel(reviewer.open_project(truth, found, **options), "a", "dog")
    part = reviewer.open_project(truth, found, only_predicted=True, **options)
    relabel(part, "k", "dog")
    part.review.add("k.jpg", "cat", (80, 80, 10, 10))
    assert verdicts(truth, found, **options) == [("a", "dog"), ("k", ""), ("k", "dog")]
    assert part.review.export_labels(tmp_path / "out", kind) == []
    written = classes(load(tmp_path / "out", images=options["images"], gt_format=kind or source_kind))
    assert written == sorted([("a", "dog"), *((name, "cat") for name in "bcdefghijkl"), ("k", "dog")])


def test_a_review_without_pictures_is_recognised_from_other_images_than_it_judged(tmp_path):
    rows = "".join(f"i{each},cat,{each},0,90,90,1\n" for each in range(40))
    truth = write(tmp_path / "gt.csv", HEADER + rows)
    relabel(whole := reviewer.open_project(truth), "i0", "dog")
    found = write(tmp_path / "dt.csv", f"{HEADER}i1,cat,1,0,90,90,0.9")
    part = reviewer.open_project(truth, found, only_predicted=True)
    assert (part.review.path, part.review.summary()["verdicts"]["unfit"]) == (whole.review.path, 0)


def test_a_label_without_a_picture_keeps_its_verdict_and_exports_say_what_they_lack(tmp_path):
    truth = yolo_project(tmp_path / "data", {"val": "abcd"})
    relabel(project := reviewer.open_project(truth), "a", "dog")
    relabel(project, "d", "dog")
    (tmp_path / "data" / "images" / "val" / "d.jpg").unlink()
    assert verdicts(truth) == [("a", "dog"), ("d", "dog")]
    review = reviewer.open_project(truth).review
    assert [note.code for note in review.export_labels(tmp_path / "out")] == ["verdicts-unfit"]
    assert classes(load(tmp_path / "out")) == [("a", "dog"), ("b", "cat"), ("c", "cat"), ("d", "cat")]
    assert "no picture: 1 label file" in review.export_labels(tmp_path / "coco", "coco")[-1].message


def test_an_empty_mask_goes_from_a_corrected_file_since_trainers_would_skip_the_image(tmp_path):
    rows = "1\n0 0.1 0.1 0.5 0.1 0.5 0.5\n"
    truth = folder(tmp_path / "labels", {"a.txt": rows, "b.txt": rows, "classes.txt": "cat\ndog"})
    relabel(project := reviewer.open_project(truth), "a", "dog")
    (note,) = project.review.export_labels(tmp_path / "out")
    written = [(tmp_path / "out" / "labels" / name).read_text() for name in ("a.txt", "b.txt")]
    assert (written, note.values["count"]) == (["1 0.1 0.1 0.5 0.1 0.5 0.5\n", rows], 1)
